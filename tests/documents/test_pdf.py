import sys
import textwrap
import zlib

import pytest

from parrotlet.documents import pdf as pdf_reader
from parrotlet.documents.books import open_book
from parrotlet.errors import InputError

PICTURE = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
FONT = "<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding<</Differences[1/fi 3/fl]>>>>"
WREN = (
    "The wren is a small brown bird that builds a round nest of moss in a bank or a wall, and sings all through the "
    "winter with a voice that seems far too loud for it."
)
FINCH = (
    "A finch has a short thick bill that is made for cracking seeds, and it gathers with others of its kind on the "
    "bare fields when the harvest has been taken in."
)


def at(x, y, text, size=10):
    """`y` counts from the top."""
    return f"BT /F {size} Tf {x} {792 - y} Td ({text}) Tj ET"


def column(x, y, text, width=44):
    return [at(x, y + 12 * index, line) for index, line in enumerate(textwrap.wrap(text, width))]


@pytest.fixture
def pdf(tmp_path):
    """Writes pages, each a list of things to draw. A bookmark is a title, a page and a height."""

    def write(*pages, bookmarks=(), info="", trailer=""):
        first, count = 5 + 2 * len(pages), len(bookmarks)
        kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
        objects = [
            "<</Type/Catalog/Pages 2 0 R/Outlines 4 0 R>>",
            f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>>>",
            FONT,
            f"<</First {first} 0 R>>" if bookmarks else "<<>>",
        ]
        for page in pages:
            data = zlib.compress("\n".join(page).encode("latin-1")).decode("latin-1")
            objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
            objects.append(f"<</Length {len(data)}/Filter/FlateDecode>>\nstream\n{data}\nendstream")
        for index, (title, page, y) in enumerate(bookmarks, 1):
            following = f"/Next {first + index} 0 R" * (index < count)
            objects.append(f"<</Title({title})/Dest[{5 + 2 * page} 0 R/XYZ 0 {792 - y} 0]{following}>>")
        objects.append(f"<<{info}>>")
        trailer += f"/Info {len(objects)} 0 R"
        text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
        for number, body in enumerate(objects, 1):
            table += f"{len(text):010} 00000 n \n"
            text += f"{number} 0 obj\n{body}\nendobj\n"
        text += f"{table}trailer<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF"
        (tmp_path / "birds.pdf").write_bytes(text.encode("latin-1"))
        return tmp_path / "birds.pdf"

    return write


def sentences(path):
    return [
        " ".join(word.spoken + word.punctuation for word in sentence.words).lower()
        for sentence in open_book(path).sentences()
        if sentence.words
    ]


def skipped(path):
    book = open_book(path)
    return [(each.written, each.reason, book.place(each.span[0])) for s in book.sentences() for each in s.skipped]


@pytest.mark.parametrize("drawn", ["by column", "by row", "backwards"])
def test_two_columns_are_read_in_order_however_they_were_drawn(pdf, drawn):
    left, right = column(72, 130, WREN), column(320, 130, FINCH)
    rows = [line for row in zip(left, right, strict=True) for line in row]
    lines = {"by column": left + right, "by row": rows, "backwards": (left + right)[::-1]}[drawn]
    path = pdf([*lines, at(200, 90, "Two birds of the garden", 20), at(230, 230, "Both are common in the north.")])
    assert sentences(path) == ["two birds of the garden.", WREN.lower(), FINCH.lower(), "both are common in the north."]


def test_columns_start_again_under_a_short_heading(pdf):
    first, second = (
        [*column(72, 100, WREN), *column(320, 100, FINCH)],
        [*column(72, 210, FINCH), *column(320, 210, WREN)],
    )
    path = pdf([*first, at(72, 180, "Again", 16), *second])
    assert sentences(path) == [text.lower() for text in (WREN, FINCH, "Again.", FINCH, WREN)]


def test_words_far_apart_in_a_justified_line_are_no_table(pdf):
    assert sentences(pdf(["20 Tw", at(72, 100, "There had been three."), "0 Tw"])) == ["there had been three."]


@pytest.mark.parametrize(("text", "matter"), [("bills, 12, 14 moss banks, 3 nests, 7, 120", "the index"), (FINCH, "")])
def test_an_index_is_left_out_if_it_lists_pages(pdf, text, matter):
    path = pdf([at(72, 70, "Wrens", 18), *column(72, 99, WREN)], [at(72, 70, "Index", 18), *column(72, 99, text, 14)])
    assert [chapter.matter for chapter in open_book(path).contents] == ["", matter]


def test_a_table_is_read_by_rows(pdf):
    rows = [("Bird", "Food", "Nest"), ("Wren", "spiders", "moss"), ("Finch", "seeds", "grass")]
    path = pdf([at(72 + 150 * x, 100 + 14 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)])
    assert sentences(path) == ["bird, food, nest.", "wren, spiders, moss.", "finch, seeds, grass."]


