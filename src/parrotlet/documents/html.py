"""HTML and XHTML as a listener wants them: what a browser shows, less what serves only the eye or the mouse."""

import re
from collections import Counter
from collections.abc import Container, Iterator

from parrotlet.documents.cursor import LINE_ENDS, Cursor
from parrotlet.documents.preformatted import Preformatted
from parrotlet.documents.tags import Tag, parse_tag, peek_tag, take_reference, unescaped
from parrotlet.errors import InputError
from parrotlet.text.script import Cue, Heading, Passage, Pause
from parrotlet.text.words import Gap, Mark, Skipped

DEEPEST_LIST = 100

_SPECIAL = re.compile("[<&]")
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
_UNHEARD = frozenset(
    "nav template noscript svg select button iframe audio video canvas dialog rt rp annotation annotation-xml "
    "m:annotation m:annotation-xml epub:case".split()
)
# As ARIA, EPUB, Project Gutenberg, Wikipedia, Sphinx and Pandoc name them.
_UNHEARD_ROLES = frozenset(
    "navigation banner contentinfo search menu menubar toc landmarks page-list pagebreak noteref backlink".split()
)
_UNHEARD_CLASSES = frozenset(
    "pagenum pageno fnanchor pg-boilerplate mw-editsection mw-cite-backlink mw-jump-link navbox noprint headerlink "
    "footnote-ref footnote-reference footnote-back footnote-backref skip-link".split()
)
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_NO_DESCRIPTION = (
    r"(?i)\W*+(|alt( text)?|image|img|picture|photo|icon|cover|decoration|.*\blogo|.*\.(png|jpe?g|gif|svg))\W*"
)


def script(cursor: Cursor, anchors: Container[str] = ()) -> Iterator[Cue]:
    """An element whose id is among `anchors` gives a mark of that name."""
    page = Page(anchors)
    while cursor.peek():
        yield from page.step(cursor)
    yield from page.finish(cursor)


class Page:
    """What is known so far of a page. Markdown writes to one too, so that the two are heard alike.

    There is no tree: old pages leave thousands of elements unclosed, and only a few kinds matter here.
    """

    def __init__(self, anchors: Container[str] = ()) -> None:
        self.block: Preformatted | None = None
        self._anchors = anchors
        self._open: Counter[str] = Counter()
        self._hidden: Tag | None = None
        self._open_in_hidden: Counter[str] = Counter()
        self._lists: list[int | None] = []
        self._heading: Tag | None = None
        self._link = ""
        self._last = ""
        self._wants_comma = False
        self._after_line_break = False
        self._after_number = False

    def step(self, cursor: Cursor) -> Iterator[Cue]:
        """Take the next piece of HTML."""
        if passage := cursor.take_ready(_SPECIAL_OR_LINE_END if self.block else _SPECIAL):
            yield from self.text(passage)
        elif cursor.peek() == "&":
            yield from self.text(take_reference(cursor))
        elif cursor.sees("<!--"):
            opening = cursor.take(2)
            if not cursor.skip_to("-->"):
                yield from self.skip("<!--", opening.start, cursor.position)
            cursor.take(3)
        elif cursor.sees("<!") or cursor.sees("<?"):
            cursor.skip_to(">")
            cursor.take(1)
        elif cursor.peek() == "<" and re.match("<[A-Za-z/]", cursor.peek(2)) and (written := peek_tag(cursor)):
            tag = parse_tag(cursor.take(len(written)))
            if tag.name not in _RAW:
                yield from self._tag(tag)
            elif not tag.closes and not tag.empty and not cursor.skip_to(f"</{tag.name}"):
                yield from self.skip(written, tag.start, cursor.position)
        else:
            yield from self.text(cursor.take(1))

    def text(self, passage: Passage) -> Iterator[Cue]:
        if self._hidden:
            return
        if self.block:
            yield from self.block.add(passage)
            return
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
        self._last = passage.text.rstrip()[-1:] or self._last
        yield passage._replace(text=passage.text.translate(_SUPERSCRIPTS)) if self._open["sup"] else passage

    def skip(self, written: str, start: int, end: int) -> Iterator[Cue]:
        if not self._hidden:
            yield Skipped(written, (start, end))

    def pause(self, gap: Gap) -> Iterator[Cue]:
        self._open["sup"] = 0
        if not self._hidden and not self._after_number:
            self._last, self._wants_comma, self._after_line_break = "", False, False
            yield Pause(gap)

    def separate(self) -> None:
        """Part what comes next from what came before as a comma would, unless a mark or a pause already does."""
        self._wants_comma = True

    def item_number(self, number: int, start: int, end: int) -> Iterator[Cue]:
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
        if self._hidden and self._stays_hidden(tag, self._hidden.name):
            return
        name = tag.name
        has_content = not tag.closes and not tag.empty and name not in _VOID
        if not tag.closes and self._is_unheard(tag):
            if has_content:
                self._hidden, self._open_in_hidden = tag, Counter()
            return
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
            yield from self.image(tag.attributes["alt"], is_link=bool(self._link))

    def _list(self, tag: Tag, has_content: bool) -> Iterator[Cue]:
        if tag.name in ("ul", "ol"):
            if tag.closes:
                del self._lists[-1:]
            elif len(self._lists) == DEEPEST_LIST:
                raise InputError(f"lists are nested more than {DEEPEST_LIST} deep, at character {tag.start}")
            elif has_content:
                self._lists.append(_whole_number(tag.get("start"), 1) if tag.name == "ol" else None)
        elif tag.name == "li" and has_content and self._lists and (number := self._lists[-1]) is not None:
            number = _whole_number(tag.get("value"), number)
            self._lists[-1] = number + 1
            yield from self.item_number(number, tag.start, tag.end)

    def _is_unheard(self, tag: Tag) -> bool:
        if tag.name in _UNHEARD:
            return True
        # A raised link within the book is a footnote's marker.
        if (tag.name == "sup" and "#" in self._link) or (
            tag.name == "a" and self._open["sup"] and "#" in tag.get("href")
        ):
            return True
        if not tag.attributes or tag.name in ("html", "body"):
            return False
        roles = f"{tag.get('role')} {tag.get('epub:type')}".replace("doc-", "").split()
        return (
            "hidden" in tag.attributes
            or tag.get("aria-hidden") == "true"
            or not _UNHEARD_ROLES.isdisjoint(roles)
            or not _UNHEARD_CLASSES.isdisjoint(tag.get("class").split())
            or bool(re.search(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden", tag.get("style")))
        )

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


def _whole_number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default
