"""British English: the American front end chooses the words and their senses, and this package says them."""

from parrotlet.text.british.notation import notate, parse
from parrotlet.text.british.reading import read

__all__ = ["notate", "parse", "read"]
