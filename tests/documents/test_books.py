import pytest

from parrotlet.documents import epub as epub_reader
from parrotlet.documents.books import book_of, open_book
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.text.reader import read_script

ENCRYPTION = """<encryption xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<EncryptedData xmlns="http://www.w3.org/2001/04/xmlenc#"><CipherData><CipherReference URI="{}"/></CipherData>
</EncryptedData></encryption>"""


def contents(book):
    return [
        (title, " ".join(word.written for each in read_script(script, None, "en", None) for word in each.words))
        for title, script in book.chapters
    ]


def reported(book):
    skipped = [each for sentence in book.sentences() for each in sentence.skipped]
    return [
        (each.written, book.place(each.span[0])) for each in skipped if "page" in each.reason and each.written != "1"
    ]


@pytest.mark.parametrize(
    ("markup", "source", "title", "chapters"),
    [
        ("plain", "Just words.", "notes", [("notes", "Just words")]),
        (
            "plain",
            "Title: Birds\n\nCHAPTER I. Wren\n\nSings.\n\nTHE NEST\n\nRound.\n\nChapter Two\nEats.",
            "Birds",
            [
                ("Birds", "Title Birds"),
                ("CHAPTER I. Wren", "CHAPTER I Wren Sings THE NEST Round"),
                ("Chapter Two", "Chapter Two Eats"),
            ],
        ),
        ("plain", "WREN\n\nSings.\n\nFINCH\n\nEats.", "notes", [("WREN", "WREN Sings"), ("FINCH", "FINCH Eats")]),
        (
            "markdown",
            "# Birds\n## The *wren*\nSings.\n### Nest\nRound.\n\nFinch\n---\nEats.",
            "Birds",
            [("The wren", "Birds The wren Sings Nest Round"), ("Finch", "Finch Eats")],
        ),
        (
            "markdown",
            "# Part One\n## Chapter 1\nA.\n## Chapter 2\nB.\n# Part Two\n## Chapter 3\nC.",
            "notes",
            [
                ("Chapter 1", "Part One Chapter 1 A"),
                ("Chapter 2", "Chapter 2 B"),
                ("Chapter 3", "Part Two Chapter 3 C"),
            ],
        ),
        (
            "html",
            "<title>Caf&eacute;</title><h2>Wren</h2>Sings.<h2>Finch</h2>Eats.<h2>End</h2>",
            "Café",
            [("Wren", "Wren Sings"), ("Finch", "Finch Eats End")],
        ),
    ],
)
def test_chapters_from_headings(markup, source, title, chapters):
    book = book_of(source, markup, "notes.txt")
    assert (book.title, contents(book)) == (title, chapters)


def test_chinese_chapters():
    book = book_of("第一章 风起\n天黑了。\n第二章节的内容很长。\n第二章 云涌\n天亮了。", "plain", "a.txt")
    assert [chapter.title for chapter in book.chapters] == ["第一章 风起", "第二章 云涌"]


def test_a_very_long_chapter_is_divided_at_its_sections():
    text = "Some words. " * 3000
    book = book_of(f"# A\n## One\n{text}\n## Two\n{text}\n# B\n## Three\nShort.", "markdown", "a.md")
    assert [chapter.title for chapter in book.chapters] == ["One", "Two", "B"]


BIRDS = [("The Wren", "Wren It sings Nest It is round"), ("The Finch", "Finch It eats seed It flies away")]


def test_epub(epub):
    book = open_book(epub())
    assert (book.title, book.author, contents(book)) == ("Two Birds", "A. Writer", BIRDS)
    assert all(book.source[slice(*word.span)] == word.written for each in book.sentences() for word in each.words)


@pytest.mark.parametrize(
    "changes",
    [
        {"META-INF/encryption.xml": ENCRYPTION.format("OPS/font.otf")},
        {"OPS/text/two.xhtml": lambda page: page.encode("utf-16")},
        {"OPS/book.opf": lambda package: "\ufeff\r\n" + package.replace("two.xhtml", "Two.XHTML")},
    ],
    ids=["obfuscated font", "UTF-16", "untidy package"],
)
def test_epub_as_publishers_make_it(epub, changes):
    assert contents(open_book(epub(changes))) == BIRDS


def test_page_outside_the_reading_order_is_reported(epub):
    book = open_book(epub({"OPS/book.opf": lambda package: package.replace('idref="two"', 'idref="two" linear="no"')}))
    assert contents(book)[-1] == ("The Finch", "Finch It eats seed")
    assert reported(book) == [("It flies away.", "OPS/text/two.xhtml, line 1")]


def test_epub_2_has_its_contents_in_an_ncx(epub):
    book = open_book(epub({"OPS/book.opf": lambda package: package.replace('properties="nav"', "")}))
    assert [chapter.title for chapter in book.chapters] == ["Old Wren", "Old Finch"]


def test_epub_with_broken_contents_falls_back_on_headings(epub):
    with pytest.warns(ParrotletWarning, match="nav.xhtml|toc.ncx"):
        book = open_book(epub({"OPS/nav.xhtml": "<html><br></html>", "OPS/toc.ncx": None}))
    assert [chapter.title for chapter in book.chapters] == ["Wren", "Finch"]


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"META-INF/container.xml": None}, "container.xml is missing"),
        ({"OPS/book.opf": lambda package: package[:300]}, "book.opf is not XML"),
        ({"OPS/book.opf": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}, "book.opf declares entities"),
        ({"OPS/text/two.xhtml": None}, "two.xhtml is missing"),
        ({"OPS/text/two.xhtml": b"\x80\x81"}, "two.xhtml is not UTF-8"),
        ({"OPS/text/two.xhtml": lambda page: page[:-25]}, "two.xhtml is cut short"),
        ({"META-INF/encryption.xml": ENCRYPTION.format("OPS/text/page%20one.xhtml")}, "DRM .OPS/text/page one.xhtml"),
    ],
)
def test_bad_epub_is_named_with_its_part(epub, changes, problem):
    with pytest.raises(InputError, match=f"birds.epub .*{problem}"):
        open_book(epub(changes))


def test_epub_damaged_at_any_byte_is_refused_or_read(epub, recwarn):
    path = epub()
    whole = path.read_bytes()
    refused = 0
    for place in range(0, len(whole), 7):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        try:
            assert " ".join(text for _, text in contents(open_book(path))) == " ".join(text for _, text in BIRDS)
        except InputError:
            refused += 1
    assert refused > 100


def test_epub_that_unpacks_to_too_much(epub):
    with pytest.raises(InputError, match=r"two\.xhtml, its text unpacks to more than 100 MB"):
        open_book(epub({"OPS/text/two.xhtml": b" " * epub_reader.MOST_UNPACKED_BYTES}))


def test_missing_epub(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        open_book(tmp_path / "none.epub")


def test_a_linked_style_sheet_hides_text(epub):
    link = '<link rel="stylesheet" href="../book.css"/><link rel="stylesheet" href="lost.css"/><title/>'
    changes = {
        "OPS/book.css": ".answer { display: none }",
        "OPS/text/two.xhtml": lambda page: page.replace("<title/>", link).replace("<p>", '<p class="answer">'),
    }
    assert "flies" in open_book(epub()).text
    assert "flies" not in open_book(epub(changes)).text
