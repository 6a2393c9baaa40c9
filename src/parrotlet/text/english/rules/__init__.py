"""The rules, a file for each kind of writing. At each place in the text, the first rule that accepts is used."""

import functools
import importlib

from parrotlet.text.english.rule import DIGITS, LETTERS, Rule, words
from parrotlet.text.english.rules.abbreviations import CUE_WORDS

__all__ = ["CUE_WORDS", "starting_with"]

# From the particular to the general, by the first character. A file is imported when its list is first needed.
_FROM_LETTER = words("web money versions dates states roman abbreviations maths identifiers words")
_FROM_DIGIT = words(
    "web dates phones times versions streets money ordinals idioms maths measures years identifiers codes quantities"
)
_FROM_MARK = words("web phones money years measures quantities ranges maths symbols")


@functools.lru_cache(maxsize=512)
def starting_with(character: str) -> list[Rule]:
    if character.isalpha() and not character.isascii() and not "Α" <= character <= "ω":
        return starting_with("a")
    names = _FROM_LETTER if character in LETTERS else _FROM_DIGIT if character in DIGITS else _FROM_MARK
    members = [member for name in names for member in vars(importlib.import_module(f"{__name__}.{name}")).values()]
    return [member for member in members if isinstance(member, Rule) and character in member.starts]
