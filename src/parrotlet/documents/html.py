"""HTML, XHTML and SVG as a listener wants them. What a browser shows is read, or else reported as skipped."""

import html
import re
import string
from collections.abc import Container, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

from parrotlet.documents import superscripts
from parrotlet.documents.cursor import LINE_ENDS, Cursor
from parrotlet.documents.formulas import MathMl, take_formula
from parrotlet.documents.matter import Matter, matter_named
from parrotlet.documents.preformatted import Preformatted
from parrotlet.documents.ssml_values import pronunciation_in
from parrotlet.documents.tags import (
    BLOCKS,
    HEADINGS,
    VOID,
    OpenElements,
    Tag,
    parse_tag,
    peek_html_tag,
    take_reference,
    unescaped,
)
from parrotlet.documents.visibility import ELEMENTS, NO_EFFECTS, Kind, Styles, kind_of
from parrotlet.errors import InputError
from parrotlet.text.script import Cue, Heading, Manner, Passage, Pause
from parrotlet.text.words import Gap, Mark, Skipped

GAPS = {
    **dict.fromkeys([*BLOCKS, "body"], Gap.PARAGRAPH),
    **dict.fromkeys("li dt dd tr caption figcaption summary legend div".split(), Gap.SENTENCE),
    "hr": Gap.SECTION,
}

_LONGEST_RAW_TEXT = 5_000_000
_LONGEST_LABEL = 80  # characters, of a marker or a raised remark
_SHORTEST_ARTICLE = 300  # characters outside links
_DEEPEST_HELD = 50

_SPECIAL = re.compile(r"[<&\\]")
_SPECIAL_OR_LINE_END = re.compile(f"[<&{LINE_ENDS}]")
_TAG_OPENINGS = frozenset(string.ascii_letters + "/")
_PREFIXES = {
    "http://www.w3.org/1999/xhtml": "",
    "http://www.w3.org/2000/svg": "",
    "http://www.w3.org/1998/Math/MathML": "",
    "http://www.idpf.org/2007/ops": "epub:",
    "http://www.w3.org/2001/10/synthesis": "ssml:",
}
_RAW = frozenset({"script", "style", "title", "textarea", "xmp"})
_BOXES = frozenset({"button", "input", "option", "textarea", "text", "foreignobject"})  # each holds whole words
_INHERITED = frozenset({"lang", "xml:lang", "href", "ssml:alphabet"})
_JUDGED = frozenset({*ELEMENTS, "option", "footer", "span", "small"})
_UNLABELLED = frozenset("hidden password checkbox radio range color file image".split())  # inputs that show no value
_SPACED_BY_STYLE = frozenset({"span", "a", "time", "label", "small", "strong", "b"})
_APART = frozenset({"a", "time", "label"})  # these never hold part of a word or a number
_UNLESS_ARTICLE = (Kind.NAVIGATION, Kind.FOOTER, Kind.DECORATION, Kind.FALLBACK)
_NO_DESCRIPTION = (
    r"(?i)\W*+(|alt( text)?|image|img|picture|photo|icon|cover|decoration|.*\blogo|.*\.(png|jpe?g|gif|svg))\W*"
)


def script(cursor: Cursor, page: "Page | None" = None) -> Iterator[Cue]:
    page = page or Page()
    while (yield from cursor.wait()):
        yield from page.step(cursor)
    yield from page.finish(cursor)


class _Inherited(NamedTuple):
    """What an element takes from its parent."""

    manner: Manner
    link: str = ""
    alphabet: str = ""
    """Of EPUB's `ssml:ph`."""


@dataclass(slots=True)
class _Flow:
    """What has been read so far, as far as the next text depends on it."""

    last: str = ""
    """The last character since a pause, leaving out spaces."""
    tail: str = ""
    gap: Gap | None = None
    """The widest pause since the last text."""
    wants_comma: bool = False
    after_line_break: bool = False
    after_number: bool = False
    closed: str = ""
    """The element that ended last, if no text has come since."""
    seam: tuple[str, ...] = ()
    """Two elements that touch, with no text since."""
    prose: int = 0
    """Characters outside links."""
    linked: int = 0


class _Held(NamedTuple):
    """An element whose cues wait for its end, where it is read or left out."""

    kind: Kind | None
    """None if it has a pronunciation of its own."""
    start: int
    depth: int
    first_cue: int
    flow: _Flow
    block: Preformatted | None


