"""Training WaveFlow."""

from parrotlet.training.waveflow.recipe import WaveFlowRecipe as open_recipe

__all__ = ["open_recipe"]
