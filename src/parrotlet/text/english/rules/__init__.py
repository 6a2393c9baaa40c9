"""The rules, a file for each kind of writing. At each place in the text, the first rule that accepts is used."""

import importlib

from parrotlet.text.english.names import GREEK, SHORT_UNITS
from parrotlet.text.english.rule import EnglishRule, words
from parrotlet.text.english.rules.abbreviations import CUE_WORDS, STATES, TITLES
from parrotlet.text.normalisation import DIGITS, LETTERS, Rule, RuleSet

__all__ = ["CUE_WORDS", "NEVER_A_START", "NOT_PLAIN", "RULES", "TITLES"]

NOT_PLAIN = CUE_WORDS.union(
    SHORT_UNITS,
    (written[:-1].lower() for written in STATES if written.endswith(".")),
    (tens + ones for tens in ("", "x", "xx", "xxx") for ones in ("", *words("i ii iii iv v vi vii viii ix"))),
) - {"i", "no"}
"""Words that look plain but may be abbreviations or numerals, and so must not take the scanner's fast path."""

# By the first character, from the particular to the general. A file is imported when its list is first needed.
_FROM_LETTER = words(
    "web money telephone versions dates addresses years spellings roman measures abbreviations maths codes identifiers"
)
_FROM_DIGIT = words(
    "web idioms dates telephone times versions addresses ordinals money maths measures codes years identifiers "
    "quantities"
)
_FROM_MARK = words("web telephone money years spellings idioms measures quantities ranges maths symbols")
# No rule starts with these, and so everyday punctuation imports nothing.
NEVER_A_START = ',;?")]}—…_`\ufffd'


def _rules_at(character: str) -> list[EnglishRule]:
    names = _FROM_LETTER if character in LETTERS else _FROM_DIGIT if character in DIGITS else _FROM_MARK
    members = [member for name in names for member in vars(importlib.import_module(f"{__name__}.{name}")).values()]
    return [member for member in members if isinstance(member, Rule)]


RULES = RuleSet(_rules_at, symbols=GREEK)
