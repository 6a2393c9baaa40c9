"""Knowing a chapter's heading by its words, where no markup tells."""

import re
from collections.abc import Sequence

from parrotlet.text.script import Cue, Heading

_PARTS = frozenset("part book volume act".split())
_CHAPTERS = frozenset("chapter stave canto letter scene".split())
_UNNUMBERED = frozenset("prologue epilogue preface foreword afterword introduction appendix".split())
_NUMBER = (
    r"(?:\d+|[IVXLC]+|(?i:(?:the )?(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|first|second|third"
    r"|last|\w+(?:teen|ty|th))(?:-\w+)?))"
)
_NUMBER_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
).split()
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_LONGEST_CONTENTS_ENTRY = 1500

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


def without_contents(script: Sequence[Cue], source: str) -> list[Cue]:
    """Drop the `Heading` cues of a typed table of contents: a run of headings that each come again, with more text."""
    headings = [cue for cue in script if isinstance(cue, Heading)]
    keys = [_key(source[each.start : each.start + 80]) for each in headings]
    ends = [*(each.start for each in headings[1:]), len(source)]
    sizes = [end - each.start for each, end in zip(headings, ends, strict=False)]
    last = {key: index for index, key in enumerate(keys)}

    runs: list[list[int]] = [[]]
    for index, key in enumerate(keys):
        if runs[-1] and (key == keys[runs[-1][0]] or sizes[index - 1] > _LONGEST_CONTENTS_ENTRY):
            runs.append([])
        # Numbers that start again in each part of a book are no table of contents.
        if last[key] > index and (runs[-1] or not index or keys[index - 1][0] != PART):
            runs[-1].append(index)
    listed = set()
    for run in runs:
        entries = run[:-1]  # the last is followed by the rest of the front matter
        if 2 * sum(sizes[index] for index in entries) < sum(sizes[last[keys[index]]] for index in entries):
            listed.update(headings[run[0] : run[-1] + 1])
            break
    return [cue for cue in script if not (isinstance(cue, Heading) and cue in listed)]


def _key(text: str) -> tuple[int, str]:
    """What a heading shares with its entry in the contents: "Chapter 4: Rain", "CHAPTER FOUR" and "IV." agree."""
    line = text.strip().partition("\n")[0]
    level = PART if named_level(line) == PART else CHAPTER
    words = re.findall(r"第\w+?[章回卷部篇]|\w+(?:-\w+)?", line.lower())
    if words[1:] and (words[0] in _PARTS or words[0] in _CHAPTERS):
        words = words[2:] or words if words[1] == "the" else words[1:]
    first = words[0] if words else ""
    if first in _NUMBER_WORDS:
        return level, str(_NUMBER_WORDS.index(first) + 1)
    if first and not first.strip("ivxlc"):
        values = [_ROMAN[letter] for letter in first]
        return level, str(sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True)))
    return level, first.lstrip("0") if first.isdecimal() or named_level(line) else " ".join(words)
