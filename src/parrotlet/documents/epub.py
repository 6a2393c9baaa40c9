"""EPUB 2 and 3: the pages in reading order, divided by the table of contents."""

import html.entities
import posixpath
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from parrotlet.documents import html as html_markup
from parrotlet.documents.cursor import Cursor
from parrotlet.documents.headings import named_level
from parrotlet.documents.matter import INDEX, Matter, matter_named
from parrotlet.documents.visibility import Styles
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.files import decode
from parrotlet.text.script import Cue, Heading, Passage, Pause
from parrotlet.text.words import Gap, Mark, Skipped

MOST_UNPACKED_BYTES = 100_000_000
"""For all the parts that are read, together. Fonts, audio and pictures other than the cover are never unpacked."""
MOST_COVER_BYTES = 20_000_000
DEEPEST_CONTENTS = 50

_MOST_FALLBACKS = 10
_LONGEST_LANDMARK = 5000  # characters: a longer page holds more than its landmark says
_PICTURES = {b"\xff\xd8\xff": "image/jpeg", b"\x89PN": "image/png"}
_CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"
_EPUB_TYPE = "{http://www.idpf.org/2007/ops}type"


class Link(NamedTuple):
    """An entry of the table of contents."""

    level: int
    title: str
    cue: int = 0
    """Where in the script it points."""
    is_first_on_page: bool = False


class Cover(NamedTuple):
    data: bytes
    media_type: str
    """Either "image/jpeg" or "image/png", which is what players show."""


class Epub(NamedTuple):
    title: str
    authors: list[str]
    pages: list[tuple[str, str]]
    """The name and source of each. Spans count through them, one after another."""
    script: list[Cue]
    contents: list[Link]
    matter: list[Matter]
    cover: Cover | None = None


class _Damage(InputError):
    """A fault in one part."""


def read_epub(path: Path, encoding: str | None = None) -> Epub:
    try:
        with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
            return _Package(_Container(archive, path, encoding)).read()
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged or is not an EPUB: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error


