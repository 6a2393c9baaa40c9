"""The models in PyTorch, one file or folder each. Needs the `train` extra."""

from parrotlet.extras import require

require("train", "torch", "msgspec", "safetensors", "yaml")
