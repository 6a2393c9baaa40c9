"""The models in PyTorch, one file or folder each. Needs the `train` extra."""
