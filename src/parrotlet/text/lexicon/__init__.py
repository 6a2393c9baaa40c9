"""The user's own pronunciations, which overrule everything else."""

from parrotlet.text.lexicon.matching import Lexicon
from parrotlet.text.lexicon.notations import phones_from

__all__ = ["Lexicon", "phones_from"]
