"""Knowing a chapter's heading by its words, where no markup tells."""

import re

_PARTS = frozenset("part book volume act".split())
_CHAPTERS = frozenset("chapter stave canto letter scene".split())
_UNNUMBERED = frozenset("prologue epilogue preface foreword afterword introduction appendix".split())
_NUMBER = (
    r"(?:\d+|[IVXLC]+|(?i:(?:the )?(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|first|second|third"
    r"|last|\w+(?:teen|ty|th))(?:-\w+)?))"
)

PART, CHAPTER, NUMBERED, CAPITALS = 1, 2, 3, 4
"""The levels of headings in plain text, from the surest sign of a large division to the weakest."""


def named_level(line: str) -> int | None:
    """`PART` or `CHAPTER` for a line that starts like "Book II", "Chapter One: Rain" or "第三章"."""
    if line.startswith("第") and (
        found := re.match(r"第\s?[\d零〇一二两三四五六七八九十百千]+\s?([章回卷部篇])", line)
    ):
        if line[found.end() :][:1].isalpha() and (len(line) > 20 or line.endswith(("。", "！", "？"))):
            return None
        return CHAPTER if found[1] in "章回" else PART
    first, _, rest = line.strip().partition(" ")
    name = first.lower().rstrip(".:")
    if line.strip() in ("序章", "序言", "楔子", "前言", "尾声", "后记"):
        return CHAPTER
    if not first[:1].isupper():
        return None
    if name in _UNNUMBERED:
        return CHAPTER if len(rest) <= 2 or first.endswith(":") else None
    # "Chapter 3 was dull" is prose: what follows the number must not carry the sentence on.
    if (name in _PARTS or name in _CHAPTERS) and re.match(rf"\s*{_NUMBER}\b(?!,|\s+[a-z])", rest):
        return PART if name in _PARTS else CHAPTER
    return None
