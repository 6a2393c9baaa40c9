"""What is inside a line of Markdown: emphasis, code, links, images, footnote markers, cells and HTML."""

import re
import string
from collections.abc import Iterator

from parrotlet.documents.cursor import LINE_ENDS, Cursor
from parrotlet.documents.formulas import take_formula
from parrotlet.documents.html import GAPS, Page
from parrotlet.documents.tags import LONGEST_TAG, take_reference
from parrotlet.text.script import Cue, Passage

_LOOK_CHARACTERS = 400
_MOST_PARENTHESES = 12

_SPECIAL = re.compile(rf"[\\`*_~\[\]!<&|#{{:$={LINE_ENDS}]")
_BRACKET = re.compile(r"[\[\]]")
_PARENTHESIS = re.compile(r"[()\n]")
_DESTINATION = re.compile(r"""\(\s*+(?:<[^>]*+>|\S+|[^"']*\.\w{2,4})?(?:\s++["'].*["'])?\s*+\)""")
_INLINE_TAGS = frozenset(
    "a abbr b big br cite code del em font i img ins kbd mark q rp rt ruby s samp small source span strike strong sub "
    "sup tt u var wbr picture td th thead tbody tfoot".split()
)
# In mid-line these are more likely named than used, and would hide all that follows.
_OPENING_TAGS = frozenset(
    "pre script style nav svg video audio iframe button noscript html head title meta link".split()
)


