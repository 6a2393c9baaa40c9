import zipfile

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
        for title, script, *_ in book.chapters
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


def two_is(item, spine='<itemref idref="two"/>'):
    """A change to the package that puts other items in place of the last page."""
    old = '<item id="two" href="text/two.xhtml" media-type="application/xhtml+xml"/>'
    return {"OPS/book.opf": lambda package: package.replace(old, item).replace('<itemref idref="two"/>', spine)}


SVG = '<svg xmlns="http://www.w3.org/2000/svg"><desc>No</desc><text>It flies</text><text>away.</text></svg>'
FALLBACK = '<item id="b" href="text/two.xhtml" media-type="application/xhtml+xml"/>'
PREFIXED = """<h:html xmlns:h="http://www.w3.org/1999/xhtml"><h:head><h:title>No</h:title><h:style>p{color:red}</h:style>
</h:head><h:body><h:p>It flies</h:p><h:p>away.</h:p></h:body></h:html>"""


@pytest.mark.parametrize(
    "changes",
    [
        {"OPS/text/two.xhtml": PREFIXED},
        {"OPS/text/two.xhtml": lambda page: page.replace("It flies", "<![CDATA[It flies]]>")},
        {"OPS/text/two.xhtml": '<?xml version="1.0" encoding="cp1252"?><p>It\xa0flies away.</p>'.encode("cp1252")},
        {"OPS/text/two.xhtml": '<meta charset="cp1252"/><p>It\xa0flies away.</p>'},
        {"OPS/a.svg": SVG, "OPS/text/two.xhtml": None}
        | two_is('<item id="two" href="a.svg" media-type="image/svg+xml"/>'),
        {"OPS/a.svg": "<svg/>"}
        | two_is(f'<item id="two" href="a.svg" media-type="image/svg+xml" fallback="b"/>{FALLBACK}'),
        two_is(f'<item id="two" href="a.jpg" media-type="image/jpeg" fallback="b"/>{FALLBACK}'),
        {"OPS/e\u0301.xhtml": "<p>It flies away.</p>"} | two_is('<item id="two" href="%C3%A9.xhtml"/>'),
        {"OPS/text/cover.xhtml": None},
        {
            "OPS/book.css": ".a { display: none }",
            "OPS/text/two.xhtml": '<link rel="stylesheet" media="print" href="../book.css"/>'
            '<link rel="alternate stylesheet" href="../book.css"/><p class="a">It flies away.</p>',
        },
    ],
    ids="prefixes CDATA declared stale-meta SVG wordless-SVG fallback NFD no-cover print-sheet".split(),
)
def test_every_form_of_page_is_read(epub, changes):
    book = open_book(epub(changes))
    assert (contents(book), reported(book)) == (BIRDS, [])


def test_epub_zipped_with_its_folder(epub, tmp_path):
    with zipfile.ZipFile(epub()) as plain, zipfile.ZipFile(tmp_path / "folder.epub", "w") as archive:
        for name in plain.namelist():
            archive.writestr(f"My Book/{name}", plain.read(name))
    assert contents(open_book(tmp_path / "folder.epub")) == BIRDS


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (two_is(FALLBACK, ""), ("It flies away.", "OPS/text/two.xhtml, line 1")),
        (two_is('<item id="two" href="a.jpg" media-type="image/jpeg"/>'), ("OPS/a.jpg", "OPS/a.jpg, line 1")),
        (
            two_is('<item id="two" href="a.html"/>', '<itemref idref="two" linear="no"/>'),
            ("OPS/a.html", "OPS/a.html, line 1"),
        ),
    ],
    ids=["not in the spine", "a picture", "missing"],
)
def test_a_page_that_is_not_read_is_reported(epub, changes, expected):
    assert reported(open_book(epub(changes))) == [expected]


def test_only_the_links_of_a_contents_page_are_left_out(epub):
    guide = '<guide><reference type="toc" href="text/two.xhtml#top"/></guide></package>'
    page = '<div><p>1. <a href="a.xhtml">Wren</a></p><p>A preface, with <a href="a.xhtml">a link</a>.</p></div>'
    book = open_book(epub({"OPS/book.opf": lambda each: each.replace("</package>", guide), "OPS/text/two.xhtml": page}))
    assert contents(book)[-1][1] == "Finch It eats seed A preface with a link"


def test_epub_declares_its_language(epub):
    language = "<dc:language>es</dc:language></metadata>"
    book = open_book(epub({"OPS/book.opf": lambda package: package.replace("</metadata>", language)}))
    assert {cue.manner.declared for cue in book.chapters[0].script if hasattr(cue, "manner")} == {"es"}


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
