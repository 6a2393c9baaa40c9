"""How spoken English words sound."""

from parrotlet.text.english.sounds.arpabet import notate, parse
from parrotlet.text.english.sounds.sentence import pronounce
from parrotlet.text.english.sounds.tokens import Pronounced, Token
from parrotlet.text.english.sounds.word import is_listed, is_word

__all__ = ["Pronounced", "Token", "is_listed", "is_word", "notate", "parse", "pronounce"]
