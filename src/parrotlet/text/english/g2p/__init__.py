"""Grapheme-to-phoneme conversion: how spoken English words sound."""

from parrotlet.text.english.g2p.arpabet import notate, parse
from parrotlet.text.english.g2p.context import Pronounced, SpokenWord
from parrotlet.text.english.g2p.sentence import pronounce
from parrotlet.text.english.g2p.word import familiarity, is_listed, is_word

__all__ = ["Pronounced", "SpokenWord", "familiarity", "is_listed", "is_word", "notate", "parse", "pronounce"]
