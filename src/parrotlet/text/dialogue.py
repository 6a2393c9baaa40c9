"""Finding quoted speech in a script, so that another voice can say it."""

import re
from collections.abc import Iterable, Iterator

from parrotlet.text.script import Cue, Flush, Passage, Pause
from parrotlet.text.words import Gap, Span

_PARAGRAPH = "\u2029"
_REACH = 3000  # characters past its paragraph in which a quotation that does not reopen may still close
_MOST_HELD = 20_000  # characters of one paragraph
_CONTEXT = 12  # characters before a mark that bear on it

_LETTER = r"[^\W_\u3040-\u9fff]"  # of a script that parts its words with spaces
_SINGLE = "'‘’"
_FAMILY = {mark: marks for marks in (_SINGLE, '"“”„＂', "«»", "「」", "『』") for mark in marks}
_MARK = re.compile(f"[{''.join(_FAMILY)}{_PARAGRAPH}]")
_OPENING = re.compile(
    rf"""[“„「『]|(?<!{_LETTER})(?:[«‘]|["'＂](?<![,.!?…。！？].)(?=\S)|["＂](?={_LETTER}))|(?<!\S)["'](?=\s["'])"""
)
_CLOSING = re.compile(rf"""[”“»」』]|["＂’'](?!{_LETTER})""")
_REOPENING = re.compile(rf"[\s{_PARAGRAPH}]*+['‘\"“「]")
_ELISION = re.compile(
    r"(?:[Tt](?:is|was|were|will|would|ain|other|ill?)(?:n['’]t)?|e[mr]?|ee|ere|i[ms]|n|un|[Cc]ause|cos|[Bb]out|round"
    r"|fore|neath|twixt|tween|spect|specially|stead|nough|[Dd]eed|ave|ad|ow|ome|\d\ds?)\b"
)
_PAUSE_MARK = re.compile(r"[,.;:!?]\s")
_APOSTROPHE = re.compile(r"(?<=[s\d]['’])|(?<=in['’])|(?<=\b[ot]['’])|(?<=\b(?:an|th|wi|ha)['’])")
_BEFORE_TERM = re.compile(r"(?i)(?:\b(?:an?|the|its|their|of|so-called|word|term|named)\s+|所谓|的)$")
_TERM = re.compile(r".[^\s,.!?，。！？]{1,20}(?:\s[^\s,.!?]+){0,3}[,.]?.")
_STOPS = re.compile(r"[,.;:!?，。；：！？]*")


def with_dialogue(script: Iterable[Cue], voice: str | None) -> Iterable[Cue]:
    """The script with its quoted speech in `voice`. From a quotation mark on, it waits for the paragraph's end."""
    return script if voice is None else _with_dialogue(script, voice)


def _with_dialogue(script: Iterable[Cue], voice: str) -> Iterator[Cue]:
    held: list[Cue] = []
    before = text = ""
    open_since: int | None = None
    is_reopened = False
    for cue in script:
        more = _text_of(cue)
        if not held and not is_reopened and not _MARK.search(more):
            before = (before + more[-_CONTEXT:])[-_CONTEXT:]
            yield cue
            continue
        held.append(cue)
        text += more
        is_due = isinstance(cue, Flush) or len(text) >= _MOST_HELD
        if more != _PARAGRAPH and not is_due:
            continue
        spans, is_open = quotations(before + text, 0 if is_reopened else len(before))
        if is_open and not is_due and cue != Pause(Gap.SECTION):
            open_since = open_since or len(text)
            if len(text) - open_since < _REACH:
                continue
        yield from _voiced(held, spans, len(before), voice)
        is_reopened = is_open and is_due and spans[-1][1] == len(before + text) if spans else False
        # A quotation that goes on is opened again, in text that only this function sees.
        before = f"{(before + text)[spans[-1][0]]}A{text[-1:]}" if is_reopened else text[-_CONTEXT:]
        held, text, open_since = [], "", None
    yield from _voiced(held, quotations(before + text, 0 if is_reopened else len(before))[0], len(before), voice)


def _text_of(cue: Cue) -> str:
    if isinstance(cue, Pause):
        return _PARAGRAPH if cue.gap >= Gap.PARAGRAPH else " "
    return cue.text.replace(_PARAGRAPH, " ") if isinstance(cue, Passage) else ""


