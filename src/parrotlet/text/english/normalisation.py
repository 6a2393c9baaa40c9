"""One pass over folded text: plain words go straight through, and everything else is offered to the rules."""

import re
from collections.abc import Iterable

from parrotlet.text.english import rules
from parrotlet.text.english.grammar import FUNCTION_WORDS, GRADES, PARTS, starts_sentence
from parrotlet.text.english.rule import Found, Said

_REACH = 300  # no match is longer, so that time is linear whatever the patterns do

_PLAIN_WORD = re.compile(
    r' ?"?(?!in\.|long\. ?\d|[Nn]o(?:\.| [#$]*\d))'
    r"([A-Za-z][a-z]{1,39}+(?:\'[a-z]{1,2})?|I\'[a-z]{1,2}|[Aa](?= [a-z]{2})|I(?= [a-z]))"
    r'(?:(?=[ —])|([,.!?;:])?"?(?= (?!\.)|$))'
)
_CLITIC = r"'(?:[sSd]|ll|re|ve)\b"
_PAUSES = {**{mark: mark for mark in ",.!?;:—…"}, **dict.fromkeys("()[]{}|•·", ","), "–": "—"}
_WEAKEST_FIRST = ["", *",—:;.…!?"]


def scan(text: str, settled: Iterable[Said] = ()) -> list[Said]:
    """What is said for the text, around the stretches that are already settled."""
    said: list[Said] = []
    start = 0
    for stretch in settled:
        _scan_stretch(text, start, stretch.start, said)
        said.append(stretch)
        start = stretch.end
    _scan_stretch(text, start, len(text), said)
    return said


def _scan_stretch(text: str, position: int, end: int, said: list[Said]) -> None:
    match_plain, not_plain = _PLAIN_WORD.match, rules.NOT_PLAIN
    while position < end:
        plain = match_plain(text, position, end)
        if plain and (word := plain[1]).lower() not in not_plain and (word != "I" or _opens_clause(said)):
            start, stop = plain.span(1)
            said.append(Said(start, stop, word, plain[2] or ""))
            position = plain.end()
        elif text[position] == " ":
            position += 1
        elif text[position] in rules.NEVER_A_START:
            position = _pass_mark(text, position, said)
        else:
            position = _apply_rule(text, position, end, said) or _pass_mark(text, position, said)


def _opens_clause(said: list[Said]) -> bool:
    """Whether an "I" that comes next can be no numeral."""
    if not said or said[-1].pause not in ".":
        return True
    word, is_plain = said[-1].words, not said[-1].kind
    return word.lower() in FUNCTION_WORDS or (is_plain and word.islower() and word not in PARTS and word not in GRADES)


def _apply_rule(text: str, position: int, end: int, said: list[Said]) -> int | None:
    """Where reading goes on after the first rule that accepts, if any does."""
    limit = min(end, position + _REACH)
    chunk, last = text[position:limit].partition(" ")[0], said[-1] if said else None
    if not (accepted := rules.RULES.apply(text, position, limit, chunk, lambda match: Found(match, last))):
        return None
    rule, match, reading = accepted
    parts = [Said(position, match.end(), reading)] if isinstance(reading, str) else reading
    for part in parts:
        part.kind = rule.kind
        if part.words.endswith(","):
            part.words, part.pause = part.words[:-1], ","
        if part.words:
            said.append(part)
        else:
            _pause(said, part.pause)
    take_ending(text, parts[-1], end)
    return parts[-1].end


def take_ending(text: str, part: Said, limit: int) -> None:
    """Joins a following 's to whatever was said ("Henry VIII's"), or lets an abbreviation's stop end the sentence."""
    rest = text[part.end : min(limit, part.end + 24)]
    is_spelled = part.words.endswith(".")
    if part.words and rest.startswith("'") and (clitic := re.match(r"'[sS]\b" if is_spelled else _CLITIC, rest)):
        part.words = part.words.removesuffix(".") + clitic[0].lower() + "." * is_spelled
        part.end += clitic.end()
    elif text.endswith(".", part.start, part.end) and not part.pause:
        next_word = rest.lstrip(" \"')").partition(" ")[0]
        is_last = len(next_word) > 1 and starts_sentence(next_word) and part.words not in rules.TITLES
        if is_last or not text[part.end : part.end + 8].strip(" \"')"):
            part.pause = "."


def _pass_mark(text: str, position: int, said: list[Said]) -> int:
    """A mark that no rule wants is a pause or nothing."""
    mark = text[position]
    if mark == "." and (text.startswith((".", " . "), position + 1) or text.endswith("..", 0, position + 1)):
        mark = "…"
    elif mark == "-" and (text.startswith("-", position + 1) or text[position - 1 : position + 2].strip(' "') == "-"):
        mark = "—"
    _pause(said, _PAUSES.get(mark, ""))
    return position + 1


def _pause(said: list[Said], mark: str) -> None:
    """Several marks in a row are one pause, the strongest."""
    if said and mark:
        said[-1].pause = max(said[-1].pause, mark, key=_WEAKEST_FIRST.index)
