"""HTML and XHTML as a listener wants them: what a browser shows, less what serves only the eye or the mouse."""

import html
import re
from collections import Counter
from collections.abc import Container, Iterator

from parrotlet.documents.cursor import LINE_ENDS, Cursor
from parrotlet.documents.formulas import MathMl, take_formula
from parrotlet.documents.hiding import Styles, is_unheard
from parrotlet.documents.preformatted import Preformatted
from parrotlet.documents.tags import Tag, parse_tag, peek_tag, take_reference, unescaped
from parrotlet.errors import InputError
from parrotlet.text.script import Cue, Heading, Passage, Pause
from parrotlet.text.words import Gap, Mark, Skipped

DEEPEST_LIST = 100

_MOST_HIDDEN_UNREPORTED = 500  # characters. More than a menu or a notice, so perhaps a script was to show it.
_LONGEST_STYLE_SHEET = 5_000_000

_SPECIAL = re.compile(r"[<&\\]")
_SPECIAL_OR_LINE_END = re.compile(f"[<&{LINE_ENDS}]")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
GAPS = {
    **dict.fromkeys("li dt dd tr caption figcaption summary legend div".split(), Gap.SENTENCE),
    **dict.fromkeys(
        "p blockquote pre ul ol dl table figure section article aside header footer main address details center form "
        "fieldset hgroup body".split(),
        Gap.PARAGRAPH,
    ),
    **dict.fromkeys(_HEADINGS, Gap.PARAGRAPH),
    "hr": Gap.SECTION,
}
_RAW = frozenset({"script", "style", "title", "textarea"})
_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
_END_OPTIONAL = frozenset("p li dt dd tr td th rt rp".split())
_SPACED_BY_STYLE = frozenset({"span", "a", "time", "label", "small", "strong", "b"})
_APART = frozenset({"a", "time", "label"})  # these never hold part of a word or a number
_SUPERSCRIPTS = str.maketrans("0123456789-−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻ⁿ")
_LENGTH = r"(?:met[er]{2}|inche?|f[eo]{2}t|mile|yard|米)s?$"
_NO_DESCRIPTION = (
    r"(?i)\W*+(|alt( text)?|image|img|picture|photo|icon|cover|decoration|.*\blogo|.*\.(png|jpe?g|gif|svg))\W*"
)


def script(cursor: Cursor, anchors: Container[str] = (), styles: Styles | None = None) -> Iterator[Cue]:
    """An element whose id is among `anchors` gives a mark of that name. `styles` are from the page's linked sheets."""
    page = Page(anchors, styles)
    while cursor.peek():
        yield from page.step(cursor)
    yield from page.finish(cursor)


