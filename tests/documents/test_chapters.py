import json

import pytest

from parrotlet.cli import main
from parrotlet.documents.books import book_of, open_book
from parrotlet.documents.subtitles import read_subtitles
from parrotlet.errors import InputError

FIVE = "".join(f"# Bird {letter}\nIt sings.\n" for letter in "ABCDE")
GUTENBERG = (
    "The Project Gutenberg eBook of Birds\nFree for all to use.\n\nTitle: Birds\n\n"
    "*** START OF THE PROJECT GUTENBERG EBOOK\nBIRDS ***\n\n"
    "Chapter 1\n\nIt sings.\n\nChapter 2\n\nIt eats.\n\nTHE END\n\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK BIRDS ***\n\nGive what you can.\n\nSECTION ONE\n\nTerms of use.\n"
)
ONE, TWO = "OPS/text/page one.xhtml", "OPS/text/two.xhtml"


def said(book):
    return " ".join(word.written for sentence in book.sentences() for word in sentence.words)


def reasons(book):
    return [each.reason for sentence in book.sentences() for each in sentence.skipped if "chapter" in each.reason]


def read(capsys, *arguments):
    main(["read", *map(str, arguments)])
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("chapters", "numbers"),
    [
        ("2-3,5", [2, 3, 5]),
        (" 5, 1 – 2,2,", [1, 2, 5]),
        ("4-", [4, 5]),
        ("ALL", [1, 2, 3, 4, 5]),
        (range(2, 4), [2, 3]),
    ],
)
def test_picking(chapters, numbers):
    assert [chapter.number for chapter in book_of(FIVE, "markdown", "a").pick(chapters).chapters] == numbers


@pytest.mark.parametrize("chapters", ["0", "6", "2-99999999", "3-2", "one", "", "1,,2", "-2", []])
def test_a_bad_pick_is_refused(chapters):
    with pytest.raises(InputError, match="cannot pick chapters"):
        book_of(FIVE, "markdown", "a").pick(chapters)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "  \n"])
def test_gutenbergs_notices_are_left_out_and_named(line_end):
    book = book_of(GUTENBERG.replace("\n", line_end), "plain", "a")
    assert said(book) == "Chapter 1 It sings Chapter 2 It eats THE END"
    assert reasons(book) == ["chapter 1, Project Gutenberg's header", "chapter 4, Project Gutenberg's licence"]
    assert said(book.pick("1")).startswith("The Project")
    assert said(book.pick("all")).endswith("Terms of use")
    assert not reasons(book.pick("all"))


def test_words_that_share_an_element_with_gutenbergs_line_are_read():
    page = "<p>Wren.</p><p>It sings.\n*** END OF THE PROJECT GUTENBERG EBOOK X ***</p><p>Terms of use.</p>"
    assert said(book_of(page, "html", "a")).startswith("Wren It sings")


def test_a_mention_of_gutenbergs_line_leaves_nothing_out():
    assert not reasons(book_of("Cut at *** START OF THE PROJECT GUTENBERG EBOOK X *** and\nread on.", "plain", "a"))


def guide(*types):
    references = "".join(f'<reference type="{each}" href="text/two.xhtml"/>' for each in types)
    return {"OPS/book.opf": lambda old: old.replace("</package>", f"<guide>{references}</guide></package>")}


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({TWO: lambda old: old.replace("<body>", '<body epub:type="backmatter imprint">')}, "the imprint"),
        ({TWO: lambda old: old.replace("<p>", '<p role="doc-colophon">')}, "the colophon"),
        ({"OPS/nav.xhtml": lambda old: old.replace('href="text/two', 'epub:type="index" href="text/two')}, "the index"),
        (guide("copyright-page"), "the copyright page"),
        (guide("title-page", "text"), None),
        (guide("title-page") | {TWO: lambda old: old.replace("It flies", "A long tale. " * 500)}, None),
        ({TWO: lambda old: old.replace("<body>", '<body epub:type="backmatter afterword">')}, None),
    ],
)
def test_what_an_epub_marks_is_left_out_and_named(epub, changes, kind):
    book = open_book(epub(changes))
    assert said(book).endswith("It eats seed" if kind else "away")
    assert reasons(book) == [f"chapter 3, {kind}"] * bool(kind)
    assert said(open_book(epub(changes), chapters="all")).endswith("away")


