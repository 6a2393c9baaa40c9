"""The generation loops that the PyTorch models and their exported graphs share. They import neither library."""
