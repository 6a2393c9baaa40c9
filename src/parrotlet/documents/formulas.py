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

_SIGNS = r"""× times cdot ast *; ÷ div over /; − -; ± pm; ∓ mp; ≤ le leq leqslant; ≥ ge geq geqslant; ≠ ne neq; ≡ equiv;
    ≈ approx sim simeq cong; ≪ ll; ≫ gg; < lt; > gt; ∝ propto; √ sqrt; ∞ infty; ∑ sum; ∏ prod; ∫ int iint oint;
    ∂ partial; ∇ nabla; ∈ in; ∉ notin; ⊆ subset subseteq; ∪ cup; ∩ cap; ∅ emptyset varnothing; ∀ forall; ∃ exists;
    ¬ neg lnot; ∧ land wedge; ∨ lor vee; ∴ therefore; ∠ angle; ⊥ perp; → to rightarrow mapsto longrightarrow;
    ⇒ Rightarrow implies; ⇔ Leftrightarrow iff; ° circ degree; … dots ldots cdots vdots; , quad qquad \\;
    % \%; $ \$; & \&; ( \{ langle; ) \} rangle; limit lim; mod bmod pmod; sine sin; cosine cos; tangent tan"""
_COMMANDS = {command: sign for sign, *commands in map(str.split, _SIGNS.split(";")) for command in commands}
# No sign stands for these, so they are given in English and in Mandarin.
_WORDS = {
    "prime": ("prime", "撇"),
    "double prime": ("double prime", "两撇"),
    "factorial": ("factorial", "的阶乘"),
    "absolute": ("the absolute value of", "绝对值"),
    "norm": ("the norm of", "范数"),
    "floor": ("the floor of", "向下取整"),
    "ceiling": ("the ceiling of", "向上取整"),
    "given": ("given", "给定"),
    "such that": ("such that", "满足"),
    "divides": ("divides", "整除"),
    "parallel": ("is parallel to", "平行于"),
    "root": ("the {0} root of", "{1}次根号"),
    "choose": ("choose", "选"),
}
_BARS = {
    **dict.fromkeys(("|", "\\vert", "\\lvert", "\\rvert"), "absolute"),
    **dict.fromkeys(("||", "\\|", "\\Vert", "\\lVert", "\\rVert"), "norm"),
    **dict.fromkeys(("\\lfloor", "\\rfloor"), "floor"),
    **dict.fromkeys(("\\lceil", "\\rceil"), "ceiling"),
}
_FUNCTIONS = frozenset("fghFGP")
_PRIMES = r"(?:['′’″]|\^?\\prime|\^\{(?:\\prime ?)+\})+"
_IN_WORDS = ("text", "textbf", "textit", "textrm", "mathrm", "operatorname", "mbox")
# These say how a formula looks.
_UNSAID = r"""(?x) \\(?: (?:begin|end|label|tag|color|hspace)\*?\{[^{}]*\}(?:\{[lcr|]+\})? | [^\w]
    | (?:left|right|[Bb]igg?[lr]?|math[a-z]+|[a-z]+style|boxed|boldsymbol|limits|nonumber|hline|underline)\b )"""
_TOKEN = (
    _PRIMES
    + r"|\|\||(?=[a-z]*[aeiou])[A-Za-z][a-z]{3,}|\\[A-Za-z]+|\\.|\d{1,2}/\d{1,2}(?![\d.])|\d+(?:(?:\.|\{,\})\d+)*|\S"
)
_BEFORE_LAST_CHILD = {("msup", 1): "^", ("msubsup", 2): "^", ("mfrac", 1): " ÷ "}


def take_formula(cursor: Cursor) -> Iterator[Passage] | None:
    """What is read for the formula that opens at a `$` or a backslash. None if none does, and then nothing is taken."""
    opening = cursor.peek(2)
    if cursor.last == "$":
        return None
    if opening in ("$$", "\\(", "\\["):
        marks, written = 2, _peek_enclosed(cursor, {"$": "$$", "(": "\\)", "[": "\\]"}[opening[1]])
    elif opening[0] == "$" and opening[1:].strip() and not (cursor.last.isascii() and cursor.last.isalnum()):
        marks, written = 1, _peek_between_dollars(cursor)
    else:
        return None
    if not written or (opening[0] == "$" and _is_prose(written[marks:-marks])):
        return None
    is_mandarin = has_han(cursor.passed)
    return _from_tex(written[marks:-marks], cursor.take(len(written)).start + marks, is_mandarin)


