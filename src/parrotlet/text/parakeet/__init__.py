"""Our words, in the symbols that Parakeet's and PaddleSpeech's models were trained on."""
