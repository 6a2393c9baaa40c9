"""The user's own pronunciations, which overrule everything else."""

from parrotlet.text.lexicon.matching import Lexicon
from parrotlet.text.lexicon.notations import given_from, phones_from

__all__ = ["Lexicon", "given_from", "phones_from"]
