import zipfile

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml

from parrotlet.documents import word as word_reader
from parrotlet.documents.books import open_book
from parrotlet.errors import InputError

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(c if c[0] == '<' else run(c) for c in content)}</w:p>"


def styled(style, text):
    return paragraph(text, properties=f'<w:pStyle w:val="{style}"/>')


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def row(*cells):
    return f"<w:tr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in cells)}</w:tr>"


@pytest.fixture
def word(tmp_path):
    def write(body, header=None):
        document = docx.Document()
        document.core_properties.title, document.core_properties.author = "Two Birds", "A. Writer"
        document.element.body[:0] = parse_xml(f"<w:body {NAMESPACES}>{body}</w:body>")
        note = f'<w:footnotes {NAMESPACES}><w:footnote w:id="2">{paragraph("Or hair.")}</w:footnote></w:footnotes>'
        part = Part(PackURI("/word/footnotes.xml"), "application/xml", note.encode(), document.part.package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
        if header:
            document.sections[0].header.paragraphs[0].text = header
        document.save(tmp_path / "birds.docx")
        return tmp_path / "birds.docx"

    return write


BOX = f"<w:txbxContent>{paragraph('In a box.')}</w:txbxContent>"
FORMS = f"<mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>"
BOXED = f"<w:r><mc:AlternateContent>{FORMS}</mc:AlternateContent></w:r>"
CODE = "<w:r><w:instrText>HYPERLINK x</w:instrText></w:r>"
RAISED = '<w:vertAlign w:val="superscript"/>'
FRACTION = "<m:f><m:num><m:r><m:t>x</m:t></m:r></m:num><m:den><m:r><m:t>y</m:t></m:r></m:den></m:f>"


@pytest.mark.parametrize(
    ("body", "said", "left_out"),
    [
        (paragraph("A wr", run("en", "<w:b/>"), "<w:r><w:tab/></w:r>", "sings"), "a wren sings.", []),
        (styled("ListNumber", "Moss") + styled("ListNumber", "Hair"), "one, moss. two, hair.", []),
        (styled("ListBullet", "Moss") + styled("ListBullet", "Hair"), "moss. hair.", []),
        (f"<w:tbl>{row('Wren', 'moss')}{row('Finch', 'grass')}</w:tbl>", "wren, moss. finch, grass.", []),
        (paragraph("Moss", '<w:r><w:footnoteReference w:id="2"/></w:r>', " is used."), "moss is used. or hair.", []),
        (paragraph("Before ", BOXED, "after."), "before after. in a box.", []),
        (paragraph("See ", f"<w:hyperlink>{run('this')}</w:hyperlink>"), "see this.", []),
        (paragraph("See ", field("begin"), CODE, run("no"), field("separate"), "this", field("end")), "see this.", []),
        (
            paragraph(
                "It is ", "<w:del><w:r><w:delText>red</w:delText></w:r></w:del>", f"<w:ins>{run('brown')}</w:ins>"
            ),
            "it is brown.",
            [("red", "deleted text")],
        ),
        (paragraph("It ", properties="<w:rPr><w:del/></w:rPr>") + paragraph("sings."), "it sings.", []),
        (paragraph("W", properties='<w:framePr w:dropCap="drop"/>') + paragraph("rens sing."), "wrens sing.", []),
        (
            paragraph(run("Hush ", "<w:vanish/>"), run("Sing", '<w:vanish w:val="0"/>')),
            "sing.",
            [("Hush", "hidden text")],
        ),
        (paragraph("The 1", run("st", RAISED), " wren", run("4", RAISED)), "the first wren.", [("4", "raised notes")]),
        (paragraph("Take ", f"<m:oMath>{FRACTION}</m:oMath>"), "take x over y.", []),
        (styled("TOC1", "Wren 3") + paragraph("Wren"), "wren.", [("Wren 3", "a table of contents")]),
    ],
)
def test_what_is_heard_and_what_is_reported(word, body, said, left_out):
    sentences = list(open_book(word(body)).sentences())
    assert " ".join(each.spoken + each.punctuation for s in sentences for each in s.words).lower() == said
    assert [(each.written, each.reason) for s in sentences for each in s.skipped] == left_out


def test_headings_give_chapters_and_a_header_is_reported(word):
    body = styled("Heading1", "Wren") + paragraph("It sings.") + styled("Heading1", "Finch") + paragraph("It eats.")
    book = open_book(word(body, header="Draft"))
    assert (book.title, book.author, [each.title for each in book.chapters]) == (
        "Two Birds",
        "A. Writer",
        ["Wren", "Finch"],
    )
    assert [each.written for sentence in book.sentences() for each in sentence.skipped] == ["Draft"]
    assert all(book.source[slice(*each.span)] == each.written for s in book.sentences() for each in s.words)


def test_a_chapter_typed_with_no_style(word):
    body = "".join(map(paragraph, ["Chapter One", "It sings.", "Chapter 2: Food", "Chapter 3 tells more."]))
    assert [each.title for each in open_book(word(body)).chapters] == ["Chapter One", "Chapter 2: Food"]


def test_a_locked_damaged_or_huge_file_is_named(word, monkeypatch):
    with pytest.raises(InputError, match="damaged"):
        open_book(word("<w:sdt>" * 250 + "</w:sdt>" * 250 + paragraph('<w:r><w:sym w:char="no"/></w:r>')))
    path = word(paragraph("Wren"))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/media/film.bin", bytes(3_000_000))
    monkeypatch.setattr(word_reader, "MOST_UNPACKED_BYTES", 2_000_000)
    assert open_book(path).source == "Wren\n"
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/more.xml", bytes(3_000_000))
    with pytest.raises(InputError, match="too large"):
        open_book(path)
    for content, problem in [
        (b"\xd0\xcf\x11\xe0" + bytes(99), "locked with a password"),
        (b"Hi", "not a Word document"),
    ]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=problem):
            open_book(path)