def _voiced(cues: list[Cue], spans: list[Span], place: int, voice: str) -> Iterator[Cue]:
    """The first cue stands at `place` in the text that `spans` point into."""
    edges = [edge for span in reversed(spans) for edge in reversed(span)]  # an odd number are left inside a span
    for cue in cues:
        start, end = place, place + len(_text_of(cue))
        if not isinstance(cue, Passage) or not cue.text or cue.manner.voice or cue.manner.gender:
            yield cue
            place = end
            continue
        while place < end:
            while edges and edges[-1] <= place:
                edges.pop()
            part, cut = cue, end
            if cue.is_verbatim and not cue.given:
                cut = min([end, *edges[-1:]])
                left, right = place - start, cut - start
                part = Passage(cue.text[left:right], cue.start + left, cue.start + right, cue.manner)
            yield part._replace(manner=cue.manner._replace(voice=voice)) if len(edges) % 2 else part
            place = cut


def quotations(text: str, place: int = 0) -> tuple[list[Span], bool]:
    """The outermost quotations from `place` on, and whether more text might close the last."""
    spans, is_open = [], False
    while opening := _OPENING.search(text, place):
        start = opening.start()
        end, is_open = _end_of(text, start)
        place = _STOPS.match(text, end).end() if end else start + 1  # type: ignore[union-attr]
        is_term = _BEFORE_TERM.search(text, max(start - _CONTEXT, 0), start) and _TERM.fullmatch(text, start, end)
        if end and not is_term:  # as in: the “Pequod”
            spans.append((start, place))
    return spans, is_open


def _end_of(text: str, start: int) -> tuple[int, bool]:
    """Where the quotation that opens at `start` ends, or 0 if the mark is an apostrophe; and whether it is still open.

    A closing mark after punctuation is sure. One after a letter or a digit may be an apostrophe or stand for inches,
    and counts only if no sure one comes before the next quotation.
    """
    family = _FAMILY[text[start]]
    is_single = family == _SINGLE
    is_weak = is_single and _may_be_apostrophe(text, start)
    if is_weak and _ELISION.match(text, start + 1) and _follows_word(text, start):
        return 0, False
    likely = possible = paragraph_end = depth = 0
    is_open = False
    for mark in _MARK.finditer(text, start + 1, start + (_REACH // 3 if is_weak else _MOST_HELD)):
        at, after = mark.span()
        if mark[0] == _PARAGRAPH:
            paragraph_end = paragraph_end or after
            if is_weak or likely or _REOPENING.match(text, after):
                break
        elif mark[0] not in family:
            continue
        elif _OPENING.match(text, at) and not (text[start] + mark[0] == "„“" or _ends_cut_off(text, at)):
            if is_single and not likely and not is_weak and _may_be_apostrophe(text, at):
                continue
            if likely or possible or paragraph_end or is_weak:
                break
            depth += 1
        elif not _CLOSING.match(text, at):
            continue
        elif re.match(_LETTER if is_single else r"\d", text[at - 1]) and mark[0] not in "»」』":
            if paragraph_end:
                continue
            if not is_single or _APOSTROPHE.match(text, after):
                possible = possible or after
            elif depth:
                depth -= 1
            elif _PAUSE_MARK.match(text, after) or not _PAUSE_MARK.search(text, start, at):
                likely = likely or after
            else:
                possible = possible or after
        elif depth and not paragraph_end:
            depth -= 1
        elif not (paragraph_end and possible):
            return after, False
    else:
        is_open = not (likely or is_weak)
    if is_weak:
        return 0 if _ELISION.match(text, start + 1) else likely or possible * (text[start] == "‘"), False
    reopens = paragraph_end and text[paragraph_end : paragraph_end + _CONTEXT].lstrip()[:1] == text[start]
    if likely or (possible and not (reopens and possible - start > 3 * _CONTEXT)):
        return likely or possible, is_open
    if text[start] == "'" and not reopens and _follows_word(text, start):
        return 0, False
    return paragraph_end or len(text), is_open


def _may_be_apostrophe(text: str, at: int) -> bool:
    """As in 'tis, '90s and the 'ouse. Word processors curl these the wrong way, so ‘ proves nothing."""
    return bool(_ELISION.match(text, at + 1)) or (text[at + 1 : at + 2].islower() and _follows_word(text, at))


def _follows_word(text: str, at: int) -> bool:
    return text[max(at - _CONTEXT, 0) : at].rstrip(" \r\n")[-1:].isalnum()


def _ends_cut_off(text: str, at: int) -> bool:
    """Whether a straight mark, with no space before it and no word after it, closes: "I was—", or "Go"。"""
    return text[at] in "\"'＂" and not text[at - 1].isspace() and not re.match(_LETTER, text[at + 1 : at + 2])
