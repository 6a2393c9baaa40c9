"""Text to words and phones, with a folder for each language."""
