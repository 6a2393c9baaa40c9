"""Samples, and the files and devices that they go to."""
