"""Training Tacotron2 and TransformerTTS, which learn to align text and speech by attention."""