class Page:
    """What is known so far of a page. Markdown writes to one too, so that the two are heard alike.

    An element whose id is among `anchors` gives a mark of that name. `styles` and `language` are the book's.
    """

    def __init__(
        self,
        anchors: Container[str] = (),
        styles: Styles | None = None,
        language: str | None = None,
        *,
        has_contents: bool = False,
    ) -> None:
        self.block: Preformatted | None = None
        self.matter: list[Matter] = []
        self._anchors = anchors
        self._styles = styles or Styles()
        self._has_contents = has_contents
        self._math = MathMl()
        self._open = OpenElements()
        self._inherited = [_Inherited(Manner(declared=language))]
        self._flow = _Flow()
        self._held: list[_Held] = []
        self._held_cues: list[Cue] = []
        self._visible: dict[int, int] = {}
        """The depths of visible elements, and of the invisible ones around them."""
        self._prefixes = {"m": ""}
        self._lists: list[tuple[int | None, bool]] = []
        """The next number of each, and whether it is shown as a letter."""
        self._is_after_main = False
        self._shows_next_option = False

    def step(self, cursor: Cursor) -> Iterator[Cue]:
        """Take the next piece of HTML."""
        mark, in_block = cursor.peek(), self.block or (self._held and self._held[0].block)
        if mark == "<" and cursor.peek(2)[1:] in _TAG_OPENINGS and (written := peek_html_tag(cursor)):
            tag = parse_tag(cursor.take(len(written)))
            plain = self._unprefixed(tag) if ":" in written and ":" in tag.name + "".join(tag.attributes) else tag
            if tag.closes and self._open.tags and self._open.tags[-1].name == plain.name:
                yield from self._close(cursor.position, cursor, has_end_tag=True)
                return
            yield from self._tag(plain, cursor)
            if plain.name in _RAW and not tag.closes and not tag.empty:
                yield from self._raw_text(plain, f"</{tag.name}", cursor)
        elif passage := cursor.take_ready(_SPECIAL_OR_LINE_END if in_block else _SPECIAL):
            if self._flow.gap is None or in_block or not passage.text.isspace():
                yield from self.text(passage)
        elif mark == "&":
            yield from self.text(take_reference(cursor))
        elif mark == "\\" and not in_block and not self._open.is_open("code") and (formula := take_formula(cursor)):
            yield from self.formula(formula)  # as written for MathJax
        elif cursor.sees("<![cdata["):
            cursor.take(9)
            yield from self._literal(cursor, "]]>")
            cursor.take(3)
        elif cursor.sees("<!") or cursor.sees("<?"):
            yield from self._comment(cursor)
        else:
            yield from self.text(cursor.take(1))

    def text(self, passage: Passage) -> Iterator[Cue]:
        flow, text, (manner, link, _) = self._flow, passage.text, self._inherited[-1]
        if manner.declared:  # `_replace` is slow
            passage = Passage(text, passage.start, passage.end, manner, passage.given)
        size = len(text) - text.count(" ") - text.count("\n") - text.count("\t")
        flow.gap = None
        if link:
            flow.linked += size
        else:
            flow.prose += size
        if self.block:
            yield from self._emit(*self.block.add(passage))
            return
        if flow.seam and _are_apart(flow.tail[-1:], text[:1], flow.seam):
            self.separate()
        flow.closed, flow.seam = "", ()
        if flow.wants_comma:
            ink = text.lstrip()
            if not ink:
                return
            passage = passage._replace(text=ink, start=passage.end - len(ink)) if ink != text else passage
            comma = ", " if flow.last and flow.last not in ",.;:!?…—，。；：！？”" else " "
            yield from self._emit(Passage(comma, passage.start, passage.start, passage.manner))
            flow.wants_comma = flow.after_line_break = flow.after_number = False
            flow.tail, text = comma, ink
        flow.last, flow.tail = text.rstrip()[-1:] or flow.last, (flow.tail + text[-12:])[-12:]
        if self._held:
            self._held_cues.append(passage)
        else:
            yield passage

    def formula(self, terms: Iterator[Passage]) -> Iterator[Cue]:
        for term in terms:
            yield from self.text(term)

    def skip(self, written: str, start: int, end: int, reason: str | None = None) -> Iterator[Cue]:
        yield from self._emit(Skipped(written, (start, end), reason) if reason else Skipped(written, (start, end)))

    def pause(self, gap: Gap) -> Iterator[Cue]:
        """A pause of Markdown's. An inline tag that its paragraph leaves open, such as `<s>`, was only mentioned."""
        while gap >= Gap.PARAGRAPH and self._held and self._held[-1].flow.last:
            if self._open.tags[self._held[-1].depth].name in GAPS:
                break
            yield from self._resume(self._take_held()[1])
        self._flow.gap = None
        yield from self._pause(gap)

    def separate(self) -> None:
        """Part what comes next from what came before as a comma would, unless a mark or a pause already does."""
        self._flow.wants_comma = True

    def item_number(self, number: int | str, start: int, end: int) -> Iterator[Cue]:
        yield from self.text(Passage(str(number), start, end))
        self.separate()
        self._flow.after_number = True  # the number leads into its text, even from outside its paragraph

    def image(self, description: Passage, *, is_link: bool) -> Iterator[Cue]:
        # A linked image is a badge or a button.
        if is_link or len(description.text) > 2000 or re.fullmatch(_NO_DESCRIPTION, description.text):
            return
        is_drop_capital = len(description.text) == 1
        if not is_drop_capital:
            self.separate()
        yield from self.formula(unescaped(description))
        if not is_drop_capital:
            self.separate()

    def open_block(self, *, is_code: bool = False) -> Iterator[Cue]:
        yield from self.close_block()
        self.block = Preformatted(is_code=is_code)

    def close_block(self) -> Iterator[Cue]:
        self._flow.after_number = False
        if self.block:
            yield from self._emit(*self.block.finish())
            self.block = self._flow.gap = None
        yield from self._pause(Gap.PARAGRAPH)

    def finish(self, cursor: Cursor) -> Iterator[Cue]:
        while self._open.tags:
            yield from self._close(cursor.position, cursor)
        yield from self.close_block()

    def _emit(self, *cues: Cue) -> Iterable[Cue]:
        if not self._held:
            return cues
        self._held_cues += cues
        return ()

    def _pause(self, gap: Gap) -> Iterable[Cue]:
        flow = self._flow
        if flow.after_number:
            return ()
        flow.last, flow.tail, flow.wants_comma, flow.after_line_break = "", "", False, False
        if flow.gap and flow.gap >= gap:
            return ()
        flow.gap = gap
        return self._emit(Pause(gap))

    def _space(self, position: int) -> Iterator[Cue]:
        return self.text(Passage(" ", position, position))

    # Markup that is not an element

    def _literal(self, cursor: Cursor, ending: str, *, has_references: bool = False) -> Iterator[Cue]:
        stop = re.compile(f"[{re.escape(ending[0])}&{LINE_ENDS}]")
        while cursor.peek() and not cursor.sees(ending):
            is_reference = has_references and cursor.peek() == "&"
            yield from self.text(take_reference(cursor) if is_reference else cursor.take_ready(stop) or cursor.take(1))

    def _comment(self, cursor: Cursor) -> Iterator[Cue]:
        """Or a declaration."""
        if cursor.sees("<!--"):
            opening, ending = cursor.take(2), "--"
            while cursor.take_until("--") is not None and not cursor.sees("-->") and not cursor.sees("--!>"):
                cursor.take(1)
        else:
            has_subset = cursor.sees("<!doctype") and cursor.peek_through(re.compile(r"[\[>]"), 500).endswith("[")
            opening, ending = cursor.take(2), "]" if has_subset else ">"
        if cursor.take_until(ending) is None or cursor.take_until(">") is None:
            yield from self.skip(opening.text, opening.start, cursor.position, "a comment that is never closed")
        cursor.take(1)

    def _raw_text(self, tag: Tag, ending: str, cursor: Cursor) -> Iterator[Cue]:
        if tag.name in ("textarea", "xmp"):
            yield from self._literal(cursor, ending, has_references=tag.name == "textarea")
        elif (content := cursor.take_until(ending, _LONGEST_RAW_TEXT * (tag.name == "style"))) is None:
            yield from self.skip(f"<{tag.name}>", tag.start, cursor.position, "an element that is never closed")
        elif content and not self._open.is_open("noscript", "template"):
            self._styles.add(content, tag.get("media"))

    def _unprefixed(self, tag: Tag) -> Tag:
        """XML lets a page choose the prefixes of its names."""
        for key, value in tag.attributes.items():
            if key.startswith("xmlns:") and value in _PREFIXES:
                self._prefixes[key[6:]] = _PREFIXES[value]

        def plain(name: str) -> str:
            prefix, colon, local = name.partition(":")
            return self._prefixes[prefix] + local if colon and prefix in self._prefixes else name

        return tag._replace(name=plain(tag.name), attributes={plain(key): at for key, at in tag.attributes.items()})

    # Elements

    def _tag(self, tag: Tag, cursor: Cursor) -> Iterator[Cue]:
        name, elements = tag.name, self._open
        kept = elements.kept_by(tag)
        is_stray = tag.closes and kept == len(elements.tags)
        while len(elements.tags) > kept:
            is_own_end = tag.closes and len(elements.tags) == kept + 1
            yield from self._close(tag.end if is_own_end else tag.start, cursor, has_end_tag=is_own_end)
        if not tag.closes or name == "br":
            yield from self._start(tag, cursor)
            if tag.empty or name in VOID:
                yield from self._close(tag.end, cursor)
        elif is_stray and name in GAPS and not self.block:
            yield from self._pause(GAPS[name])

    def _start(self, tag: Tag, cursor: Cursor) -> Iterator[Cue]:
        name, inherited, effects = tag.name, self._inherited[-1], NO_EFFECTS
        if tag.attributes:
            if self._anchors and (anchor := tag.get("id") or tag.get("name")) in self._anchors:
                yield from self._emit(Mark(anchor, tag.start))
            inherited, effects = _inherit(inherited, tag), self._styles.effects(tag)
            if "visible" in effects and self._held and self._held[-1].kind is Kind.INVISIBLE:
                self._visible[len(self._open.tags)] = self._held[-1].depth
                yield from self._settle(tag.start, cursor)
        kind = self._kind(tag, effects, cursor) if tag.attributes or name in _JUDGED or self._has_contents else None
        if (
            name not in GAPS
            and self._flow.tail[-1:].isdecimal()
            and superscripts.sees_fraction(cursor, self._flow.tail)
        ):
            yield from self._space(tag.start)
        elif kind and kind is not Kind.HIDDEN and name in GAPS and not self.block:
            yield from self._pause(Gap.SENTENCE)
        if kind or "ssml:ph" in tag.attributes:
            self._hold(kind, tag.start, len(self._open.tags))
        self._open.push(tag)
        self._inherited.append(inherited)

        if self._open.depths["math"] and (lead_in := self._math.lead_in(tag)):
            yield from self.text(Passage(lead_in, tag.start, tag.start))
        flow = self._flow
        if flow.closed and not flow.seam:
            flow.seam = flow.closed, name
        if name in ("ul", "ol"):
            number = _whole_number(tag.get("start"), 1) if name == "ol" else None
            self._lists.append((number, tag.get("type") in ("a", "A")))
        if name == "pre":
            yield from self.open_block()
        elif self.block:
            if name == "br":
                yield from self.text(Passage("\n", tag.start, tag.end))
        elif name in GAPS:
            yield from self._pause(Gap.SECTION if name in ("h1", "h2") else self._gap(name))
            if name == "li" and kind is not Kind.HIDDEN:
                yield from self._item(tag)
        elif name == "br" and flow.after_line_break and not self._open.is_open(*HEADINGS):
            yield from self._pause(Gap.PARAGRAPH)
        elif name in ("br", "td", "th"):
            flow.wants_comma, flow.after_line_break = True, name == "br"
        elif name == "img" and "alt" in tag.attributes:
            self._styles.show(tag.get("aria-describedby").split())  # hidden from the eye, but meant for the ear
            yield from self.image(tag.source_of("alt"), is_link=bool(inherited.link))
        elif name == "link":
            self._styles.link(tag)
        elif name == "select":
            choices = cursor.peek_through(re.compile("(?i)</?select"), 50_000)
            self._shows_next_option = not re.search(r"(?i)\sselected\b", choices)
        elif name in _BOXES or ("block" in effects and "aside" not in effects) or (name == "tspan" and _is_line(tag)):
            yield from self._space(tag.start)
            if name == "input" and "value" in tag.attributes and tag.get("type").lower() not in _UNLABELLED:
                yield from self.formula(unescaped(tag.source_of("value")))
        elif name == "sub" and cursor.peek_through(re.compile("<"), 30).removesuffix("<").strip().isalpha():
            yield from self._space(tag.end)

    def _close(self, end: int, cursor: Cursor, *, has_end_tag: bool = False) -> Iterator[Cue]:
        """End the innermost element."""
        tag, depth = self._open.tags[-1], len(self._open.tags) - 1
        name = tag.name
        if self._open.depths["math"] and not tag.empty:
            self._math.lead_in(Tag(name, {}, tag.written, closes=True, empty=False))
        if name == "pre":
            yield from self.close_block()
        elif name in GAPS and not self.block:
            yield from self._pause(self._gap(name))
            if name in HEADINGS and has_end_tag:
                yield from self._emit(Heading(int(name[1]), tag.start))
            self._is_after_main |= name == "main"
        elif name in _BOXES:
            yield from self._space(end)
        if name in ("ul", "ol"):
            self._lists.pop()
        if self._held and self._held[-1].depth == depth:
            yield from self._settle(end, cursor)
        if depth in self._visible:
            self._hold(Kind.INVISIBLE, end, self._visible.pop(depth))
        if ("epub:type" in tag.attributes or "role" in tag.attributes) and name in GAPS:
            kind = matter_named(f"{tag.get('epub:type')} {tag.get('role')}")
            self.matter += [Matter(tag.start, end, kind)] if kind else []
        self._flow.closed = name
        self._open.pop()
        self._inherited.pop()

    def _gap(self, name: str) -> Gap:
        return Gap.SENTENCE if name in ("ul", "ol") and len(self._lists) > 1 else GAPS[name]

    def _item(self, tag: Tag) -> Iterator[Cue]:
        number, is_lettered = self._lists[-1] if self._lists else (None, False)
        if number is not None:
            number = _whole_number(tag.get("value"), number)
            self._lists[-1] = number + 1, is_lettered
            shown = chr(ord("A") + number - 1) if is_lettered and 1 <= number <= 26 else number
            yield from self.item_number(shown, tag.start, tag.end)

    # What is left out

    def _kind(self, tag: Tag, effects: frozenset[str], cursor: Cursor) -> Kind | None:
        name, kind, tail = tag.name, kind_of(tag, effects), self._flow.tail
        if kind is Kind.SUPERSCRIPT and superscripts.sees_fraction(cursor, tail):
            return None
        if kind is Kind.NUMBER and self._open.is_open(*HEADINGS):
            return None
        if kind:
            return kind
        if name in ("span", "small") and tail and not tail[-1].isspace():
            if tail[-1].isdecimal() and tag.get("class") == "sr-only" and html.unescape(cursor.peek(7))[:2] == "+<":
                return Kind.SOURCE  # Wikipedia's join in a mixed fraction
            if cursor.peek().isdecimal() and not self._flow.closed and superscripts.sees_line_number(cursor, tail):
                return Kind.NUMBER
        if name == "option":
            is_shown, self._shows_next_option = self._shows_next_option or "selected" in tag.attributes, False
            return None if is_shown else Kind.OPTION
        if name == "footer" and self._is_after_main:
            return Kind.FOOTER
        return Kind.CONTENTS if self._has_contents and name in ("p", "li", "tr", "dt", "dd", "div") else None

    def _hold(self, kind: Kind | None, start: int, depth: int) -> None:
        if len(self._held) < _DEEPEST_HELD:
            self._held.append(_Held(kind, start, depth, len(self._held_cues), copy(self._flow), self.block))
            self.block = None

    def _take_held(self) -> tuple[_Held, list[Cue]]:
        held = self._held.pop()
        cues = self._held_cues[held.first_cue :]
        del self._held_cues[held.first_cue :]
        self.block = held.block
        return held, cues

    def _resume(self, cues: list[Cue]) -> Iterator[Cue]:
        for cue in cues:
            yield from self._emit(*self.block.add(cue)) if self.block and isinstance(cue, Passage) else self._emit(cue)

    def _settle(self, end: int, cursor: Cursor) -> Iterator[Cue]:
        """Read the innermost held element, or report it. Nothing else leaves an element out."""
        held, cues = self._take_held()
        text = "".join(map(_written, cues)).strip()
        if held.kind is None:
            yield from self._resume(self._pronounced(cues))
        elif not self._is_left_out(held, text, cursor):
            if held.kind is Kind.SUPERSCRIPT:
                cues = superscripts.as_read(cues, text, held.flow.tail, held.start)
            elif held.kind is Kind.NUMBER and text.isdecimal():
                cues.insert(0, Passage(" ", held.start, held.start))
            yield from self._resume(cues)
        else:
            self._flow = held.flow
            yield from self._emit(*(cue for cue in cues if isinstance(cue, Mark)))
            if held.kind is not Kind.SOURCE and any(map(str.isalnum, text)):
                yield from self.skip(text, held.start, end, held.kind.value)
            if held.kind in (Kind.NUMBER, Kind.LINE_NUMBER) and not self.block:
                yield from self._space(end)

    def _is_left_out(self, held: _Held, text: str, cursor: Cursor) -> bool:
        prose, linked = self._flow.prose - held.flow.prose, self._flow.linked - held.flow.linked
        if held.kind in _UNLESS_ARTICLE:  # an end tag is missing, or the page was saved behind an open dialog
            return prose < max(_SHORTEST_ARTICLE, held.flow.prose) or text.startswith("<")
        match held.kind:
            case Kind.MARKER:
                return prose < _LONGEST_LABEL
            case Kind.CONTENTS:
                return linked > 0 and prose <= len("ChapterXVIII")
            case Kind.LINE_NUMBER:
                return bool(re.fullmatch(r"\W*\d[\d:.–-]*[a-z]?\W*", text))
            case Kind.NUMBER:  # a large first digit is floated too
                digits = r"\d{0,3}[05]" if self._open.tags[-1].name in GAPS else r"\d{1,3}|\d{3}[05]"
                is_number = re.fullmatch(rf"[\[(]?(?:{digits})[\])]?", text)
                return bool(is_number) and not cursor.peek().isdecimal()
            case Kind.SUPERSCRIPT:
                is_link = linked > 0 and (not self._inherited[-1].link or "#" in self._inherited[-1].link)
                return len(text) < _LONGEST_LABEL and (is_link or superscripts.is_raised_note(text, held.flow.tail))
        return True

    def _pronounced(self, cues: list[Cue]) -> list[Cue]:
        """The words of an element with EPUB's `ssml:ph`, as one passage that has those sounds."""
        written = self._open.tags[-1].source_of("ph")
        passages = [cue for cue in cues if isinstance(cue, Passage)]
        text = "".join(passage.text for passage in passages)
        inked = [passage for passage in passages if passage.text.strip()]
        if not inked or not written.text.strip():
            return cues
        try:
            given = pronunciation_in(self._inherited[-1].alphabet, html.unescape(written.text))
        except InputError:
            given = None
        if not given or not given.phones:
            return [Skipped(written.text, (written.start, written.end), "an unknown pronunciation"), *cues]
        first, last = inked[0], inked[-1]
        start = first.start + len(first.text) - len(first.text.lstrip())
        end = last.end - len(last.text) + len(last.text.rstrip())
        said = Passage(text.strip(), start, end, first.manner, given)
        before, after = [Passage(" ", start, start)] * text[0].isspace(), [Passage(" ", end, end)] * text[-1].isspace()
        return [
            *(cue for cue in cues[: cues.index(first)] if not isinstance(cue, Passage)),
            *before,
            said,
            *after,
            *(cue for cue in cues[cues.index(first) :] if not isinstance(cue, Passage)),
        ]


