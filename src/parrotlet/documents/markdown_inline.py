"""What is inside a line of Markdown: emphasis, code, links, images, footnote markers, cells and HTML."""

import re
import string
from collections import Counter
from collections.abc import Iterator

from parrotlet.documents.cursor import LINE_ENDS, Cursor
from parrotlet.documents.formulas import take_formula
from parrotlet.documents.html import GAPS, Page
from parrotlet.documents.lookahead import Partners, peek_in_paragraph
from parrotlet.documents.tags import LONGEST_TAG, take_reference
from parrotlet.text.script import Cue, Passage

_LOOK_CHARACTERS = 400
_MOST_PARENTHESES = 12

_SPECIAL = re.compile(rf"[\\`*_~\[\]!<&|#{{:$={LINE_ENDS}](?<!\S[#{{:])")
_BRACKET = re.compile(r"[\[\]]")
_PARENTHESIS = re.compile(r"[()\n]")
_DESTINATION = re.compile(r"""\(\s*+(?:<[^>]*+>|\S+)?(?:\s++["'].*["'])?\s*+\)""")
_INLINE_TAGS = frozenset(
    "a abbr b big cite code del em font i ins kbd mark q rp rt ruby s samp small span strike strong sub sup tt u var "
    "picture td th thead tbody tfoot html".split()
)
_VOID_TAGS = frozenset("br wbr hr".split())
_NEVER_CLOSED = _VOID_TAGS | frozenset("img source input meta".split())
# Unclosed, these would hide all that follows.
_HIDING_TAGS = frozenset(
    "pre script style title textarea head nav svg video audio iframe button noscript select template del s "
    "strike".split()
)
# A tag up to its end, or up to its first value. Other words, as in "<I am sure>", are not attributes.
_TAG_HEAD = re.compile(
    r"<(/?)([A-Za-z][A-Za-z0-9.-]*)(?:\s+(?:open|hidden|controls|autoplay|loop|muted|async|defer|checked|disabled"
    r"|markdown|reversed|nowrap|allowfullscreen|data-[\w-]+))*(\s*/?>|\s+[\w:@-]+\s*=)"
)


