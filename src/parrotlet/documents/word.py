"""Word documents (.docx), through python-docx: what Word shows with every tracked change accepted."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docx.oxml import parse_xml
from docx.package import Package

from parrotlet.documents.extracted import Extracted
from parrotlet.documents.headings import named_level
from parrotlet.errors import InputError
from parrotlet.text.words import Gap

MOST_UNPACKED_BYTES = 100_000_000
"""For all the XML together. Pictures are never unpacked."""
MOST_PARTS = 20_000

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LONGEST_HEADING = 80
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_LEFT_OUT = {"del": "deleted text", "moveFrom": "deleted text", "rt": "ruby annotations"}
_EFFECTS = {"vanish": "hidden text", "strike": "struck-out text", "dstrike": "struck-out text"}
_FORMULA_WORDS = {"den": " over ", "sup": " to the power ", "sub": " ", "rad": " root of "}
_CONTENTS = "a table of contents"
# Parts that the text refers to, and that are only reported, by the type of the relationship.
_OTHER_PARTS = {
    "header": "running heads and page numbers",
    "footer": "running heads and page numbers",
    "comments": "comments",
    "chart": "a chart",
    "diagramData": "a diagram",
    "oleObject": "an embedded file",
    "package": "an embedded file",
    "aFChunk": "an embedded file",
}


def read_word(path: Path) -> Extracted:
    try:
        package = Package.open(_without_pictures(path))
        return _Reader(package).read()
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply") from error
    # python-docx has no error of its own for a damaged file. lxml's is a SyntaxError.
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        LookupError,
        ValueError,
        SyntaxError,
        AttributeError,
    ) as error:
        raise InputError(f"{path} is damaged or is not a Word document: {error}") from error


def _without_pictures(path: Path) -> io.BytesIO:
    """python-docx unpacks every part, whatever its size."""
    with path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE:
            raise InputError(f"{path} is locked with a password, or is an older .doc: save it as .docx without one")
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy, "w") as slim:
        parts = {info.filename: info for info in archive.infolist()}
        texts = {name: info for name, info in parts.items() if name.lower().endswith((".xml", ".rels"))}
        if len(parts) > MOST_PARTS or sum(info.file_size for info in texts.values()) > MOST_UNPACKED_BYTES:
            limits = f"{MOST_UNPACKED_BYTES // 1_000_000} MB of text, or {MOST_PARTS:,} parts"
            raise InputError(f"{path} is too large: it unpacks to more than {limits}")
        for name in parts:
            data = b""
            if info := texts.get(name):
                if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError(f"{path} is locked with a password, or packed in a way that Word does not allow")
                with archive.open(info) as part:
                    data = _transitional(part.read(info.file_size + 1))
            slim.writestr(name, data)
    return copy


def _transitional(xml: bytes) -> bytes:
    """Word can also save as "Strict Open XML", which has other names for its namespaces."""
    return re.sub(rb'"http://purl\.oclc\.org/ooxml/(\w+)/', rb'"http://schemas.openxmlformats.org/\1/2006/', xml)


def _name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _value(element: Any, *path: str) -> str | None:
    """That of a descendant. A switch with no value is on."""
    for name in path:
        if element is None:
            break
        element = next(element.iterchildren(_W + name), None)
    return None if element is None else element.get(f"{_W}val", "1")


def _words(element: Any) -> str:
    texts = element.iter("{*}t", "{*}delText", "{*}v", "{*}p", "{*}tab")
    return "".join(" " if _name(each) in ("p", "tab") else each.text or "" for each in texts).strip()


def _runs_on(paragraph: Any) -> bool:
    """Whether its end was deleted, or it is only a large first letter."""
    if _value(paragraph, "pPr", "framePr"):
        return paragraph.find(f"{_W}pPr/{_W}framePr").get(f"{_W}dropCap") in ("drop", "margin")
    return bool(_value(paragraph, "pPr", "rPr", "del"))


class _Reader:
    def __init__(self, package: Any) -> None:
        self._part = package.main_document_part
        # python-docx makes up a title for a file with no properties.
        is_stated = any(each.reltype.endswith("/core-properties") for each in package.rels.values())
        stated = package.core_properties
        self._out = Extracted(stated.title, stated.author) if is_stated else Extracted("", "")
        self._styles = self._by_id("styles", "style", "styleId")
        self._lists = self._by_id("numbering", "num", "numId")
        self._list_kinds = self._by_id("numbering", "abstractNum", "abstractNumId")
        self._notes = {kind: self._by_id(f"{kind}s", kind, "id") for kind in ("footnote", "endnote")}
        self._counts: dict[str, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()
        self._inherited: dict[tuple[str | None, ...], str | None] = {}
        self._waiting: list[Any] = []
        """Footnotes and text boxes, which are read after their paragraph."""
        self._endnotes: list[Any] = []
        self._fields: list[bool] = []
        """For each open field, whether its result has begun."""
        self._in_row = False

    def read(self) -> Extracted:
        self._children(self._part.element.find(f"{_W}body"))
        for note in self._endnotes:
            self._children(note)
        for kind, part in self._related():
            if kind in _OTHER_PARTS:
                self._out.pause(Gap.PARAGRAPH)
                self._out.skip(_words(parse_xml(part.blob)) if part.blob else part.partname, _OTHER_PARTS[kind])
        return self._out

    def _related(self) -> Iterator[tuple[str, Any]]:
        for each in self._part.rels.values():
            if not each.is_external:
                yield each.reltype.rpartition("/")[2], each.target_part

    def _by_id(self, kind: str, tag: str, key: str) -> dict[str | None, Any]:
        roots = (parse_xml(part.blob) for each, part in self._related() if each == kind)
        return {each.get(_W + key): each for root in roots for each in root.iterchildren(_W + tag)}

    def _property(self, element: Any, style: str | None, *path: str) -> str | None:
        """An element's own, or else its style's."""
        if (style, *path) not in self._inherited:
            value, based_on = None, style
            for _ in range(20):
                if value is None and based_on in self._styles:
                    value, based_on = _value(self._styles[based_on], *path), _value(self._styles[based_on], "basedOn")
            self._inherited[style, *path] = value
        return _value(element, *path) or self._inherited[style, *path]

    def _children(self, element: Any) -> None:
        for child in element:
            self._element(child)

    def _element(self, element: Any) -> None:
        name, out = _name(element), self._out
        if name == "t":
            if all(self._fields):
                out.text(element.text or "")
        elif name.endswith("Pr") and name != "docPr":
            return
        elif name == "r":
            self._run(element)
        elif name == "p":
            self._paragraph(element)
        elif name in _CHARACTERS:
            out.text(_CHARACTERS[name])
        elif name in ("br", "cr"):
            out.separate()
        elif name in _LEFT_OUT or (name == "tr" and _value(element, "trPr", "del")):
            out.skip(_words(element), _LEFT_OUT.get(name, _LEFT_OUT["del"]))
        elif name == "tr":
            self._row(element)
        elif name == "sdt" and _value(element, "sdtPr", "docPartObj", "docPartGallery") == "Table of Contents":
            out.skip(_words(element), _CONTENTS)
        elif name in ("footnoteReference", "endnoteReference"):
            note = self._notes[name.removesuffix("Reference")].pop(element.get(f"{_W}id"), None)
            (self._waiting if name == "footnoteReference" else self._endnotes).extend([note] * (note is not None))
        elif name == "txbxContent":
            self._waiting.append(element)
        elif name == "AlternateContent":  # the same thing twice, for newer and older programs
            self._children(max(element, key=lambda form: bool(_words(form)), default=()))
        elif name == "fldChar":
            kind = element.get(f"{_W}fldCharType")
            self._fields[len(self._fields) - (kind != "begin") :] = {"begin": [False], "separate": [True]}.get(kind, [])
        elif name == "sym":
            out.text(chr(int(element.get(f"{_W}char", "FFFD"), 16)))
        elif words := name in ("docPr", "textpath") and (element.get("descr") or element.get("string")):
            out.separate()  # a picture's description, or WordArt
            out.text(words)
            out.separate()
        elif "/math}" in str(element.tag) and len(element):
            self._formula(element, name)
        else:
            self._children(element)

    def _formula(self, element: Any, name: str) -> None:
        if name == "sup" and (text := _words(element)).isdecimal():
            self._out.text(text.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")))
            return
        if name == "nary":
            sign = element.find("{*}naryPr/{*}chr")
            self._out.text(" ∫ " if sign is None else f" {''.join(sign.attrib.values())} ")
        self._out.text(_FORMULA_WORDS.get(name, "") if _words(element) else "")
        self._children(element)
        self._out.text(" " * (name in _FORMULA_WORDS))

    def _run(self, run: Any) -> None:
        if len(run) and _name(run[0]) == "rPr":
            style = _value(run, "rPr", "rStyle")
            for effect, reason in _EFFECTS.items():
                if self._property(run, style, "rPr", effect) in ("1", "true", "on"):
                    self._out.skip(_words(run), reason)
                    for mark in run.iterchildren(f"{_W}fldChar"):
                        self._element(mark)
                    return
            if (
                self._property(run, style, "rPr", "vertAlign") == "superscript"
                and _name(run[-1]) == "t"
                and len(run) == 2
            ):
                self._out.raised(run[-1].text or "")
                return
        self._children(run)

    def _paragraph(self, paragraph: Any) -> None:
        out, style = self._out, _value(paragraph, "pPr", "pStyle")
        # A built-in style has its English name in every language.
        style_name = (_value(self._styles.get(style), "name") or style or "").lower()
        if re.fullmatch(r"toc ?(\d|heading)", style_name):
            out.skip(_words(paragraph), _CONTENTS)
            return
        outline, named = (
            self._property(paragraph, style, "pPr", "outlineLvl"),
            re.fullmatch(r"heading ?(\d)", style_name),
        )
        level = int(outline) + 1 if outline else int(named[1]) if named else 10
        is_heading = level < 10 and not self._in_row
        if is_heading and level < 3:
            out.pause(Gap.SECTION)
        start, number = out.position, self._number(paragraph, style)
        if number:
            out.text(number)
            out.text(". " if is_heading else ", ")
        self._children(paragraph)
        self._fields.clear()  # one that is never closed must not take the rest of the text
        if not is_heading and out.position - start < _LONGEST_HEADING and (typed := named_level(_words(paragraph))):
            level, is_heading = typed, True  # "Chapter 3", with no style
        if style_name == "title":
            out.title = out.title or _words(paragraph)
        if self._in_row:
            out.separate()
        elif is_heading:
            out.end_heading(level, start)
        elif not _runs_on(paragraph):
            out.pause(Gap.PARAGRAPH if number is None else Gap.SENTENCE)
        if not self._in_row:
            self._read_waiting()

    def _read_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        for each in waiting:
            self._children(each)

    def _row(self, row: Any) -> None:
        """A row is a sentence, unless the table only lays out the page."""
        is_layout = any(len(cell.findall(f"{_W}p")) > 3 for cell in row.iterchildren(f"{_W}tc"))
        was_in_row, self._in_row = self._in_row, not is_layout
        self._children(row)
        self._in_row = was_in_row
        self._out.pause(Gap.SENTENCE)
        self._read_waiting()

    def _number(self, paragraph: Any, style: str | None) -> str | None:
        """What Word puts before a list's item or a numbered heading. It is empty for a bullet."""
        name = self._property(paragraph, style, "pPr", "numPr", "numId")
        kind = _value(self._lists.get(name), "abstractNumId")
        if name is None or kind is None or kind not in self._list_kinds:
            return None
        depth = int(self._property(paragraph, style, "pPr", "numPr", "ilvl") or 0)
        levels = {int(each.get(f"{_W}ilvl", 0)): each for each in self._list_kinds[kind].iterchildren(f"{_W}lvl")}
        restart = None
        for override in self._lists[name].iterchildren(f"{_W}lvlOverride"):
            at = int(override.get(f"{_W}ilvl", 0))
            levels.update((at, each) for each in override.iterchildren(f"{_W}lvl"))
            if at == depth and (name, depth) not in self._started:
                restart = _value(override, "startOverride")
        self._started.add((name, depth))
        counts = self._counts[kind] = {at: n for at, n in self._counts.get(kind, {}).items() if at <= depth}
        first = restart or _value(levels.get(depth), "start") or 1
        counts[depth] = counts[depth] + 1 if depth in counts and not restart else int(first)

        def shown(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            count = counts.get(at, 1)
            is_letter = "Letter" in (_value(levels.get(at), "numFmt") or "") and 1 <= count <= 26
            return chr(ord("A") + count - 1) if is_letter else str(count)

        if _value(levels.get(depth), "numFmt") in ("bullet", "none"):
            return ""
        return re.sub(r"%(\d)", shown, (_value(levels.get(depth), "lvlText") or "")[:100]).strip("().、 ")
