"""Sentences to timed audio, as a stream. Start at `pipeline.synthesize`."""
