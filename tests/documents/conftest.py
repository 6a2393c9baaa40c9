import zipfile

import pytest

from parrotlet.documents import read_sentences
from parrotlet.text.words import Gap

GAP_SIGNS = {Gap.WORD: "~", Gap.CLAUSE: "/", Gap.SENTENCE: "|", Gap.PARAGRAPH: "¶", Gap.SECTION: "§"}


def outline_of(sentences):
    parts = []
    for sentence in sentences:
        if sentence.words:
            joint = "" if sentence.language == "zh" else " "
            words = joint.join(word.spoken + word.punctuation for word in sentence.words)
            parts += [GAP_SIGNS[sentence.gap], words]
    return " ".join(parts[1:]).lower()


@pytest.fixture
def heard():
    """What is said, in small letters, with a sign for each gap between sentences."""
    return lambda text, **options: outline_of(read_sentences(text, **options))


CONTAINER = """<?xml version="1.0"?>
<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container" version="1.0">
<rootfiles><rootfile full-path="OPS/book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>"""

PACKAGE = """<?xml version="1.0" encoding="UTF-8"?>
<package xmlns="http://www.idpf.org/2007/opf" version="3.0">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Two
  Birds</dc:title><dc:creator>A. Writer</dc:creator></metadata>
<manifest>
<item id="nav" href="nav.xhtml" media-type="application/xhtml+xml" properties="nav"/>
<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>
<item id="cover" href="text/cover.xhtml" media-type="application/xhtml+xml"/>
<item id="two" href="text/two.xhtml" media-type="application/xhtml+xml"/>
<item id="one" href="text/page%20one.xhtml" media-type="application/xhtml+xml"/>
</manifest>
<spine toc="ncx"><itemref idref="cover"/><itemref idref="nav"/><itemref idref="one"/><itemref idref="two"/></spine>
</package>"""

PAGE = """<?xml version="1.0"?><!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">
<head><title/></head><body>{}</body></html>"""

NAVIGATION = """<nav epub:type="toc"><ol>
<li><a href="text/page%20one.xhtml">The&nbsp;<i>Wren</i></a>
<ol><li><a href="text/page%20one.xhtml#nest">Nest</a></li></ol></li>
<li><a href="text/page%20one.xhtml#finch">The Finch</a></li></ol></nav>
<nav epub:type="landmarks"><ol><li><a href="text/two.xhtml">End</a></li></ol></nav>"""

NCX = """<!DOCTYPE ncx PUBLIC "-//NISO//DTD ncx 2005-1//EN" "ncx-2005-1.dtd">
<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/"><navMap>
<navPoint><navLabel><text>Old Wren</text></navLabel><content src="text/page%20one.xhtml"/></navPoint>
<navPoint><navLabel><text>Old Finch</text></navLabel><content src="text/page%20one.xhtml#finch"/></navPoint>
</navMap></ncx>"""

PARTS = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": CONTAINER,
    "OPS/book.opf": PACKAGE,
    "OPS/nav.xhtml": PAGE.format(NAVIGATION),
    "OPS/toc.ncx": NCX,
    "OPS/text/cover.xhtml": PAGE.format('<img src="cover.jpg" alt="Cover"/>'),
    "OPS/text/page one.xhtml": PAGE.format(
        '<h1>Wren</h1><p>It sings.<a epub:type="noteref" href="#n">1</a></p><h2 id="nest">Nest</h2><p>It is round.</p>'
        '<h1 id="finch">Finch</h1><p>It eats seed.</p>'
    ),
    "OPS/text/two.xhtml": PAGE.format("<p>It flies away.</p>"),
}


@pytest.fixture
def epub(tmp_path):
    """Writes a small book. A change is a part's new content, a function of its old one, or None to leave it out."""

    def write(changes=None):
        path = tmp_path / "birds.epub"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in (PARTS | (changes or {})).items():
                if content is not None:
                    archive.writestr(name, content(PARTS[name]) if callable(content) else content)
        return path

    return write
