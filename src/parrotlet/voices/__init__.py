"""The voice file and the bundled voices."""