class Inline:
    def __init__(self, cursor: Cursor, page: Page, partners: Partners) -> None:
        self._cursor = cursor
        self._page = page
        self._partners = partners
        self._emphasis = {"*": 0, "_": 0}
        self._open_links = 0
        self._open_tags: Counter[str] = Counter()
        self._in_brackets = self._is_highlighted = False
        self.ended_in_tag = False
        """Whether the last line held only tags and comments."""

    @property
    def is_in_element(self) -> bool:
        return bool(self._open_tags)

    def end_paragraph(self) -> None:
        self._emphasis = {"*": 0, "_": 0}
        self._open_links, self._is_highlighted, self._in_brackets = 0, False, False

    def line(self, *, is_heading: bool = False, is_row: bool = False) -> Iterator[Cue]:
        """Take the rest of the line."""
        cursor, page = self._cursor, self._page
        is_html, tail = True, ""  # whether the line is only tags so far
        while (mark := (yield from cursor.wait())) not in LINE_ENDS:
            if passage := cursor.take_ready(_SPECIAL):
                tail, is_html = (tail + passage.text)[-2:], is_html and passage.text.isspace()
                yield from page.text(passage)
                continue
            tail = ""
            if mark == "<" and self._is_html(is_html, is_heading):
                yield from page.step(cursor)
                while page.block and cursor.peek():
                    yield from page.step(cursor)
                continue
            is_html = False
            if mark == "|" and (is_row or (cursor.last == " " and cursor.peek(2)[1:].isspace())):
                cursor.take(1)
                page.separate()
            elif mark in "#{" and is_heading and self._is_heading_tail():
                cursor.take(len(cursor.peek_line(_LOOK_CHARACTERS)))
            else:
                yield from self._mark(mark)
        self.ended_in_tag = is_html
        for line_end in cursor.take_line():
            yield from page.text(line_end)
        if tail == "  ":
            page.separate()

    def _mark(self, mark: str) -> Iterator[Cue]:
        cursor, page = self._cursor, self._page
        if mark == "~" and (struck := self._peek_struck()):
            written = cursor.take(len(struck))
            yield from page.skip(struck.strip("~"), written.start, written.end, "struck-out text")
        elif mark in "*_~":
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

    def _peek_struck(self) -> str | None:
        """Between pairs of tildes, or single ones that hug a phrase, unlike those of "~5" and "H~2~O"."""
        count, after = self._run("~")
        if count == 2 and after.strip() and self._cursor.last != "~":
            return peek_in_paragraph(self._cursor, r"(?<![\s~])~~", 2)
        if count == 1 and after.isalpha() and self._cursor.last.isspace():
            struck = peek_in_paragraph(self._cursor, r"~(?=[\s\S])|[\r\n]", 1)
            if (
                struck
                and re.fullmatch(r"~.*\S~\W?", self._cursor.peek(len(struck) + 1), re.DOTALL)
                and struck[-1] == "~"
            ):
                return struck
        return None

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
        cursor = self._cursor
        count, _ = self._run("`")
        if text := peek_in_paragraph(cursor, f"(?<!`)`{{{count}}}(?=[^`])", count) if count < 50 else None:
            cursor.take(count)
            yield from self._page.text(cursor.take(len(text) - 2 * count))
        cursor.take(count)

    def _opening_bracket(self) -> Iterator[Cue]:
        cursor = self._cursor
        label = cursor.peek_through(_BRACKET, _LOOK_CHARACTERS, 1)
        if re.fullmatch(r"\[\^\S+\]", label) and (label[2:-1].isdecimal() or self._partners.is_defined(label)):
            cursor.take(len(label))  # a footnote's marker
        elif re.fullmatch(r"\[![A-Za-z]+\]", label):  # "[!NOTE]"
            cursor.take(2)
            yield from self._page.text(cursor.take(len(label) - 3))
            cursor.take(1)
            self._page.separate()
        elif label.endswith("]") and (self._is_index(label) or not self._target_length(len(label))):
            self._in_brackets = True
            yield from self._page.text(cursor.take(1))
        else:
            self._open_links += 1
            cursor.take(1)

    def _is_index(self, label: str) -> bool:
        """As in `grid[1][2]`, or citations in a row."""
        is_code_like = label[1:-1].isdecimal() or (self._cursor.last.isascii() and self._cursor.last.isalnum())
        return is_code_like and self._cursor.sees("[", len(label))

    def _image(self) -> Iterator[Cue]:
        cursor = self._cursor
        label = cursor.peek_through(_BRACKET, 5 * _LOOK_CHARACTERS, 2)
        target = self._target_length(len(label)) if label.endswith("]") else 0
        if not target and not (label.endswith("]") and self._partners.is_defined(label[1:])):
            yield from self._page.text(cursor.take(1))
            return
        start = cursor.take(len(label) + target).start + 2
        description = Passage(label[2:-1], start, start + len(label) - 3)
        yield from self._page.image(description, is_link=bool(self._open_links))

    def _target_length(self, skip: int) -> int:
        """The length of the `(address)` or `[name]` that comes after `skip` characters, or 0 if there is none."""
        text = self._cursor.peek(skip + 1)
        if text[skip:] == "[":
            text = self._cursor.peek_through(_BRACKET, skip + _LOOK_CHARACTERS, skip + 1)
            name = text[skip:]
            is_name = name.endswith("]") and not name.startswith("[^")
            return len(name) if name == "[]" or (is_name and self._partners.is_defined(name)) else 0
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

    def _is_html(self, starts_line: bool, is_heading: bool) -> bool:
        """Whether `<` opens a comment or a tag, and not a comparison, `List<String>` or `<your name>`."""
        cursor = self._cursor
        if cursor.sees("<!--"):
            if (comment := peek_in_paragraph(cursor, "-->", 2)) and not (is_heading and "\n" in comment):
                return True
            return not is_heading and (starts_line or self.is_in_element) and self._partners.is_ahead("-->")
        if starts_line and (cursor.sees("<!doctype ") or cursor.sees("<?xml ")):
            return self._peek_through("[>\n]", 1).endswith(">")
        if not re.fullmatch("<[A-Za-z/]", cursor.peek(2)):
            return False
        tag = _TAG_HEAD.fullmatch(self._peek_through(r"[^\w\s/.:@-]", 1))
        if not tag:
            return False
        name = tag[2].lower()
        if tag[1]:
            is_open = self._open_tags.pop(name, 0)
            if is_open > 1:
                self._open_tags[name] = is_open - 1
            is_tag = bool(is_open) or (_is_known(name) and (starts_line or not cursor.last.isspace()))
        else:
            is_tag = self._opens_element(name, tag[0], starts_line)
            if is_tag and name not in _NEVER_CLOSED and not tag[0].endswith("/>"):
                self._open_tags[name] += 1
        return is_tag

    def _opens_element(self, name: str, head: str, starts_line: bool) -> bool:
        """A tag that nothing closes is more likely named than used: "the <b> tag", "<title> is required"."""
        cursor, closing = self._cursor, f"</{name}"
        if head.endswith("/>") or name == "title":  # only a whole page has a title
            return name != "title" or self.is_in_element
        if head.endswith("="):
            if name in _HIDING_TAGS and not self.is_in_element:
                return bool(peek_in_paragraph(cursor, closing, len(head))) or (
                    starts_line and self._partners.is_ahead(closing)
                )
            if cursor.peek(len(head) + 1)[-1] in "\"'{":
                return True
            return _is_known(name) and bool(peek_in_paragraph(cursor, ">", len(head)))
        after = cursor.peek(len(head) + 1)[len(head) :]
        if after == " ":
            after = self._peek_through(r"[^A-Za-z]", len(head) + 1)[len(head) :]
        in_prose = bool(re.match(r" [a-z]|[,.:;)]", after))
        if in_prose and (re.match(r" (tag|element)s?\b", after) or re.search(r"(?i)\b(the|an?) $", cursor.passed)):
            return False
        is_block = name in GAPS and name not in _HIDING_TAGS
        is_in_element = self.is_in_element
        if name in _VOID_TAGS:
            return not (in_prose and cursor.last in LINE_ENDS and not is_in_element)
        if (is_block and ((starts_line and not in_prose) or is_in_element)) or (name in ("td", "th") and is_in_element):
            return True
        if not _is_known(name) and cursor.last.isalnum():
            return False
        if element := peek_in_paragraph(cursor, re.escape(closing[:50]) + r" ?>", len(head)):
            named_in_turn = r"\w </\w+>$" if name in _HIDING_TAGS else r"> (and|or) </"
            return not (in_prose and re.search(named_in_turn, element))
        may_span_blocks = starts_line or (_is_known(name) and name not in _HIDING_TAGS)
        return may_span_blocks and not in_prose and self._partners.is_ahead(closing)

    def _is_heading_tail(self) -> bool:
        return self._cursor.last == " " and bool(re.fullmatch(r"(#+|\{[#:.].*\})\s*", self._cursor.peek_line(200)))


def _is_known(name: str) -> bool:
    return name in GAPS or name in _INLINE_TAGS or name in _HIDING_TAGS or name in _NEVER_CLOSED