def test_a_sentence_runs_on_past_running_heads_page_numbers_and_a_footnote(pdf):
    lines = textwrap.wrap(f"{WREN} {FINCH}", 30)
    pages = [
        [
            at(72, 40, "Garden Birds"),
            *(at(72, 100 + 12 * index, line) for index, line in enumerate(lines[4 * page : 4 * page + 4])),
            at(300, 760, f"Page {page + 7} of 90"),
        ]
        for page in range(3)
    ]
    pages[0].append(at(72, 700, "Some use hair.", 8))
    path = pdf(*pages)
    assert sentences(path) == [WREN.lower(), FINCH.lower(), "some use hair."]
    assert ("Page 8 of 90", "running heads and page numbers", "page 2") in skipped(path)


def test_hyphens_ligatures_and_raised_text(pdf):
    lines = [
        "The \x01rst \x03ock is an exam-",
        "ple of a well-",
        "known habit) Tj /F 6 Tf 4 Ts (12) Tj 0 Ts /F 10 Tf (.",
    ]
    path = pdf([at(72, 100 + 12 * index, line) for index, line in enumerate(lines)])
    assert [text.replace("-", " ") for text in sentences(path)] == [
        "the first flock is an example of a well known habit."
    ]
    assert skipped(path) == [("12", "raised notes", "page 1")]
    book = open_book(path)
    assert all(book.source[slice(*word.span)] == word.written for s in book.sentences() for word in s.words)


@pytest.mark.parametrize("size", [10, 18])
def test_a_heading_on_each_page_is_a_chapter_and_no_running_head(pdf, size):
    texts = enumerate([WREN, FINCH, "It ends here, and no bird is left to tell of."], 1)
    path = pdf(*([at(72, 70, f"Chapter {n}", size), *column(72, 110, text), at(300, 760, n)] for n, text in texts))
    assert [chapter.title for chapter in open_book(path).chapters] == ["Chapter 1", "Chapter 2", "Chapter 3"]


def test_the_outline_gives_chapters_and_the_file_its_title(pdf):
    page = [at(72, 70, "Wrens"), *column(72, 82, WREN), at(72, 130, "Finches"), *column(72, 142, FINCH)]
    bookmarks = [("Of wrens", 0, 60), ("Finches", 0, 0)]
    book = open_book(pdf(page, bookmarks=bookmarks, info="/Title(Two Birds)/Author(A. Writer)"))
    assert (book.title, book.author) == ("Two Birds", "A. Writer")
    assert [(chapter.title, chapter.length()[0]) for chapter in book.chapters] == [
        ("Of wrens", len(WREN.split()) + 1),
        ("Finches", len(FINCH.split()) + 1),
    ]


def test_what_is_not_prose_is_reported(pdf):
    numbers = [at(30, 100 + 12 * index, index + 1) for index in range(20)]
    stamp = "BT /F 10 Tf 0 1 -1 0 590 300 Tm (Draft copy) Tj ET"
    path = pdf([*numbers, stamp, *column(72, 100, WREN), at(72, 200, "Wrens . . . . . . . . 12")], [PICTURE], [])
    assert sentences(path) == [WREN.lower()]
    assert {each[1:] for each in skipped(path)} == {
        ("line numbers", "page 1"),
        ("text that is set sideways", "page 1"),
        ("a table of contents or index", "page 1"),
        ("a scanned page or picture with no text", "page 2"),
    }


def test_text_drawn_twice_is_read_once(pdf):
    assert sentences(pdf([*column(72, 100, WREN), *column(72.4, 100, WREN)])) == [WREN.lower()]


def test_a_scan_or_a_locked_or_damaged_file_is_named(pdf):
    with pytest.raises(InputError, match="is a scan with no text"):
        open_book(pdf([PICTURE, at(300, 760, 1)], [PICTURE]))
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"
    with pytest.raises(InputError, match="locked with a password"):
        open_book(path := pdf(column(72, 100, WREN), trailer=lock))
    for content, problem in [(b"Hello.", "not a PDF"), (b"%PDF-1.4 stream", "damaged"), (b"", "empty")]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=problem):
            open_book(path)


@pytest.mark.parametrize("limit", ["MOST_PAGES", "MOST_CHARACTERS", "MOST_PAGE_CHARACTERS", "MOST_STREAM_BYTES"])
def test_limits(pdf, monkeypatch, limit):
    monkeypatch.setattr(pdf_reader, limit, 1)
    with pytest.raises(InputError, match="too large"):
        open_book(pdf(column(72, 100, WREN), column(72, 100, FINCH)))


@pytest.mark.parametrize(
    ("name", "reader", "library"), [("a.pdf", "pdf", "pypdfium2"), ("a.docx", "word", "docx.oxml")]
)
def test_a_missing_extra_is_named(monkeypatch, name, reader, library):
    monkeypatch.delitem(sys.modules, f"parrotlet.documents.{reader}", raising=False)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=r"\[documents\] extra"):
        open_book(name)