def _is_prose(text: str) -> bool:
    """Whether two dollar signs only happen to enclose a text, as the prices in "Luigi's ($$) or Mario's ($$)" do."""
    if re.match(r"\s*[)\]},;:$]", text) or not any(map(str.isalnum, text)):
        return True
    if re.search(r"\\[A-Za-z]|\^|(?<![A-Za-z]{2})_|_\{", text):
        return False
    if re.search(r"[A-Za-z]{2,},? [A-Za-z]{2,},? [A-Za-z]|[,;:(]\s*$|\S\s*\n\s*[-*|] ", text) or has_han(text):
        return True
    is_relation = re.search(r"[\w)|'!]\s*[=<>+]", text)
    return not is_relation and bool(re.search(r"[A-Za-z]{4}|\s[A-Za-z]{2,}\s|\s\|\s|\n.*\w.*\n.*\w|^\s*=", text))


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
        if text[-1] != " " or (
            (is_word or term.endswith((".", "?")) or re.search("[a-z]{2}!$", term)) and not is_in_braces
        ):
            return None
    return None


def _from_tex(tex: str, offset: int, is_mandarin: bool) -> Iterator[Passage]:
    closers: list[str] = []  # what is read at the end of each open group
    position, last, closer = 0, "", ""
    bars: list[str] = []  # those that are open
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
        elif name == "sqrt" and (index := re.compile(r"\[(\w+)\]").match(tex, position)):
            position, text = (
                index.end(),
                _WORDS["root"][is_mandarin].format({"3": "3rd", "2": "2nd"}.get(index[1], index[1] + "th"), index[1]),
            )
        elif name.endswith("binom"):
            closer, text = _WORDS["choose"][is_mandarin], ""
        elif written in _BARS and bars[-1:] == [_BARS[written]] and not _awaits_term(last):
            bars.pop()
            text = ")"
        elif word := _word_for(written, tex, start, position, last):
            bars += [word] * (word in _BARS.values())
            text = "× " * (word in _BARS.values() and not _awaits_term(last)) + _WORDS[word][is_mandarin]
        elif written == "(" and not is_mandarin and (last in _FUNCTIONS or last.endswith("prime")):
            text = "of"
        elif written == "^" and limits_at is None and re.compile(r"\{(?!\\circ|-?(?:\d+|\w)\})").match(tex, position):
            closer, text = ")", "^("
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


def _word_for(written: str, tex: str, start: int, end: int, last: str) -> str | None:
    """The key in `_WORDS` of a prime, a bar or an exclamation mark."""
    if re.fullmatch(_PRIMES, written):
        return "prime" if len(re.findall("['′’]|prime", written)) == 1 else "double prime"
    rest = re.sub(r"\([^()]*\)", "", tex[end:]).partition(")")[0]
    if written in _BARS and (_awaits_term(last) or written.startswith("\\l") or rest.count(written) % 2):
        return _BARS[written]
    if written in ("|", "\\mid", "\\vert"):
        before = tex[:start]
        return "given" if re.search(r"[(\[][^)\]]*$", before) else "such that" if "\\{" in before else "divides"
    return {"!": "factorial", "\\parallel": "parallel", "||": "parallel", "\\|": "parallel"}.get(written)


def _awaits_term(last: str) -> bool:
    """Whether what was read last is a sign or an opening, after which a bar can only open."""
    is_term = last in (")", "]") or (last[-1:].isalnum() and (len(last) == 1 or last[0].isdecimal() or "prime" in last))
    return not is_term


def _greek(name: str) -> str | None:
    try:
        return unicodedata.lookup(f"GREEK SMALL LETTER {name.removeprefix('var').replace('mbd', 'md')}")
    except KeyError:
        return None


def _term(term: Passage, last: str) -> Iterator[Passage]:
    """A term stands apart from the `last` one, and a letter is only a letter: "4ac" is no area."""
    if last in ("^", "^−") or term.text in ("^", "^(", "(", ")", "!", "%", "°", ",", "."):
        yield term
        return
    if last not in ("(", "^(", "$"):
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
