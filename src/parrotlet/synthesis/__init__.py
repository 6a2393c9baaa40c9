"""Sentences to timed audio, as a stream."""
