"""EPUB 2 and 3: the pages in reading order, divided by the table of contents."""

import contextlib
import copy
import html.entities
import posixpath
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from parrotlet.documents import html as html_markup
from parrotlet.documents.books import Book, Entry, divide, has_body, heading_entries, one_line
from parrotlet.documents.cursor import Cursor
from parrotlet.documents.headings import named_level
from parrotlet.documents.hiding import Styles
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.text.script import Cue, Pause
from parrotlet.text.words import Gap, Mark, Skipped

MOST_UNPACKED_BYTES = 100_000_000
"""For all the parts that are read, together. Images, fonts and audio are never unpacked."""
DEEPEST_CONTENTS = 50

_LONGEST_HEAD = 10_000
_ENCRYPTION = "META-INF/encryption.xml"
_EPUB_TYPE = "{http://www.idpf.org/2007/ops}type"


class _Damage(InputError):
    """A fault in one part."""


def read_epub(path: Path) -> Book:
    try:
        with zipfile.ZipFile(path, metadata_encoding="utf-8") as archive:
            return _read(_Container(archive, path))
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged or is not an EPUB: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error


class _Container:
    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self.path = path
        self._archive = archive
        self._bytes_left = MOST_UNPACKED_BYTES
        # Books made on Windows or macOS often disagree with themselves about letter case.
        self._parts = {info.filename.lower(): info for info in archive.infolist()}
        self._parts |= {info.filename: info for info in archive.infolist()}
        self._locked: set[str] = set()
        if _ENCRYPTION in self._parts:
            # Obfuscated fonts are listed here too, and do no harm: only the parts that are read must be open.
            references = self.xml(_ENCRYPTION).iterfind(".//{*}CipherReference")
            self._locked = {unquote(reference.get("URI", "")) for reference in references}

    def text(self, name: str) -> str:
        info = self._parts.get(name) or self._parts.get(name.lower())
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
                data = file.read(info.file_size + 1)
            return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")  # EPUB allows both
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
            raise self.damage(name, "cannot be unpacked") from error
        except UnicodeDecodeError as error:
            raise self.damage(name, "is not UTF-8 text, or is locked with DRM") from error

    def xml(self, name: str) -> Element:
        text = self.text(name)
        if "<!ENTITY" in text:
            raise self.damage(name, "declares entities, which are not accepted")
        try:
            return ElementTree.fromstring(re.sub(r"&(\w+;)", _numbered_reference, text.lstrip()))
        except ElementTree.ParseError as error:
            raise self.damage(name, f"is not XML ({error})") from error

    def damage(self, name: str, problem: str) -> InputError:
        return _Damage(f"{self.path} is damaged: {one_line(name)} {problem}")


def _read(container: _Container) -> Book:
    root = container.xml("META-INF/container.xml").find(".//{*}rootfile[@full-path]")
    if root is None:
        raise container.damage("META-INF/container.xml", "names no package")
    package_name = unquote(root.attrib["full-path"])
    package = container.xml(package_name)
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    contents = _contents(container, package, package_name)
    listed: dict[str, dict[str, Entry]] = {}
    for page, anchor, entry in contents:
        listed.setdefault(page, {}).setdefault(anchor, entry)
    guide = package.iterfind("{*}guide/{*}reference[@type='toc']")
    contents_pages = {_target(package_name, reference.get("href", "")) for reference in guide}

    sources: list[str] = []
    script: list[Cue] = []
    entries: list[Entry] = []
    sheets: dict[tuple[str, ...], Styles] = {}
    position = 0
    for reference in package.iterfind("{*}spine/{*}itemref"):
        item = items.get(reference.get("idref"))
        if item is None:
            raise container.damage(package_name, f"lists a page {one_line(reference.get('idref', ''))!r} that it lacks")
        page, _ = _target(package_name, item.get("href", ""))
        if item.get("media-type", "").startswith(("image/", "audio/", "video/")):
            continue
        source = container.text(page)
        if "<html" in source and "</html" not in source:
            raise container.damage(page, "is cut short")
        if (page, "") in contents_pages and len(source) < 500 * source.count("<a "):
            continue
        anchors = listed.pop(page, {})
        script.append(Pause(Gap.PARAGRAPH))
        try:
            cues = list(
                html_markup.script(
                    Cursor(source, position), anchors.keys() - {""}, _styles(container, page, source, sheets)
                )
            )
        except InputError as error:
            raise container.damage(page, f"cannot be read: {error}") from error
        if reference.get("linear") == "no" and not anchors:  # answers, pop-up notes or a cover
            cues = [Skipped(page, (position, position + len(source)))] if has_body(cues) else []
        entries += _place(cues, anchors, script)
        sources.append(source)
        position += len(source)

    title = one_line(package.findtext("{*}metadata//{*}title") or container.path.stem)
    authors = (one_line(creator.text or "") for creator in package.iterfind("{*}metadata//{*}creator"))
    chapters = divide(script, entries if len(entries) > 1 else heading_entries(script) or entries, title)
    return Book(container.path.name, title, ", ".join(filter(None, authors)), "".join(sources), chapters)


