"""Parakeet's and PaddleSpeech's archives, made into voice files."""
