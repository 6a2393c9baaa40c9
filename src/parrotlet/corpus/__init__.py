"""Reading, checking and aligning recordings."""