class Page:
    """What is known so far of a page. Markdown writes to one too, so that the two are heard alike.

    There is no tree: old pages leave thousands of elements unclosed, and only a few kinds matter here.
    """

    def __init__(self, anchors: Container[str] = (), styles: Styles | None = None) -> None:
        self.block: Preformatted | None = None
        self._anchors = anchors
        self._styles = styles or Styles()
        self._math = MathMl()
        self._open: Counter[str] = Counter()
        self._hidden: Tag | None = None
        self._open_in_hidden: Counter[str] = Counter()
        self._hidden_characters = 0
        self._lists: list[int | None] = []
        self._lettered_lists: set[int] = set()
        self._heading: Tag | None = None
        self._link = ""
        self._last = self._end = ""
        """The last character read, leaving out spaces and counting them."""
        self._wants_comma = False
        self._after_line_break = False
        self._after_number = False
        self._raised = False
        self._closed = ""
        """The element that ended last, if no text has come since."""
        self._seam: set[str] = set()
        """Two elements that touch, with no text since."""

    def step(self, cursor: Cursor) -> Iterator[Cue]:
        """Take the next piece of HTML."""
        if passage := cursor.take_ready(_SPECIAL_OR_LINE_END if self.block else _SPECIAL):
            yield from self.text(passage)
        elif (mark := cursor.peek()) == "&":
            yield from self.text(take_reference(cursor))
        elif mark == "\\" and not self.block and not self._open["code"] and (formula := take_formula(cursor)):
            yield from self.formula(formula)  # as written for MathJax
        elif mark == "<" and re.match("<[A-Za-z/]", cursor.peek(2)) and (written := peek_tag(cursor)):
            before = cursor.passed
            tag = parse_tag(cursor.take(len(written)))
            if tag.name not in _RAW:
                yield from self._tag(tag)
                if tag.name in ("sup", "sub") and not tag.closes and not tag.empty and not self._hidden:
                    yield from self._small_print(tag, before, cursor)
            elif not tag.closes and not tag.empty:
                content = cursor.take_until(f"</{tag.name}", _LONGEST_STYLE_SHEET if tag.name == "style" else 0)
                if content is None:
                    yield from self.skip(written, tag.start, cursor.position)
                elif content and tag.get("media") in ("", "all", "screen"):
                    self._styles.add(content)
        elif cursor.sees("<!--"):
            opening = cursor.take(2)
            if cursor.take_until("-->") is None:
                yield from self.skip("<!--", opening.start, cursor.position)
            cursor.take(3)
        elif cursor.sees("<!") or cursor.sees("<?"):
            cursor.take_until(">")
            cursor.take(1)
        else:
            yield from self.text(cursor.take(1))

    def text(self, passage: Passage) -> Iterator[Cue]:
        if self._hidden:
            self._hidden_characters += len(passage.text)
            return
        if self.block:
            yield from self.block.add(passage)
            return
        if self._seam and _are_apart(self._end, passage.text[:1], self._seam):
            self.separate()
        self._closed, self._seam = "", set()
        if self._wants_comma:
            ink = passage.text.lstrip()
            if not ink:
                return
            if len(ink) < len(passage.text):
                passage = Passage(ink, passage.end - len(ink), passage.end)
            yield Passage(
                ", " if self._last and self._last not in ",.;:!?…—，。；：！？”" else " ", passage.start, passage.start
            )
            self._wants_comma = self._after_line_break = self._after_number = False
        self._last, self._end = passage.text.rstrip()[-1:] or self._last, passage.text[-1:]
        yield passage._replace(text=passage.text.translate(_SUPERSCRIPTS)) if self._raised else passage

    def formula(self, terms: Iterator[Passage]) -> Iterator[Cue]:
        for term in terms:
            yield from self.text(term)

    def skip(self, written: str, start: int, end: int) -> Iterator[Cue]:
        if not self._hidden:
            yield Skipped(written, (start, end))

    def pause(self, gap: Gap) -> Iterator[Cue]:
        self._open["sup"], self._raised = 0, False
        if not self._hidden and not self._after_number:
            self._last, self._wants_comma, self._after_line_break = "", False, False
            yield Pause(gap)

    def separate(self) -> None:
        """Part what comes next from what came before as a comma would, unless a mark or a pause already does."""
        self._wants_comma = True

    def item_number(self, number: int | str, start: int, end: int) -> Iterator[Cue]:
        yield from self.text(Passage(str(number), start, end))
        self.separate()
        self._after_number = not self._hidden  # the number leads into its text, even from outside its paragraph

    def image(self, description: Passage, *, is_link: bool) -> Iterator[Cue]:
        # A linked image is a badge or a button.
        if is_link or len(description.text) > 2000 or re.fullmatch(_NO_DESCRIPTION, description.text):
            return
        is_drop_capital = len(description.text) == 1
        if not is_drop_capital:
            self.separate()
        for passage in unescaped(description):
            yield from self.text(passage)
        if not is_drop_capital:
            self.separate()

    def open_block(self, *, is_code: bool = False) -> Iterator[Cue]:
        yield from self.close_block()
        self.block = Preformatted(is_code=is_code)

    def close_block(self) -> Iterator[Cue]:
        self._after_number = False
        if self.block:
            yield from self.block.finish()
            self.block = None
        yield from self.pause(Gap.PARAGRAPH)

    def finish(self, cursor: Cursor) -> Iterator[Cue]:
        yield from self.close_block()
        if self._hidden and self._hidden.name not in _END_OPTIONAL:
            yield Skipped(f"<{self._hidden.name}>", (self._hidden.start, cursor.position))

    def _tag(self, tag: Tag) -> Iterator[Cue]:
        if (anchor := tag.get("id") or tag.get("name")) in self._anchors:
            yield Mark(anchor, tag.start)
        if hidden := self._hidden:
            is_inside = self._stays_hidden(tag, hidden.name)
            if not self._hidden and self._hidden_characters > _MOST_HIDDEN_UNREPORTED and self._styles.hide(hidden):
                yield Skipped(f"<{hidden.name}>", (hidden.start, tag.start))
            if is_inside:
                return
        name = tag.name
        has_content = not tag.closes and not tag.empty and name not in _VOID
        if not tag.closes and self._is_unheard(tag):
            if has_content:
                self._hide(tag)
            return
        if lead_in := self._math.lead_in(tag):
            yield from self.text(Passage(lead_in, tag.start, tag.start))
        if tag.closes:
            self._closed, self._raised = name, self._raised and name != "sup"
        elif self._closed and not self._seam:
            self._seam = {self._closed, name}
        if has_content or (tag.closes and self._open[name]):
            self._open[name] += 1 if has_content else -1

        if name == "pre":
            yield from self.open_block() if has_content else self.close_block()
        elif self.block:
            if name == "br":
                yield from self.text(Passage("\n", tag.start, tag.end))
        elif name in _HEADINGS:
            yield from self.pause(Gap.SECTION if has_content and _HEADINGS[name] <= 2 else Gap.PARAGRAPH)
            if tag.closes and self._heading:
                yield Heading(_HEADINGS[self._heading.name], self._heading.start)
            self._heading = tag if has_content else None
        elif name in GAPS:
            is_inner_list = name in ("ul", "ol") and len(self._lists) > tag.closes
            yield from self.pause(Gap.SENTENCE if is_inner_list else GAPS[name])
            yield from self._list(tag, has_content)
        elif name == "br" and self._after_line_break and not self._heading:
            yield from self.pause(Gap.PARAGRAPH)
        elif name in ("br", "td", "th"):
            self._wants_comma, self._after_line_break = True, name == "br"
        elif name == "a":
            self._link = tag.get("href") if has_content else ""
        elif name == "img" and "alt" in tag.attributes:
            self._styles.keep_description(tag)
            yield from self.image(tag.attributes["alt"], is_link=bool(self._link))

    def _list(self, tag: Tag, has_content: bool) -> Iterator[Cue]:
        if tag.name in ("ul", "ol"):
            if tag.closes:
                del self._lists[-1:]
            elif len(self._lists) == DEEPEST_LIST:
                raise InputError(f"lists are nested more than {DEEPEST_LIST} deep, at character {tag.start}")
            elif has_content:
                self._lettered_lists.discard(len(self._lists))
                if tag.get("type") in ("a", "A"):
                    self._lettered_lists.add(len(self._lists))
                self._lists.append(_whole_number(tag.get("start"), 1) if tag.name == "ol" else None)
        elif tag.name == "li" and has_content and self._lists and (number := self._lists[-1]) is not None:
            number = _whole_number(tag.get("value"), number)
            self._lists[-1] = number + 1
            is_letter = len(self._lists) - 1 in self._lettered_lists and 1 <= number <= 26
            yield from self.item_number(chr(ord("A") + number - 1) if is_letter else number, tag.start, tag.end)

    def _small_print(self, tag: Tag, before: str, cursor: Cursor) -> Iterator[Cue]:
        """A `sub` or `sup` may be an index, an exponent, a footnote's marker, a numerator or the cents of a price."""
        written = cursor.peek_through(re.compile("<"), 30).removesuffix("<")
        content, lead_in = html.unescape(written).strip(), ""
        is_after_prose = re.search(r"(?:[^\W\d]{4}|[.,;:!?”’。，；])$", before) and not re.search(_LENGTH, before)
        if tag.name == "sub":
            lead_in = " " * content.isalpha()
        elif re.fullmatch(r"\[\w{1,3}\]", content) or (is_after_prose and re.fullmatch(r"\d[\d, –-]*", content)):
            self._open["sup"] -= 1
            self._hide(tag)
        elif content.isdecimal() and cursor.sees(f"{written}</sup>/"):
            lead_in = " "
        elif len(content) == 2 and content.isdecimal() and re.search(r"[$£€¥][\d,]+$", before):
            lead_in = "."
        else:
            self._raised = content == "n" or not re.search("[A-Za-z]", content)
        if lead_in:
            yield from self.text(Passage(lead_in, tag.end, tag.end))

    def _is_unheard(self, tag: Tag) -> bool:
        if tag.name == "button" and self._heading:  # it opens the section that it names
            return False
        # A raised link within the book is a footnote's marker.
        is_marker = (tag.name == "sup" and "#" in self._link) or (
            tag.name == "a" and self._open["sup"] > 0 and "#" in tag.get("href")
        )
        is_site_footer = tag.name == "footer" and self._open.get("main") == 0
        return is_marker or is_site_footer or is_unheard(tag) or self._styles.hide(tag)

    def _hide(self, tag: Tag) -> None:
        self._hidden, self._open_in_hidden, self._hidden_characters = tag, Counter(), 0

    def _stays_hidden(self, tag: Tag, hidden: str) -> bool:
        """Follow a tag inside a hidden element. False if it lies outside, because it ends that element unasked."""
        inner = self._open_in_hidden
        if not tag.closes:
            nested = any(inner[name] for name in ("ul", "ol", "dl", "table"))
            if hidden in _END_OPTIONAL and not nested and (tag.name == hidden or (hidden == "p" and tag.name in GAPS)):
                self._hidden = None
                return False
            inner[tag.name] += not tag.empty and tag.name not in _VOID
        elif inner[tag.name]:
            inner[tag.name] -= 1
        elif tag.name == hidden or (self._open[tag.name] and (tag.name in GAPS or hidden in _END_OPTIONAL)):
            self._hidden = None
            return tag.name == hidden
        return True


def _are_apart(last: str, first: str, elements: set[str]) -> bool:
    """Whether two elements that touch hold separate words. Pages space such things out by style, not by spaces."""
    pair = last + first
    if len(pair) < 2 or not (pair.isascii() and pair.isalnum()) or not elements <= _SPACED_BY_STYLE:
        return False
    return (first.isupper() and not last.isupper()) or (not first.islower() and not elements.isdisjoint(_APART))


def _whole_number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default
