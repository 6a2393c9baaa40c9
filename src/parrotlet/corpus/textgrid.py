"""Praat's TextGrid, in the full text format that "TextGrid file formats" in its manual describes."""

from collections.abc import Mapping, Sequence

Interval = tuple[float, float, str]
"""Start and end in seconds, and a label."""

_DECIMALS = 6  # finer than a sample, and coarse enough that a rounding error leaves no sliver between neighbours


def textgrid(tiers: Mapping[str, Sequence[Interval]], seconds: float) -> str:
    """Interval tiers from 0 to `seconds`, to be saved as UTF-8. Each tier's intervals come in order of time.

    Praat wants intervals that touch and have a length. So gaps are filled with empty ones, each is cut to what its
    predecessor and `seconds` leave, and the label of one with no length joins its neighbour's.
    """
    seconds = round(seconds, _DECIMALS)
    if not seconds > 0:
        raise ValueError(f"a TextGrid cannot last {seconds} seconds")
    whole = ["xmin = 0", f"xmax = {_number(seconds)}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *whole]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for tier_number, (name, given) in enumerate(tiers.items(), 1):
        intervals = _touching(given, seconds)
        tier = ['class = "IntervalTier"', f"name = {_string(name)}", *whole, f"intervals: size = {len(intervals)}"]
        for number, (start, end, label) in enumerate(intervals, 1):
            fields = [f"xmin = {_number(start)}", f"xmax = {_number(end)}", f"text = {_string(label)}"]
            tier += [f"intervals [{number}]:", *_indented(fields)]
        lines += _indented([f"item [{tier_number}]:", *_indented(tier)])
    return "\n".join(lines) + "\n"


def _touching(given: Sequence[Interval], seconds: float) -> list[Interval]:
    spans: list[tuple[float, float, list[str]]] = []
    waiting: list[str] = []
    reached = 0.0
    for start, end, label in given:
        start, end = max(round(start, _DECIMALS), reached), min(round(end, _DECIMALS), seconds)
        waiting.append(label)
        if start < end:
            if reached < start:
                spans.append((reached, start, []))
            spans.append((start, end, waiting))
            reached, waiting = end, []
    if reached < seconds:
        spans.append((reached, seconds, []))
    next((labels for *_, labels in reversed(spans) if labels), spans[-1][2]).extend(waiting)
    return [(start, end, " ".join(filter(None, labels))) for start, end, labels in spans]


def _number(seconds: float) -> str:
    return f"{seconds:.{_DECIMALS}f}".rstrip("0").removesuffix(".")  # some readers know no exponent


def _string(text: str) -> str:
    return '"' + " ".join(text.splitlines()).replace('"', '""') + '"'  # most readers go line by line


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
