"""Faster ways to compute what the models state plainly. Each is tested against the plain statement."""
