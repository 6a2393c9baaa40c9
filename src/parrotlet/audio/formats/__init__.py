"""A `Codec` for each format. A module is imported only when it is asked for."""
