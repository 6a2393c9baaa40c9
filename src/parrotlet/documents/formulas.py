"""Formulas in TeX and MathML, rewritten in the signs that each language's rules read."""

import re
import unicodedata
from collections.abc import Iterator

from parrotlet.documents.cursor import Cursor
from parrotlet.documents.tags import Tag
from parrotlet.text.han import has_han
from parrotlet.text.languages import Given
from parrotlet.text.script import Passage

_LONGEST_FORMULA = 2000
_SPELLED = Given((0, 0), kind="characters")

_SIGNS = r"""× times cdot ast *; ÷ div over; − -; ± pm; ∓ mp; ≤ le leq leqslant; ≥ ge geq geqslant; ≠ ne neq; ≡ equiv;
    ≈ approx sim simeq cong; ≪ ll; ≫ gg; < lt; > gt; ∝ propto; √ sqrt; ∞ infty; ∑ sum; ∏ prod; ∫ int iint oint;
    ∂ partial; ∇ nabla; ∈ in; ∉ notin; ⊆ subset subseteq; ∪ cup; ∩ cap; ∅ emptyset varnothing; ∀ forall; ∃ exists;
    ¬ neg lnot; ∧ land wedge; ∨ lor vee; ∴ therefore; ∠ angle; ⊥ perp; → to rightarrow mapsto longrightarrow;
    ⇒ Rightarrow implies; ⇔ Leftrightarrow iff; ° circ degree; … dots ldots cdots vdots; , quad qquad mid \\;
    % \%; $ \$; & \&; ( \{ langle; ) \} rangle; limit lim; mod bmod pmod; sine sin; cosine cos; tangent tan"""
_COMMANDS = {command: sign for sign, *commands in map(str.split, _SIGNS.split(";")) for command in commands}
_IN_WORDS = ("text", "textbf", "textit", "textrm", "mathrm", "operatorname", "mbox")
# These say how a formula looks.
_UNSAID = r"""(?x) \\(?: (?:begin|end|label|tag|color|hspace)\*?\{[^{}]*\}(?:\{[lcr|]+\})? | [^\w]
    | (?:left|right|[Bb]igg?[lr]?|math[a-z]+|[a-z]+style|boxed|boldsymbol|limits|nonumber|hline|underline)\b )"""
_TOKEN = r"\\[A-Za-z]+|\\.|\d+(?:(?:\.|\{,\})\d+)*|\S"
_BEFORE_LAST_CHILD = {("msup", 1): "^", ("msubsup", 2): "^", ("mfrac", 1): " ÷ "}


def take_formula(cursor: Cursor) -> Iterator[Passage] | None:
    """What is read for the formula that opens at a `$` or a backslash. None if none does, and then nothing is taken."""
    opening = cursor.peek(2)
    if opening in ("$$", "\\(", "\\["):
        marks, written = 2, _peek_enclosed(cursor, {"$": "$$", "(": "\\)", "[": "\\]"}[opening[1]])
    elif opening[0] == "$" and opening[1:].strip() and not (cursor.last.isascii() and cursor.last.isalnum()):
        marks, written = 1, _peek_between_dollars(cursor)
    else:
        return None
    if not written:
        return None
    return _from_tex(written[marks:-marks], cursor.take(len(written)).start + marks)


def _peek_enclosed(cursor: Cursor, closing: str) -> str | None:
    text, stop = cursor.peek(2), re.compile(f"[\n{re.escape(closing[1])}]")
    while len(more := cursor.peek_through(stop, _LONGEST_FORMULA, len(text))) > len(text):
        line = more[len(text) :].strip()
        if text.endswith("\n") and (not line or line.startswith(("\\[", "\\("))):  # it was never closed
            return None
        text = more
        if text.endswith(closing) and len(text) > 4:
            # Markdown escapes brackets in the same way: \[sic\].
            is_formula = closing == "$$" or re.search(r"[\\^_=+<>]|^\s|^[A-Za-z]$|\w\(", text[2:-2])
            return text if is_formula else None
    return None