def _inherit(outer: _Inherited, tag: Tag) -> _Inherited:
    if _INHERITED.isdisjoint(tag.attributes):
        return outer
    manner, link, alphabet = outer
    if "lang" in tag.attributes or "xml:lang" in tag.attributes:
        manner = Manner(declared=(tag.get("xml:lang") or tag.get("lang")).strip() or None)
    return _Inherited(
        manner, tag.get("href") if tag.name == "a" else link, tag.get("ssml:alphabet").lower() or alphabet
    )


def _written(cue: Cue) -> str:
    if isinstance(cue, Passage):
        return cue.text
    return f" {cue.written} " if isinstance(cue, Skipped) else " " * isinstance(cue, Pause)


def _is_line(tspan: Tag) -> bool:
    return not tspan.attributes.keys().isdisjoint(("x", "y", "dy"))


def _are_apart(last: str, first: str, elements: tuple[str, ...]) -> bool:
    """Whether two elements that touch hold separate words. Pages space such things out by style, not by spaces."""
    pair = last + first
    if len(pair) < 2 or not (pair.isascii() and pair.isalnum()) or not _SPACED_BY_STYLE.issuperset(elements):
        return False
    return (first.isupper() and not last.isupper()) or (not first.islower() and not _APART.isdisjoint(elements))


def _whole_number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default
