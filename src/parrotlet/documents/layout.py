"""From lines placed on pages to paragraphs in reading order. Distances are in ems: multiples of the type's size."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby, pairwise
from statistics import median

from parrotlet.documents.headings import named_level

BULLET = re.compile(r"^(?:[•◦▪‣●○■\ue000-\uf8ff]\s*|[*–-]\s+(?=\D))")
CAPTION = re.compile(r"(?:Figure|Fig\.|Table|FIGURE|TABLE) [\dIVX]+(?:\.\d+)?[:.]? [A-Z]")

_ITEM = re.compile(r"(?:\d{1,2}[.)]|\[\d+\]|\([a-z]\))\s")
_STOPPED = re.compile(r"""[.!?:。！？：…][)"'”’」]*$""")
_PAGE_NUMBER = re.compile(r"[\W_]*(?:(?i:page|p\.)\s*|第\s*)?(?:\d{1,5}|[ivx]{1,6})(?:\s*(?:of|/)\s*\d+)?\s*页?[\W_]*")
_LEADERS = re.compile(r"[.·…](?: ?[.·…]){4} ?(?:\d+|[ivx]+)(?:, \d+){0,20}$")
_LARGER = 1.12  # than the body's type: a heading
_NARROWEST_COLUMN = 9
_LONGEST_HEADING = 200


@dataclass(slots=True, eq=False)
class Line:
    page: int
    parts: list[tuple[str, bool]]
    """Each piece of text, and whether it is raised."""
    left: float = 0.0
    right: float = 0.0
    y: float = 0.0
    """Of the baseline. It grows down the page."""
    size: float = 0.0
    left_out: str = ""
    """The reason, if it is not read."""
    margin: float = 0.0
    """The right edge of its column."""
    is_cell: bool = False
    """Whether it stands beside the line before it, as in a table."""
    bookmarks: list[tuple[int, str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.parts)

    def is_beside(self, other: "Line") -> bool:
        return abs(self.y - other.y) < max(self.size, other.size) / 2


def arranged(pages: list[list[Line]]) -> list[list[Line]]:
    """Each page's lines in reading order, and then those that are left out."""
    pages = [list(_rejoined(page)) for page in pages]
    _leave_out_running_heads(pages)
    for page in pages:
        _leave_out_line_numbers(page)
        for row in _rows(page):
            if _LEADERS.search(" ".join(line.text for line in row)):
                for line in row:
                    line.left_out = "a table of contents or index"
    return [
        [*_in_order([line for line in page if not line.left_out]), *(line for line in page if line.left_out)]
        for page in pages
    ]


def _rejoined(page: list[Line]) -> Iterator[Line]:
    """In a narrow justified column, the gaps between words can be as wide as a table's, but they are all alike."""
    for _, group in groupby(page, key=lambda line: (round(line.y), line.left_out)):
        row = list(group)
        gaps = [right.left - left.right for left, right in pairwise(row)]
        is_words = len(row) > 2 and all(re.fullmatch(r"[^\s\d]+", line.text) for line in row)
        if is_words and 0 < min(gaps) < 6 * row[0].size and max(gaps) - min(gaps) < row[0].size / 4:
            row = [replace(row[0], parts=[(" ".join(line.text for line in row), False)], right=row[-1].right)]
        yield from row


def _body_size(pages: list[list[Line]]) -> float:
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[round(line.size, 1)] += 0 if line.left_out else len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0.0)


def _rows(lines: Sequence[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in sorted((line for line in lines if not line.left_out), key=lambda line: line.y):
        if rows and line.is_beside(rows[-1][0]):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) for row in rows]


def _leave_out_running_heads(pages: list[list[Line]]) -> None:
    """A running head stands apart at a page's edge. It comes again at that height, or counts the pages."""
    largest = _body_size(pages) * 1.3
    found: dict[tuple[int, str, int], list[list[Line]]] = defaultdict(list)
    heads = []
    for number, page in enumerate(pages):
        rows = _rows(page)
        for row in [*_at_edge(rows), *_at_edge(rows[::-1])]:
            text, height = " ".join(line.text for line in row), round(row[0].y / 4)
            if row[0].parts[0][1] or len(text) > _LONGEST_HEADING:  # a footnote
                continue
            if _PAGE_NUMBER.fullmatch(text) and row[0].size <= largest:
                heads.append(row)
            found[height, text, 0].append(row)
            for count in re.finditer(r"(?<!\d)\d{1,5}(?!\d)", text):
                before, after, offset = text[: count.start()], text[count.end() :], int(count[0]) - number
                if not named_level(before + count[0]) or len(before.split()) > 1:  # one chapter to a page
                    found[height, f"{before}#{after}", offset].append(row)
                    if not before + after[:1].strip() or not after + before[-1:].strip():
                        found[height, "", offset].append(row)
    for (_, text, _), alike in found.items():
        is_large = alike[0][0].size > largest
        if is_large and text == "#":  # chapters' numbers
            continue
        if len({row[0].page for row in alike}) >= (2 if text and not is_large else max(3, min(10, len(pages) / 3))):
            heads += [row for row in alike if text or row[0].size <= largest]
    for row in heads:
        for line in row:
            line.left_out = "running heads and page numbers"


