"""Training WaveFlow."""
