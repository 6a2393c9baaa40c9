"""Paddle checkpoints in, ONNX graphs and voice files out. Needs the `train` extra."""