def _leave_out_line_numbers(page: list[Line]) -> None:
    """They count down the margin of a transcript or a draft."""
    lines = [line for line in page if not line.left_out]
    edge = min((line.left for line in lines if not line.text.isdecimal()), default=0.0)
    numbers = sorted((line for line in lines if line.right < edge and len(line.text) < 6), key=lambda line: line.y)
    numbers = [line for line in numbers if line.text.isdecimal()]
    if len(numbers) >= 15 and all(int(b.text) == int(a.text) + 1 and int(a.text) < 1000 for a, b in pairwise(numbers)):
        for line in numbers:
            line.left_out = "line numbers"


def _at_edge(rows: list[list[Line]]) -> list[list[Line]]:
    """The first rows, up to three, if a gap parts them from the rest."""
    if len(rows) == 1:
        return rows if _PAGE_NUMBER.fullmatch(rows[0][0].text) else []
    gaps = [abs(one[0].y - other[0].y) for one, other in pairwise(rows)]
    usual = min(median(gaps), 2 * rows[0][0].size) if len(gaps) > 4 else 0
    wide = [at for at, gap in enumerate(gaps[:3]) if gap > max(1.6 * rows[at][0].size, 1.2 * usual)]
    return rows[: wide[0] + 1] if wide else []


def _in_order(lines: list[Line], depth: int = 0) -> Iterator[Line]:
    """Cut at a gutter, and across at the lines that span it, as in an XY cut."""
    edges = Counter(round(line.left) - 1 for line in lines if line.right - line.left > _NARROWEST_COLUMN * line.size)
    best, most, breaks = None, 0, _breaks(lines)
    for x, _ in edges.most_common(6) if depth < 4 else ():
        bands = _bands(lines, x, breaks)
        if (count := sum(len(left) + len(right) for left, right in bands if right)) > most:
            best, most = bands, count
    if best:
        for band in best:
            for part in band:
                yield from _in_order(part, depth + 1)
        return
    # What is drawn in one go down the page belongs together, as the lines of a table's cell do.
    blocks: list[list[Line]] = []
    for line in lines:
        last = blocks[-1][-1] if blocks else None
        if last and (line.left > last.left if line.is_beside(last) else 0 < line.y - last.y < 4 * line.size):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    by_first = {block[0]: block for block in blocks}
    margin = sorted(line.right for line in lines)[len(lines) * 9 // 10] if lines else 0.0
    for row in _rows(list(by_first)):
        for first in row:
            for line in by_first[first]:
                line.margin = margin
                yield line


def _breaks(lines: list[Line]) -> list[float]:
    """The heights of gaps across the page, where all that is above was drawn before all that is below."""
    down = sorted(enumerate(lines), key=lambda each: each[1].y)
    latest = accumulate((drawn for drawn, _ in down), max)
    return [
        (above.y + below.y) / 2
        for at, (((_, above), (_, below)), drawn) in enumerate(zip(pairwise(down), latest, strict=False))
        if drawn == at and below.y - above.y > 2.7 * min(above.size, below.size)
    ]


def _bands(lines: list[Line], x: float, breaks: list[float]) -> list[tuple[list[Line], list[Line]]]:
    """From the top down, the left and right column at `x`. A stretch with no columns is all on the left."""
    across = sorted([*breaks, *(line.y for line in lines if line.left < x < line.right)])
    sides: dict[int, tuple[list[Line], list[Line]]] = defaultdict(lambda: ([], []))
    for line in lines:
        at = bisect(across, line.y + line.size / 2)
        is_across = at > 0 and across[at - 1] > line.y - line.size / 2
        sides[2 * at - is_across][line.left >= x and not is_across].append(line)
    drawn = {line: index for index, line in enumerate(lines)}
    bands: list[tuple[list[Line], list[Line]]] = [([], [])]
    for _, (left, right) in sorted(sides.items()):
        if _are_columns(left, right):
            bands += [(left, right), ([], [])]
        else:
            bands[-1][0].extend(left + right)
    return [(sorted(left, key=drawn.__getitem__), right) for left, right in bands]


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    """Prose fills its lines, and runs on from one to the next. The cells of a table do not."""
    if len(left) < 2 or not right or min(line.y for line in right) > max(line.y for line in left):
        return False
    for side in (left, right):
        wide = [line for line in side if line.right - line.left > _NARROWEST_COLUMN * line.size]
        if 2 * sum(len(line.text) for line in wide) <= sum(len(line.text) for line in side):
            return False
    return any(not line.text[:1].isupper() for line in left[1:] + right) or len(left) > 8


def paragraphs(pages: list[list[Line]]) -> Iterator[tuple[list[Line], int | None]]:
    """Each with its level, if it is a heading. A footnote or caption waits for the end of one that it interrupts."""
    body = _body_size(pages)
    lines = [line for page in pages for line in page]
    steps = [(b.y - a.y) / b.size for a, b in pairwise(lines) if b.size and a.size == b.size and b.y > a.y + b.size / 2]
    leading = sorted(steps)[len(steps) // 4] if len(steps) > 4 else 1.3
    found: list[list[Line]] = []
    skipped: list[Line] = []
    prose: list[Line] = []
    last: list[Line] = []
    for line in lines:
        if line.left_out:
            skipped.append(line)
            continue
        is_body = abs(line.size - body) < body / 20
        if is_body and last is not prose and prose and _resumes(prose, line, leading):
            last = prose
        elif not (last and _continues(last, line, leading)):
            found += [skipped] * bool(skipped) + [last := []]
            skipped = []
        if last and line.page == last[-1].page and line.is_beside(last[-1]):
            line.is_cell = line.left - last[-1].right > 2 * line.size
        last.append(line)
        if is_body and not CAPTION.match(last[0].text):
            prose = last
        elif line.bookmarks or (line.size > body * _LARGER and len(line.text) > 3):
            prose = []
    found += [skipped] * bool(skipped)

    def heading_size(paragraph: list[Line]) -> int | None:
        text = " ".join(line.text for line in paragraph[:6])
        if (
            paragraph[0].left_out
            or len(paragraph) > 5
            or len(text) > _LONGEST_HEADING
            or not re.search(r"\w\w|^[\dIVX]$", text)
        ):
            return None
        size = max(line.size for line in paragraph)
        return round(size) if size > body * _LARGER or (len(paragraph) == 1 and named_level(text)) else None

    sizes = list(map(heading_size, found))
    levels = {size: level for level, size in enumerate(sorted(set(filter(None, sizes)), reverse=True), 1)}
    for paragraph, size in zip(found, sizes, strict=True):
        yield paragraph, levels.get(size or 0)


def _is_unfinished(line: Line) -> bool:
    return not _STOPPED.search(next((text for text, is_raised in reversed(line.parts) if not is_raised), ""))


def _resumes(paragraph: list[Line], line: Line, leading: float) -> bool:
    last = paragraph[-1]
    is_new_column = line.page > last.page or line.y < last.y
    return _is_unfinished(last) and (
        line.text[:1].islower() or (is_new_column and _continues(paragraph, line, leading))
    )


def letters_of(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.casefold())


def _continues(paragraph: list[Line], line: Line, leading: float) -> bool:
    last, text = paragraph[-1], line.text
    if line.bookmarks:
        return False
    if line.page == last.page and line.is_beside(last) and line.left > last.left:
        return True
    is_title = any(letters_of(title) == letters_of(last.text) for _, title in last.bookmarks[:9])
    if is_title or abs(line.size - last.size) > line.size / 12 or BULLET.match(text):
        return False
    is_below = line.page == last.page and line.y > last.y
    step, is_unfinished = (line.y - last.y) / line.size, _is_unfinished(last)
    if is_below and last.is_cell:
        return line.left > paragraph[-2].right  # a table's row ends, unless its last cell goes on
    if is_unfinished and (text[:1].islower() or last.text.endswith("-")):
        return not is_below or step < 2.5 * leading
    if (is_below and step > 1.25 * leading) or CAPTION.match(text):
        return False
    if not is_unfinished and (
        _ITEM.match(text) or (is_below and line.left > last.left + line.size * 0.7 and len(paragraph) > 1)
    ):
        return False
    # A line ends early when the next word would have fitted on it.
    word = (line.right - line.left) * min(len(text.partition(" ")[0]), 12) / max(1, len(text))
    return last.margin - last.right < word + (last.margin - last.left) * (0.3 if is_unfinished else 0.1)
