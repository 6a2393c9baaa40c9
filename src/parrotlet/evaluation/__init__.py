"""Scores and pictures of a voice."""
