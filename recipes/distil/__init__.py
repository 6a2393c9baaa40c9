"""Distilling a fast voice from Kokoro. docs/distillation.md is the manual."""