class Inline:
    def __init__(self, cursor: Cursor, page: Page) -> None:
        self._cursor = cursor
        self._page = page
        self._emphasis = {"*": 0, "_": 0}
        self._open_links = 0
        self._in_brackets = self._is_highlighted = False

    def forget_emphasis(self) -> None:
        self._emphasis = {"*": 0, "_": 0}
        self._open_links, self._is_highlighted = 0, False

    def line(self, *, is_heading: bool = False, is_row: bool = False) -> Iterator[Cue]:
        """Take the rest of the line."""
        cursor, page = self._cursor, self._page
        is_html = cursor.peek() == "<"
        tail = ""
        while (mark := cursor.peek()) not in LINE_ENDS:
            if passage := cursor.take_ready(_SPECIAL):
                tail = (tail + passage.text)[-2:]
                yield from page.text(passage)
                continue
            tail = ""
            if mark == "<" and self._is_html(is_html):
                yield from page.step(cursor)
                while page.block and cursor.peek():
                    yield from page.step(cursor)
            elif mark == "|" and (is_row or (cursor.last == " " and cursor.peek(2)[1:].isspace())):
                cursor.take(1)
                page.separate()
            elif mark in "#{" and is_heading and self._is_heading_tail():
                cursor.take(len(cursor.peek_line(_LOOK_CHARACTERS)))
            else:
                yield from self._mark(mark)
        for line_end in cursor.take_line():
            yield from page.text(line_end)
        if tail == "  ":
            page.separate()

    def _mark(self, mark: str) -> Iterator[Cue]:
        cursor, page = self._cursor, self._page
        if mark in "*_~":
            yield from self._delimiters(mark)
        elif mark in "$\\" and (formula := take_formula(cursor)):
            yield from page.formula(formula)
        elif mark == "=":
            yield from self._equals()
        elif mark == "`":
            yield from self._code()
        elif mark == "&":
            yield from page.text(take_reference(cursor))
        elif mark == "\\" and (escaped := cursor.peek(2)[1:]) in string.punctuation + LINE_ENDS:
            cursor.take(1)
            if escaped in LINE_ENDS:
                page.separate()
            else:
                yield from page.text(cursor.take(1))
        elif mark == "!" and cursor.sees("!["):
            yield from self._image()
        elif mark == "[" and cursor.last != "\x1b":  # which starts a terminal's code
            yield from self._opening_bracket()
        elif mark == "]" and self._in_brackets:
            self._in_brackets = False
            yield from page.text(cursor.take(1))
        elif mark == "]" and self._open_links:
            self._open_links -= 1
            cursor.take(1 + self._target_length(1))
        elif mark == "<" and (link := re.fullmatch(r"<([^\s<>]+[:@][^\s<>]+)>", self._peek_through(r"[\s<>]", 1))):
            cursor.take(1)
            yield from page.text(cursor.take(len(link[1])))
            cursor.take(1)
        elif mark == ":" and cursor.last.isspace() and re.fullmatch(r":[a-z][\w+]+:", self._peek_through(r"[^\w+]", 1)):
            emoji = cursor.take(len(self._peek_through(":", 1)))
            yield from page.skip(emoji.text, emoji.start, emoji.end)
        else:
            yield from page.text(cursor.take(1))

    def _peek_through(self, stop: str, skip: int) -> str:
        return self._cursor.peek_through(re.compile(stop), _LOOK_CHARACTERS, skip)

    def _run(self, mark: str, skip: int = 0) -> tuple[int, str]:
        """How many of `mark` come after `skip` characters, and what follows them."""
        text = self._peek_through(f"[^{mark}]", skip)[skip:]
        return len(text) - len(text.lstrip(mark)), text.lstrip(mark)

    def _delimiters(self, mark: str) -> Iterator[Cue]:
        before = self._cursor.last
        count, after = self._run(mark)
        follows_space, precedes_space = before.isspace(), not after.strip()
        in_word = (before + after).isascii() and before.isalnum() and after.isalnum()
        if mark == "~" or (follows_space and precedes_space):
            is_markup = count == 2
        elif in_word and (mark == "_" or (before + after).isdecimal()):  # snake_case, 2*3
            is_markup = False
        elif self._emphasis[mark] and not follows_space:
            self._emphasis[mark] = max(0, self._emphasis[mark] - count)
            is_markup = True
        elif count == 1 and (precedes_space or after == "."):  # A* search, *.txt
            is_markup = False
        else:
            is_markup = not in_word or count > 1 or self._peek_through(r"[^A-Za-z]", count).endswith("*")
            self._emphasis[mark] += count * is_markup
        written = self._cursor.take(count)
        if not is_markup:
            yield from self._page.text(written)

    def _equals(self) -> Iterator[Cue]:
        """Two that hug a phrase highlight it, unlike those of `a == b` and `a==b`."""
        before = self._cursor.last
        count, after = self._run("=")
        opens = count == 2 and not before.isalnum() and after.isalpha()
        closes = count == 2 and self._is_highlighted and not before.isspace()
        self._is_highlighted = (self._is_highlighted or opens) and not closes
        written = self._cursor.take(count)
        if not (opens or closes):
            yield from self._page.text(written)

    def _code(self) -> Iterator[Cue]:
        count, _ = self._run("`")
        seen = count
        while len(text := self._peek_through("`", seen)) > seen and text.endswith("`"):
            closing, _ = self._run("`", len(text) - 1)
            seen = len(text) - 1 + closing
            if closing == count and not re.search(r"\n\s*\n", text):
                self._cursor.take(count)
                yield from self._page.text(self._cursor.take(seen - 2 * count))
                break
        self._cursor.take(count)

    def _opening_bracket(self) -> Iterator[Cue]:
        cursor = self._cursor
        label = cursor.peek_through(_BRACKET, _LOOK_CHARACTERS, 1)
        if re.fullmatch(r"\[\^\S+\]", label):  # a footnote's marker
            cursor.take(len(label))
        elif re.fullmatch(r"\[![A-Za-z]+\]", label):  # "[!NOTE]"
            cursor.take(2)
            yield from self._page.text(cursor.take(len(label) - 3))
            cursor.take(1)
            self._page.separate()
        elif label.endswith("]") and (not self._target_length(len(label)) or self._is_index(label)):
            self._in_brackets = True
            yield from self._page.text(cursor.take(1))
        else:
            self._open_links += 1
            cursor.take(1)

    def _is_index(self, label: str) -> bool:
        """As in `grid[1][2]`, or citations in a row."""
        is_code_like = label[1:-1].isdecimal() or (self._cursor.last.isascii() and self._cursor.last.isalnum())
        return is_code_like and self._cursor.peek(len(label) + 1).endswith("[")

    def _image(self) -> Iterator[Cue]:
        cursor = self._cursor
        label = cursor.peek_through(_BRACKET, 5 * _LOOK_CHARACTERS, 2)
        if not label.endswith("]"):
            cursor.take(1)
            return
        start = cursor.take(len(label) + self._target_length(len(label))).start + 2
        description = Passage(label[2:-1], start, start + len(label) - 3)
        yield from self._page.image(description, is_link=bool(self._open_links))

    def _target_length(self, skip: int) -> int:
        """The length of the `(address)` or `[name]` that comes after `skip` characters, or 0 if there is none."""
        text = self._cursor.peek(skip + 1)
        if text[skip:] == "[":
            text = self._cursor.peek_through(_BRACKET, skip + _LOOK_CHARACTERS, skip + 1)
            return len(text) - skip if text.endswith("]") and not text.startswith("[^", skip) else 0
        if text[skip:] != "(":
            return 0
        for _ in range(_MOST_PARENTHESES):
            seen = len(text)
            text = self._cursor.peek_through(_PARENTHESIS, LONGEST_TAG, seen)
            if len(text) == seen or text.count("\n", skip) > 1:
                break
            if text.count("(", skip) == text.count(")", skip):
                return len(text) - skip if _DESTINATION.fullmatch(text, skip) else 0
        return 0

    def _is_html(self, line_is_html: bool) -> bool:
        """Whether `<` opens a tag, and not a comparison, `List<String>` or `<your name>`."""
        if self._cursor.sees("<!--"):
            return True
        name = re.fullmatch(r"</?([A-Za-z][A-Za-z0-9]*)[\s/>]", self._peek_through(r"[^A-Za-z0-9]", 2))
        if not name:
            return False
        known = name[1].lower()
        if known in _OPENING_TAGS:
            if not line_is_html and name[0][1] != "/":
                return False
        elif known not in _INLINE_TAGS and known not in GAPS:  # alone on its line, as `<think>` or `<Tabs>` is
            return line_is_html and bool(re.fullmatch(r"</?\w+(?: \w+=[^<>]*)?/?>\s*", self._peek_through("\n", 1)))
        return line_is_html or bool(re.fullmatch(r"\S+?(\s*/?>|\s+[\w:-]+\s*=)", self._peek_through("[<=>]", 1)))

    def _is_heading_tail(self) -> bool:
        return self._cursor.last == " " and bool(re.fullmatch(r"(#+|\{[#:.].*\})\s*", self._cursor.peek_line(200)))
