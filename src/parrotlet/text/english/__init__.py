"""English: rules turn what is written into spoken words, and `sounds` turns those into phones."""

from parrotlet.text.english.reading import read
from parrotlet.text.english.sounds import notate, parse

__all__ = ["notate", "parse", "read"]
