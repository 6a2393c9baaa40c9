"""Voices made from Parakeet's and PaddleSpeech's models: an acoustic model and a vocoder, as ONNX graphs."""
