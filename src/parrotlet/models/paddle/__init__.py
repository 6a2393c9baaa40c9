"""Paddle's checkpoints and Parakeet's configs, read without Paddle."""

from parrotlet.models.paddle.checkpoint import Checkpoint, CheckpointSource
from parrotlet.models.paddle.config import Config, ConfigSource

__all__ = ["Checkpoint", "CheckpointSource", "Config", "ConfigSource"]
