"""Fast offline text-to-speech."""
