"""Distilling a fast voice from Kokoro. recipes/distil/README.md is the manual."""
