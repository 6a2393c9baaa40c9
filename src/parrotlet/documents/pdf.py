"""PDF, through PDFium: the lines of each page, the outline, and the paragraphs that they make."""

from __future__ import annotations

import ctypes
import math
import mmap
import re
import threading
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from parrotlet.documents import layout
from parrotlet.documents.extracted import Extracted
from parrotlet.documents.headings import named_level
from parrotlet.documents.layout import Line
from parrotlet.errors import InputError
from parrotlet.text.words import Gap

MOST_PAGES = 10_000
MOST_CHARACTERS = 30_000_000
MOST_PAGE_CHARACTERS = 200_000
MOST_STREAM_BYTES = 50_000_000
"""Of one unpacked stream that is not a picture."""

_LOCK = threading.Lock()  # PDFium must not be called from two threads at once
_WORD = re.compile(r"[^ \t\r\n\xa0\x02]+\x02?|\x02")  # PDFium writes a hyphen at a line's end as \x02
_MAY_BE_RAISED = re.compile(r"[^\d.,]\d[\d,–-]*[^\d]|[^\d.,][.,]\d+\D")  # "brain12," ends on the line that it starts on
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {2: "-", 0xAD: "-"}
# TeX's bitmap fonts say nothing of their letters, which leaves the codes of its two encodings.
_TEX_CODES = str.maketrans(
    dict(
        zip(
            "\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f\x10\x11\x15\x16",
            "ff fi ffi ffl ff fi fl ffi ffl “ ” – —".split(),
            strict=True,
        )
    )
)
_ACCENTS = dict(zip("´¨ˆ˜¸ˇ˘˚", "\u0301\u0308\u0302\u0303\u0327\u030c\u0306\u030a", strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")
_NO_TITLE = re.compile(r"(?i)untitled.*|unknown|anonymous|\(.*\)|microsoft \w+ - .*|.*\.[a-z]{3,4}")


class _Run(NamedTuple):
    """Characters of one size on one baseline, measured in the direction that they are written in."""

    text: str
    left: float
    right: float
    y: float
    size: float
    angle: int


def read_pdf(path: Path) -> Extracted:
    try:
        _check_streams(path)
        with _LOCK, pypdfium2.PdfDocument(path) as document:
            if len(document) > MOST_PAGES:
                raise InputError(f"{path} is too large: it has more than {MOST_PAGES:,} pages")
            stated = [document.get_metadata_value(field).strip() for field in ("Title", "Author")]
            lines = list(_lines(document, path))
            bookmarks = list(_bookmarks(document))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(f"{path} is locked with a password or DRM: use a copy without one") from error
        raise InputError(f"{path} is damaged or is not a PDF: {error}") from error
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    pages = layout.arranged(lines)
    if all(line.left_out for page in pages for line in page) and any(page and page[-1].size == 0 for page in pages):
        raise InputError(f"{path} is a scan with no text: run it through text recognition (OCR) first")
    extracted = Extracted(*("" if _NO_TITLE.fullmatch(each) else each for each in stated))
    for bookmark in bookmarks:
        if bookmark.page < len(pages) and not layout.CAPTION.match(bookmark.title):
            _place(bookmark, pages[bookmark.page : bookmark.page + 2])
    _write(pages, extracted)
    return extracted


def _check_streams(path: Path) -> None:
    """PDFium would unpack a stream of any size."""
    with path.open("rb") as file:
        if not file.read(1):
            raise InputError(f"{path} is empty")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            end = 0
            while (start := data.find(b"stream", end)) >= 0:
                head = data[max(end, start - 2000) : start].rpartition(b" obj")[2]
                end = data.find(b"endstream", start) % (len(data) + 1) + len(b"endstream")
                if re.search(rb"/Subtype\s*/Image|/EmbeddedFile", head):
                    continue
                unpacked = data[start + len(b"stream") : end].lstrip(b"\r\n")
                try:
                    for _ in range(head.count(b"/Fl")):
                        unpacked = zlib.decompressobj().decompress(unpacked, MOST_STREAM_BYTES)
                        if len(unpacked) == MOST_STREAM_BYTES:
                            limit = f"{MOST_STREAM_BYTES // 1_000_000} MB"
                            raise InputError(f"{path} is too large: a part of it unpacks to more than {limit}")
                except zlib.error:  # encrypted, or packed in another way
                    continue


def _lines(document: Any, path: Path) -> Iterator[list[Line]]:
    """Those of each page, in the order that they were drawn."""
    total = 0
    for number in range(len(document)):
        page = document[number]
        if (
            _has_typed_notes(page)
            and pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY) == pdfium.FLATTEN_SUCCESS
        ):
            page.close()
            page = document[number]
        text = page.get_textpage()
        count = text.count_chars()
        total += count
        if count > MOST_PAGE_CHARACTERS or total > MOST_CHARACTERS:
            limits = f"{MOST_PAGE_CHARACTERS:,} characters on a page, or {MOST_CHARACTERS:,} in all"
            raise InputError(f"{path} is too large: at page {number + 1}, it has more than {limits}")
        lines = _joined(list(_runs(text.raw, count)), number)
        if count < 200 and _is_picture(page, has_text=bool(lines)):
            lines.append(
                Line(number, [(f"page {number + 1}", False)], left_out="a scanned page or picture with no text")
            )
        page.close()
        yield lines


def _has_typed_notes(page: Any) -> bool:
    """Whether a form's answers or a text box lie over the page."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(note)
        pdfium.FPDFPage_CloseAnnot(note)
        if kind in (pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_WIDGET):
            return True
    return False


def _is_picture(page: Any, *, has_text: bool) -> bool:
    """A scan may have a line of real text stamped on it."""
    if not has_text:
        return pdfium.FPDFPage_CountObjects(page) > 0
    bounds = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE], max_depth=3))
    return sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) > math.prod(page.get_size()) / 2


def _runs(page: Any, count: int) -> Iterator[_Run]:
    """Each call to PDFium is slow, so a word is measured at its ends, and letter by letter only if they differ."""
    box, matrix, x, y = pdfium.FS_RECTF(), pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()

    def measured(first: int, last: int) -> Iterator[_Run]:
        pdfium.FPDFText_GetMatrix(page, first, matrix)
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        size = abs(pdfium.FPDFText_GetFontSize(page, first) * (matrix.d * cos - matrix.c * sin)) or 1.0
        pdfium.FPDFText_GetCharOrigin(page, first, x, y)
        left, base = x.value * cos + y.value * sin, x.value * sin - y.value * cos
        pdfium.FPDFText_GetCharOrigin(page, last, x, y)
        is_level = abs(x.value * sin - y.value * cos - base) < size / 8
        if first < last and (not is_level or _MAY_BE_RAISED.search(characters, first, last + 1)):
            for index in range(first, last + 1):
                yield from measured(index, index)
            return
        pdfium.FPDFText_GetLooseCharBox(page, last, box)
        right = max(box.left * cos, box.right * cos) + max(box.top * sin, box.bottom * sin)
        space = " " * (characters[first - 1 : first] in (" ", "\t", "\xa0"))
        yield _Run(space + characters[first : last + 1], left, right, base, size, round(math.degrees(angle) / 10) % 36)

    codes = (pdfium.FPDFText_GetUnicode(page, index) for index in range(count))
    characters = "".join([chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes])
    for word in _WORD.finditer(characters):
        yield from measured(word.start(), word.end() - 1)


def _joined(runs: list[_Run], page: int) -> list[Line]:
    """Lines, which end at a gap as wide as one between columns."""
    angles: Counter[int] = Counter()
    groups: list[list[_Run]] = []
    main = None  # the largest run of the last group
    for run in runs:
        angles[run.angle] += len(run.text)
        size = max(run.size, main.size) if main else 0
        if (
            main
            and run.angle == main.angle
            and abs(run.y - main.y) < 0.6 * size
            and -size < run.left - groups[-1][-1].right < 1.2 * size
        ):
            groups[-1].append(run)
            main = run if run.size > main.size else main
        else:
            groups.append([main := run])
    upright = max(angles, key=angles.__getitem__, default=0)
    lines: dict[tuple[str, int, int], Line] = {}
    for line in (_line(group, page, is_upright=group[0].angle == upright) for group in groups):
        text, x, y = line.text, round(line.left), round(line.y)
        # Bold type and shadows are faked by drawing a text again, a little aside.
        if not any((text, x + dx, y + dy) in lines for dx in (-1, 0, 1) for dy in (-1, 0, 1)):
            lines[text, x, y] = line
    return list(lines.values())


def _line(runs: list[_Run], page: int, *, is_upright: bool) -> Line:
    sizes: Counter[float] = Counter()
    for run in runs:
        sizes[run.size] += len(run.text)
    # A short line may have more characters in its markers than in its words.
    size = max(size for size, count in sizes.items() if 3 * count >= max(sizes.values()))
    y = next(run.y for run in runs if run.size == size)
    parts: list[tuple[str, bool]] = []
    right = runs[0].left
    for run in runs:
        text = run.text if run.left - right < size / 5 else " " + run.text.lstrip(" ")
        is_raised, right = run.y < y - size / 5 and run.size < 0.9 * size, run.right
        if parts and parts[-1][1] == is_raised:
            parts[-1] = parts[-1][0] + text, is_raised
        else:
            parts.append((text if parts else text.lstrip(" "), is_raised))
    parts = [(_letters(text), is_raised) for text, is_raised in parts]
    return Line(page, parts, runs[0].left, right, y, size, "" if is_upright else "text that is set sideways")


def _letters(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_PLAIN)
    text = re.sub(
        r"[\x0b-\x1f](?=[A-Za-z]{2})|(?<=[A-Za-z.,])[\x0b-\x1f]", lambda code: code[0].translate(_TEX_CODES), text
    )
    text = re.sub(r"[\x00-\x1f]", "\ufffd", text)  # so that it is reported
    return _ACCENTED.sub(lambda at: unicodedata.normalize("NFC", at[2].replace("ı", "i") + _ACCENTS[at[1]]), text)


class _Bookmark(NamedTuple):
    level: int
    title: str
    page: int
    y: float


def _bookmarks(document: Any) -> Iterator[_Bookmark]:
    for entry, _ in zip(document.get_toc(max_depth=6), range(5 * MOST_PAGES), strict=False):
        place = entry.get_dest()
        if place and (page := place.get_index()) is not None:
            mode, view = place.get_view()
            top = view[1:2] if mode == pdfium.PDFDEST_VIEW_XYZ else view[:1] if mode == pdfium.PDFDEST_VIEW_FITH else []
            yield _Bookmark(entry.level, entry.get_title(), page, -top[0] if top and top[0] else -math.inf)


def _place(bookmark: _Bookmark, pages: list[list[Line]]) -> None:
    """Give a bookmark to the line that it means. It points only near it, or just to its page."""
    lines, *later = ([line for line in page if not line.left_out] for page in pages)
    below = [at for at, line in enumerate(lines) if line.y > bookmark.y - 2 * line.size]
    title = layout.letters_of(bookmark.title)
    named = [
        at
        for at in below
        if (text := layout.letters_of(lines[at].text))
        and (text == title or (len(text) > 12 and title.startswith(text)))
    ]
    if named:
        at = max(named, key=lambda at: lines[at].size)
        while at and (above := lines[at - 1]).y < lines[at].y + 1 and len(above.text) < 20 and not above.bookmarks:
            if not (
                named_level(above.text) or re.fullmatch(r"[\dIVXLA-Z.]+", above.text)
            ):  # "Chapter 3", over its title
                break
            at -= 1
        line = lines[at]
    elif below := [at for at in below if lines[at].y >= bookmark.y - 1]:
        line = lines[below[0] if len(below) == len(lines) else min(below, key=lambda at: lines[at].y)]
    elif later and later[0]:
        line = later[0][0]
    else:
        return
    line.bookmarks.append((bookmark.level, bookmark.title))


def _write(pages: list[list[Line]], extracted: Extracted) -> None:
    notes = {(line.page, line.parts[0][0].strip()) for page in pages for line in page if line.parts[0][1]}
    for paragraph, level in layout.paragraphs(pages):
        extracted.pause(Gap.SECTION if level in (1, 2) else Gap.PARAGRAPH)
        start, last = extracted.position, None
        for line in paragraph:
            if last and not line.left_out:
                if line.is_cell:
                    extracted.separate()
                else:
                    extracted.text("\n")
            extracted.turn_to(f"page {line.page + 1:,}")
            extracted.outline += [(len(extracted.script), *bookmark) for bookmark in line.bookmarks]
            if line.left_out:
                extracted.skip(line.text, line.left_out)
                continue
            for index, (text, is_raised) in enumerate(line.parts):
                if is_raised:
                    extracted.raised(text, has_note=(line.page, text.strip()) in notes)
                else:
                    extracted.text(text if index or last else layout.BULLET.sub("", text))
            last = line
        if level:
            extracted.end_heading(level, start)