def _peek_between_dollars(cursor: Cursor) -> str | None:
    """Most dollar signs are money, so the search ends at the first sign of prose, and holds up no sentence."""
    text, stop = "$", re.compile(r"[$\s，。！？]")
    while len(more := cursor.peek_through(stop, _LONGEST_FORMULA, len(text))) > len(text):
        term, text = more[len(text) : -1], more
        is_in_braces = text.count("{") > text.count("}")
        if has_han(term) and "}" not in term and not is_in_braces:
            return None
        if text[-1] == "$":
            following = cursor.peek(len(text) + 1)[len(text) :]
            return text if term and not (following.isascii() and following.isalnum()) else None
        is_word = term.rstrip(",").isalpha() and len(term) > 2 - text[1].isdecimal()
        if text[-1] != " " or ((is_word or term.endswith((".", "!", "?"))) and not is_in_braces):
            return None
    return None


def _from_tex(tex: str, offset: int) -> Iterator[Passage]:
    closers: list[str] = []  # what is read at the end of each open group
    position, last, closer = 0, "", ""
    limits_at = None  # the depth of a sum or an integral whose upper limit is still to come
    while token := re.compile(_TOKEN).search(tex, position):
        start, position = token.span()
        written, name = token[0], token[0].lstrip("\\")
        if name in _IN_WORDS and (group := re.compile(r"\s*\{([^{}]*)\}").match(tex, position)):
            yield Passage(" ", offset + start, offset + start)
            start, position = group.start(1), group.end()
            yield Passage(group[1], offset + start, offset + group.end(1))
            continue
        if name.endswith("frac") and (simple := re.compile(r"\{(\d{1,3})\}\{(\d{1,3})\}").match(tex, position)):
            position, text = simple.end(), f"{simple[1]}/{simple[2]}"
        elif name.endswith("frac"):
            closer, text = "÷", ""
        elif written == "{":
            closers.append(closer)
            closer = text = ""
        elif written == "}":
            text = closers.pop() if closers else ""
        elif written == "^" and limits_at == len(closers):
            text, closer, limits_at = "→", ",", None
        elif (written == "^" and re.compile(r"\{?\\circ").match(tex, position)) or written in ("_", "&", "~"):
            text = ""
        elif sign := _COMMANDS.get(written) or _COMMANDS.get(name):
            text = sign
            limits_at = len(closers) if sign in "∑∏∫" and tex.startswith(("_", "\\limits"), position) else limits_at
        elif unsaid := re.compile(_UNSAID).match(tex, start):
            position, text = unsaid.end(), ""
        else:
            text = _greek(name) or name.replace("{,}", ",")
        if text:
            yield from _term(Passage(text, offset + start, offset + position), last)
            last = last + text if (last, text) == ("^", "−") else text


def _greek(name: str) -> str | None:
    try:
        return unicodedata.lookup(f"GREEK SMALL LETTER {name.removeprefix('var').replace('mbd', 'md')}")
    except KeyError:
        return None


def _term(term: Passage, last: str) -> Iterator[Passage]:
    """A term stands apart from the `last` one, and a letter is only a letter: "4ac" is no area."""
    if last in ("^", "^−") or term.text in ("^", "(", ")", "!", "%", "°", ",", "."):
        yield term
        return
    if last not in ("(", "$"):
        yield Passage(" ", term.start, term.start)
    is_variable = len(term.text) == 1 and term.text.isascii() and term.text.isalpha()
    yield term._replace(given=_SPELLED) if is_variable else term


class MathMl:
    """Says what stands between the parts of a formula, as its tags go by."""

    def __init__(self) -> None:
        self._open: list[tuple[str, int]] = []
        """Each element, and how many children it has had."""

    def lead_in(self, tag: Tag) -> str:
        """What is read at a tag."""
        name = tag.name.rpartition(":")[2]
        if not self._open and name != "math":
            return ""
        if tag.closes:
            del self._open[0 if name == "math" else -1 :]
            return ""
        joint = ""
        if self._open:
            parent, count = self._open[-1]
            self._open[-1] = parent, count + 1
            joint = _BEFORE_LAST_CHILD.get((parent, count), ", " if name == "mtr" else " ") if count else ""
        if not tag.empty:
            self._open.append((name, 0))
        return joint + "√ " * (name == "msqrt")