class _Container:
    def __init__(self, archive: zipfile.ZipFile, path: Path, encoding: str | None) -> None:
        self.path = path
        self._archive = archive
        self._encoding = encoding
        self._bytes_left = MOST_UNPACKED_BYTES
        parts = {info.filename.replace("\\", "/"): info for info in archive.infolist()}
        # A book may have been zipped with the folder around it.
        roots = (name[: -len(_CONTAINER)] for name in parts if _key(f"/{name}").endswith(_key(f"/{_CONTAINER}")))
        root = min(roots, key=len, default="")
        self.parts = {name.removeprefix(root): info for name, info in parts.items() if name.startswith(root)}
        self._names = {_key(name): name for name in self.parts}
        self._locked: set[str] = set()
        if self.find(_ENCRYPTION) in self.parts:
            # Obfuscated fonts are listed here too, and do no harm: only the parts that are read must be open.
            references = self.xml(_ENCRYPTION).iterfind(".//{*}CipherReference")
            self._locked = {self.target("", reference.get("URI", ""))[0] for reference in references}

    def find(self, name: str) -> str:
        """A part's name as the archive spells it."""
        return name if name in self.parts else self._names.get(_key(name), name)

    def target(self, base: str, address: str) -> tuple[str, str]:
        """The part and anchor that an address in the part `base` points to."""
        name, _, anchor = address.partition("#")
        name = unquote(name).replace("\\", "/")
        part = posixpath.normpath(posixpath.join(posixpath.dirname(base), name)) if name else base
        return self.find(part.lstrip("/")), unquote(anchor)

    def data(self, name: str) -> bytes:
        info = self.parts.get(self.find(name))
        if not info:
            raise self.damage(name, "is missing")
        if name in self._locked or info.flag_bits & 1:
            raise InputError(f"{self.path} is locked with DRM ({name} is encrypted): use a copy without DRM")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self.damage(name, "is packed in a way that EPUB does not allow")
        self._bytes_left -= info.file_size
        if self._bytes_left < 0:
            limit = f"{MOST_UNPACKED_BYTES // 1_000_000} MB"
            raise InputError(f"{self.path} is too large: at {name}, its text unpacks to more than {limit}")
        try:
            with self._archive.open(info) as file:
                return file.read(info.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
            raise self.damage(name, "cannot be unpacked") from error

    def text(self, name: str) -> str:
        data = self.data(name)
        try:  # in XML only the declaration counts, and a `meta` that is left from a web page is often wrong
            return decode(
                data, name, self._encoding or (None if re.match(rb"\s*<\?xml[^>]*encoding", data) else "utf-8")
            )
        except InputError as error:
            raise _Damage(f"{self.path} is damaged or locked with DRM: {error}") from error

    def xml(self, name: str) -> Element:
        text = self.text(name)
        if "<!ENTITY" in text:
            raise self.damage(name, "declares entities, which are not accepted")
        try:
            return ElementTree.fromstring(re.sub(r"&(\w+;)", _numbered_reference, text.lstrip()))
        except ElementTree.ParseError as error:
            raise self.damage(name, f"is not XML ({error})") from error

    def damage(self, name: str, problem: str) -> InputError:
        return _Damage(f"{self.path} is damaged: {''.join(filter(str.isprintable, name[:200]))} {problem}")


class _Package:
    def __init__(self, container: _Container) -> None:
        root = container.xml(_CONTAINER).find(".//{*}rootfile[@full-path]")
        if root is None:
            raise container.damage(_CONTAINER, "names no package")
        self._container = container
        self._name = container.target("", root.attrib["full-path"])[0]
        self._root = container.xml(self._name)
        self._items = {item.get("id"): item for item in self._root.iterfind("{*}manifest/{*}item")}
        self._navigation = [item for item in self._items.values() if "nav" in item.get("properties", "").split()]
        self._guide = {
            (reference.get("type"), self._part(reference)) for reference in self._root.iterfind("{*}guide/{*}reference")
        }
        self._landmarks: dict[str, dict[str, str]] = {}
        """The types, by page and anchor."""
        for reference in self._root.iterfind("{*}guide/{*}reference"):
            self._note_landmark(self._name, reference.get("href", ""), reference.get("type", ""))
        languages = self._metadata("language")
        self._language = languages[0] if languages else None
        self._sheets: dict[str, str] = {}
        self._position = 0
        self._book = Epub(next(iter(self._metadata("title")), ""), self._metadata("creator"), [], [], [], [])

    def read(self) -> Epub:
        listed = self._contents()
        seen = {self._part(item) for item in self._navigation}
        spine = self._root.findall("{*}spine/{*}itemref")
        for place, reference in enumerate(spine, 1):
            forms, is_linear = self._forms(reference.get("idref")), reference.get("linear") != "no"
            if not forms and is_linear and not self._is_cover(reference.get("idref", "")):
                raise self._container.damage(
                    self._name, f"lists a page {reference.get('idref', '')[:200]!r} that it lacks"
                )
            names = [self._part(item) for item in forms]
            seen.update(names)
            links = {anchor: link for name in names for anchor, link in listed.pop(name, {}).items()}
            texts = [name for name, item in zip(names, forms, strict=True) if _is_text(item)]
            is_needed = is_linear and not any(map(self._is_cover, names))
            if texts and (is_needed or ((is_linear or links) and texts[0] in self._container.parts)):
                self._read_page(texts, links, is_late=2 * place > len(spine) > 1)
            elif texts:  # answers, pop-up notes or a cover
                self._report_page(texts[0])
            elif names and not self._is_cover(names[0]):
                self._skip(names[0], "", names[0], "a page that is not text")
        others = [self._part(item) for item in self._items.values() if "html" in item.get("media-type", "")]
        for name in dict.fromkeys([*listed, *others]):
            if name not in seen and ":" not in name:
                self._report_page(name)
        return self._book._replace(cover=self._cover())

    def _cover(self) -> Cover | None:
        """As EPUB 3 marks it, or as EPUB 2 does, or else the picture that is named as one."""
        items = self._items.values()
        marked = [item for item in items if "cover-image" in item.get("properties", "").split()]
        ids = (meta.get("content") for meta in self._root.iterfind("{*}metadata//{*}meta[@name='cover']"))
        named = (item for item in items if self._is_cover(self._part(item)) and "back" not in self._part(item).lower())
        for item in [*marked, *(self._items[each] for each in ids if each in self._items), *named]:
            info = self._container.parts.get(self._part(item))
            if info and not _is_text(item) and info.file_size <= MOST_COVER_BYTES:
                try:
                    data = self._container.data(self._part(item))
                except InputError:  # a book can be read without it
                    return None
                if media_type := _PICTURES.get(data[:3]):
                    return Cover(data, media_type)
        return None

    def _note_landmark(self, base: str, address: str, types: str) -> None:
        page, anchor = self._container.target(base, address)
        anchors = self._landmarks.setdefault(page, {})
        anchors[anchor] = f"{anchors.get(anchor, '')} {types}"[:200]

    def _metadata(self, field: str) -> list[str]:
        values = ((each.text or "").strip() for each in self._root.iterfind(f"{{*}}metadata//{{*}}{field}"))
        return list(filter(None, values))

    def _part(self, item: Element) -> str:
        return self._container.target(self._name, item.get("href", ""))[0]

    def _is_cover(self, name: str) -> bool:
        return ("cover", name) in self._guide or bool(
            re.search(r"(?i)(?<![a-z])(?:front|back)?cover(?:page|image)?(?![a-z])", name)
        )

    def _forms(self, identifier: str | None) -> list[Element]:
        """An item, and its fallbacks."""
        forms: list[Element] = []
        while identifier and identifier in self._items and len(forms) < _MOST_FALLBACKS:
            forms.append(self._items[identifier])
            identifier = forms[-1].get("fallback")
        return forms

    def _parse(self, name: str, anchors: set[str]) -> tuple[str, list[Cue], list[Matter]]:
        def sheet(address: str) -> str:
            part = self._container.target(name, address)[0]
            if part not in self._sheets:
                try:
                    self._sheets[part] = self._container.text(part)
                except _Damage:  # a book can be read without its looks
                    self._sheets[part] = ""
            return self._sheets[part]

        source = self._container.text(name)
        if "<html" in source and "</html" not in source:
            raise self._container.damage(name, "is cut short")
        page = html_markup.Page(anchors, Styles(sheet), self._language, has_contents=("toc", name) in self._guide)
        return source, list(html_markup.script(Cursor(source, self._position), page)), page.matter

    def _read_page(self, forms: list[str], links: dict[str, Link], *, is_late: bool) -> None:
        """Read the first of a page's forms that has words, and note where its links point."""
        for name in forms:
            landmarks = self._landmarks.get(name, {})
            source, cues, matter = self._parse(name, (links.keys() | landmarks) - {""})
            if _words(cues):
                break
        script = self._book.script
        script.append(Pause(Gap.PARAGRAPH))
        page_start = len(script)
        places: dict[str, int] = {}
        for cue in cues:
            if isinstance(cue, Mark):
                places.setdefault(cue.name, len(script))
            else:
                script.append(cue)
        entries = [
            link._replace(cue=places.get(anchor, page_start), is_first_on_page=not index)
            for index, (anchor, link) in enumerate(links.items())
            if anchor in places or not index
        ]
        self._book.contents.extend(entries)
        for anchor, types in list(landmarks.items())[:20]:
            kind, start = matter_named(types), places.get(anchor) if anchor else page_start
            # Some tools point every landmark at the first chapter, or call a book's first file its index.
            is_text = not {"text", "bodymatter"}.isdisjoint(types.split()) or (kind == INDEX and not is_late)
            if kind and start is not None and not is_text:
                matter += _matter_at(script, start, entries, kind)
        self._book.matter.extend(matter)
        self._add_source(name, source)

    def _report_page(self, name: str) -> None:
        try:
            source, cues, _ = self._parse(name, set())
        except _Damage:
            if not self._is_cover(name):
                self._skip(name, "", name, "a missing or damaged page")
            return
        if words := _words(cues):
            self._skip(name, source, words, "a page outside the reading order")

    def _skip(self, name: str, source: str, written: str, reason: str) -> None:
        start = self._position
        self._add_source(name, source or "\n")  # so that it has a place
        self._book.script.append(Skipped(written, (start, self._position), reason))

    def _add_source(self, name: str, source: str) -> None:
        self._book.pages.append((name, source))
        self._position += len(source)

    def _contents(self) -> dict[str, dict[str, Link]]:
        """The entries by page and anchor, from the navigation document or else the older NCX."""
        older = [item for item in self._items.values() if item.get("media-type") == "application/x-dtbncx+xml"]
        listed: dict[str, dict[str, Link]] = {}
        for name in map(self._part, self._navigation + older):
            try:
                root = self._container.xml(name)
            except _Damage as error:
                warnings.warn(f"{error}, so its chapters are found another way", ParrotletWarning, stacklevel=1)
                continue
            for nav in root.iterfind(".//{*}nav"):
                for mark in nav.iterfind(".//{*}a") if "landmarks" in nav.get(_EPUB_TYPE, "").split() else ():
                    self._note_landmark(name, mark.get("href", ""), mark.get(_EPUB_TYPE, ""))
            lists = [nav for nav in root.iterfind(".//{*}nav") if "toc" in nav.get(_EPUB_TYPE, "").split()]
            for top in lists or root.findall("{*}navMap"):
                for address, link in _links(top, 0):
                    page, anchor = self._container.target(name, address)
                    listed.setdefault(page, {}).setdefault(anchor, link)
            if listed:
                break
        return listed


def _matter_at(script: list[Cue], start: int, entries: list[Link], kind: str) -> list[Matter]:
    """A landmark tells only where something starts. It ends with its page, or at the next entry or heading."""
    first = next((at for at in range(start, len(script)) if _words(script[at : at + 1])), len(script))
    if any(start <= entry.cue <= first and named_level(entry.title.strip()) for entry in entries):
        return []
    cues = script[first : min((entry.cue for entry in entries if entry.cue > first), default=len(script))]
    passages = [cue for cue in cues if isinstance(cue, Passage)]
    if passages and kind != INDEX:
        later = (cue.start for cue in cues if isinstance(cue, Heading) and cue.start > passages[0].start)
        end = next(later, passages[-1].end)
        passages = [passage for passage in passages if passage.start < end]
        if sum(len(passage.text) for passage in passages) > _LONGEST_LANDMARK:
            return []
    return [Matter(passages[0].start, passages[-1].end, kind)] if passages else []


def _is_text(item: Element) -> bool:
    kind = item.get("media-type", "")
    return "xml" in kind or not kind.startswith(("image/", "audio/", "video/", "application/pdf"))


def _words(cues: list[Cue]) -> str:
    """Empty if a page has none."""
    text = "".join(cue.text if isinstance(cue, Passage) else " " for cue in cues)
    return text.strip() if any(map(str.isalnum, text)) else ""


def _key(name: str) -> str:
    """Books made on Windows or macOS disagree with themselves about letter case, accents and escapes in names."""
    return unicodedata.normalize("NFC", unquote(name)).lower()


def _links(parent: Element, level: int) -> Iterator[tuple[str, Link]]:
    """The address of each entry under an element of either kind of contents."""
    for child in parent if level < DEEPEST_CONTENTS else ():
        kind = child.tag.rpartition("}")[2]
        if kind == "a":
            yield child.get("href", ""), Link(level, "".join(child.itertext()))
        elif kind == "content":
            yield child.get("src", ""), Link(level, parent.findtext("{*}navLabel/{*}text", ""))
        else:
            yield from _links(child, level + 1)


def _numbered_reference(reference: re.Match[str]) -> str:
    """XHTML may use HTML's names for characters, which XML alone does not know."""
    return "".join(f"&#{ord(character)};" for character in html.entities.html5.get(reference[1], "")) or reference[0]