def _styles(container: _Container, page: str, source: str, known: dict[tuple[str, ...], Styles]) -> Styles:
    """From the sheets that a page links to. Most pages link to the same ones, which are read once."""
    links = re.findall(r"""<link\b[^<>]*?\bhref=["']([^"'<>]+\.css)["']""", source[:_LONGEST_HEAD])
    names = tuple(_target(page, link)[0] for link in links)
    if names not in known:
        known[names] = Styles()
        for name in names:
            with contextlib.suppress(_Damage):  # a book can be read without its looks
                known[names].add(container.text(name))
    return copy.deepcopy(known[names]) if "<style" in source else known[names]


def _place(cues: list[Cue], anchors: dict[str, Entry], script: list[Cue]) -> list[Entry]:
    """Add a page to the script, and say where in it the page's entries fall."""
    page_start = len(script)
    places: dict[str, int] = {}
    for cue in cues:
        if isinstance(cue, Mark):
            places.setdefault(cue.name, len(script))
        else:
            script.append(cue)
    # An author who gave an entry a file of its own meant a chapter, however deep it is in the contents.
    return [
        entry._replace(cue=places.get(anchor, page_start), certain=entry.certain or not index)
        for index, (anchor, entry) in enumerate(anchors.items())
        if anchor in places or not index
    ]


def _contents(container: _Container, package: Element, package_name: str) -> list[tuple[str, str, Entry]]:
    """The page and anchor of each entry, from the navigation document or else the older NCX."""
    items = package.findall("{*}manifest/{*}item")
    navigation = [item for item in items if "nav" in item.get("properties", "").split()]
    for item in navigation + [item for item in items if item.get("media-type") == "application/x-dtbncx+xml"]:
        name, _ = _target(package_name, item.get("href", ""))
        try:
            root = container.xml(name)
        except _Damage as error:
            warnings.warn(f"{error}, so its chapters are found another way", ParrotletWarning, stacklevel=1)
            continue
        lists = [nav for nav in root.iterfind(".//{*}nav") if "toc" in nav.get(_EPUB_TYPE, "").split()]
        found = [
            (*_target(name, address), Entry(0, level, title, certain=named_level(title) is not None))
            for top in lists or root.findall("{*}navMap")
            for level, title, address in _links(top, 0)
        ]
        if found:
            return found
    return []


def _links(parent: Element, level: int) -> Iterator[tuple[int, str, str]]:
    """The level, title and address of each entry under an element of either kind of contents."""
    for child in parent if level < DEEPEST_CONTENTS else ():
        kind = child.tag.rpartition("}")[2]
        if kind == "a":
            yield level, one_line("".join(child.itertext())), child.get("href", "")
        elif kind == "content":
            yield level, one_line(parent.findtext("{*}navLabel/{*}text", "")), child.get("src", "")
        else:
            yield from _links(child, level + 1)


def _target(base: str, address: str) -> tuple[str, str]:
    """The part and anchor that an address in the part `base` points to."""
    name, _, anchor = address.partition("#")
    part = posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(name))) if name else base
    return part.lstrip("/"), unquote(anchor)


def _numbered_reference(reference: re.Match[str]) -> str:
    """XHTML may use HTML's names for characters, which XML alone does not know."""
    return "".join(f"&#{ord(character)};" for character in html.entities.html5.get(reference[1], "")) or reference[0]