def test_the_text_goes_on_after_matter_inside_a_chapter(epub):
    book = open_book(epub({ONE: lambda old: old.replace("<h2", '<p epub:type="imprint">By us.</p><h2')}))
    assert said(book) == said(open_book(epub()))
    assert [chapter.title for chapter in book.contents] == ["The Wren", "The imprint", "The Wren", "The Finch"]


@pytest.mark.parametrize(
    ("properties", "meta"), [('properties="cover-image"', ""), ("", '<meta name="cover" content="p"/>')]
)
def test_an_epubs_cover(epub, properties, meta):
    item = f'<item id="p" href="p.jpg" media-type="image/jpeg" {properties}/>'
    package = {"OPS/book.opf": lambda old: old.replace("</metadata>\n<manifest>", f"{meta}</metadata><manifest>{item}")}
    assert open_book(epub(package | {"OPS/p.jpg": b"\x89PNG."})).cover == (b"\x89PNG.", "image/png")
    assert open_book(epub(package)).cover is None


def test_the_command_lists_and_picks(tmp_path, capsys):
    (path := tmp_path / "birds.txt").write_text(GUTENBERG)
    assert read(capsys, "-f", path, "--chapters").splitlines()[:2] == [
        "1\tBirds\t20 words\t1 min\tleft out: Project Gutenberg's header",
        "2\tChapter 1\t4 words\t1 min",
    ]
    assert "Gutenberg" not in read(capsys, "-f", path)
    assert [line.split()[0] for line in read(capsys, "-f", path, "--chapters", "2").splitlines() if line] == [
        *("Chapter", "1", "It", "sings")
    ]


@pytest.mark.parametrize("language", ["en", "en-GB"])
def test_guessed_words_are_a_lexicon_that_changes_no_reading(tmp_path, capsys, language):
    text = ["Vrelkin met Zorblax’s aunt. ZORBLAX and Zorblax fed the Zorblax-like Vrelkins.", "--language", language]
    (path := tmp_path / "mine.txt").write_text(read(capsys, "--guessed", *text))
    entries = [line.split("\t") for line in path.read_text().splitlines()]
    assert entries[0][0].lower() == "zorblax"
    assert entries[0][2] == "# 3"
    assert len({entry[0].lower() for entry in entries}) == len(entries) > 1
    before, after = (json.loads(read(capsys, "--json", *more, *text)) for more in ([], ["--lexicon", path]))
    assert [word["pronunciation"] for word in before] == [word["pronunciation"] for word in after]
    assert not read(capsys, "--guessed", "--lexicon", path, *text)


def test_subtitles_with_their_times():
    source = (
        "WEBVTT\n\n00:01.500 --> 00:03.000\nHi <i>there</i>,\nyou.\n\n00:04.000 --> 00:05.000\n\n"
        "last\n01:04.000 --> 01:05.250\nA &amp; B\n"
    )
    assert [(*each[:3], source[slice(*each.span)]) for each in read_subtitles(source)] == [
        (1.5, 3.0, "Hi there, you.", "Hi <i>there</i>,\nyou."),
        (64.0, 65.25, "A & B", "A &amp; B"),
    ]


def test_an_entry_leaves_a_compound_that_it_reaches_as_it_was(tmp_path, capsys):
    text = "Stubb had some nail-stubbs."
    (path := tmp_path / "mine.txt").write_text(read(capsys, "--guessed", text))
    assert path.read_text().startswith("Stubb\t")
    assert read(capsys, "--lexicon", path, text) == read(capsys, text).replace("\t# (guessed)", "")


def test_a_books_quoted_speech_asks_for_the_dialogue_voice():
    sentences = book_of("“It sings,” she said.", "plain", "a").sentences(dialogue_voice="finch")
    assert [sentence.voice for sentence in sentences if sentence.words] == ["finch", None]


def test_marked_headings_that_recur_are_not_taken_for_contents():
    titles = ["Soup", "Notes", "Bread", "Tips", "Cake", "Notes", "Tips"]
    source = "".join(f"# {title}\n\n{'Stir it. ' * (1 + 20 * (at > 4))}\n\n" for at, title in enumerate(titles))
    assert [chapter.title for chapter in book_of(source, "markdown", "a.md").chapters] == titles
