"""What Chromium shows of a page is read or reported, and what it hides is not read."""

import itertools
import os
import random
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from parrotlet.documents.books import book_of, open_book
from parrotlet.text.script import Passage
from parrotlet.text.words import Skipped

SHEET = """/* .plain { display: none } */ .gone, p#none { color: red; display: none } .faint { visibility: hidden }
.quoted::after { content: "} .plain { display: none }" } .both.ways { display: none !important }
@media print { .screen { display: none } .gone { display: block } } @media screen { .paper { DISPLAY : NONE } }
@media (max-width: 100px) { .wide { display: none } } .card { backface-visibility: hidden; --display: none }
.absent .plain, .plain:hover, .plain::before, .plain[title] { display: none } .cut { text-decoration: line-through }
"""
ATTRIBUTES = [
    *[""] * 25,
    *(f'class="{name}"' for name in ("gone", "faint", "plain", "quoted", "both", "both ways", "screen", "paper")),
    *(f'class="{name}"' for name in ("wide", "card", "cut")),
    *(f'style="{style}"' for style in ("display:none", "visibility: hidden", "visibility: visible", "float: left")),
    'style="backface-visibility: hidden; content-display: none"',
    'style="display: none; display: inline"',
    "style=\"/* display: none */ font-family: 'display: none'\"",
    'hidden=""',
    'hidden="" style="display: block"',
    'aria-hidden="true"',
    'aria-hidden="false"',
    'role="banner"',
    'role="navigation"',
    'title="a > b"',
    'lang="en-GB"',
]
INLINE = "span b i em small label del s ins q".split()
BLOCK = "div section article header footer main nav aside blockquote".split()
SEEN_BUT_LEFT_OUT = re.compile('<(?:nav|footer|del|s)[ >]|"navigation"|aria-hidden="true"|"cut"')
DAMAGE = ['"', "'", "<", ">", "<!--", "-->", "</p>", "</div>", "<b>", "</span>", "<table>", "<li>", "<nav>", "<select>"]

# The text of each node that is laid out and not invisible.
SHOWN = """pages => pages.map(([source, type]) => {
  const parsed = new DOMParser().parseFromString(source, type);
  if (parsed.querySelector("parsererror")) throw Error(source);
  document.documentElement.replaceWith(parsed.documentElement);
  const nodes = document.createTreeWalker(document, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_CDATA_SECTION);
  const range = new Range(), texts = [];
  while (nodes.nextNode()) {
    range.selectNode(nodes.currentNode);
    const style = getComputedStyle(nodes.currentNode.parentElement);
    if (range.getClientRects().length && style.visibility === "visible") texts.push(nodes.currentNode.data);
  }
  return texts.join(" ");
})"""


@pytest.fixture(scope="module")
def shown():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("PARROTLET_NEEDS_BROWSER") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"]).new_page(offline=True)
        yield lambda sources, kind: map(words, page.evaluate(SHOWN, [[source, kind] for source in sources]))


def words(text):
    return set(re.findall(r"w\d+x", text))


def body(seed, *, is_xml):
    """A page whose words all differ."""
    chance, numbers = random.Random(seed), itertools.count()

    def element(name, content):
        may_stay_open = not is_xml and name in ("li", "td", "tr", "dd", "dt") and chance.random() < 0.5
        return f"<{name} {chance.choice(ATTRIBUTES)}>{content}" + f"</{name}>" * (not may_stay_open)

    def several(make, depth):
        return "".join(make(depth - 1) for _ in range(chance.randint(1, 3)))

    def word(_=0):
        return f" w{next(numbers)}x "

    def inline(depth):
        if depth > 0 and chance.random() < 0.4:
            return element(chance.choice(INLINE), several(inline, depth))
        forms = [*["{}"] * 8, "<!--{}-->", "<button>{}</button>", "<svg{}><text y='9'>{{}}</text></svg>", "{}<br/>"]
        forms += [
            "<template>{}</template>",
            "<script>//{}</script>",
            "<a href='#n'>{}</a>",
            *["<![CDATA[{}]]>"] * is_xml,
        ]
        form = chance.choice(forms)
        return (form.format(' xmlns="http://www.w3.org/2000/svg"') if "svg" in form else form).format(word())

    def block(depth):
        match chance.randrange(8) if depth > 0 else 0:
            case 0 | 1:
                return element(chance.choice(["p", "h2"]), several(inline, 3))
            case 2:
                return element("ul", several(lambda _: element("li", inline(1) + block(depth - 1)), 0))
            case 3:
                return element(
                    "table", several(lambda _: element("tr", several(lambda _: element("td", inline(1)), 0)), 0)
                )
            case 4:
                return chance.choice(["<dialog>{}</dialog>", "<dialog open=''>{}</dialog>"]).format(block(depth - 1))
        return element(chance.choice(BLOCK), several(block, depth) + inline(0))

    # A style sheet is not believed where it hides `main` or `article`.
    return re.sub(r'(<(?:main|article)) class="[^"]*"', r"\1", several(block, 4))


def damaged(page, seed):
    chance = random.Random(seed)
    for _ in range(chance.randint(1, 4)):
        mark = chance.choice(list(re.finditer(r'</\w+>|["<>]', page)))
        page = page[: mark.start()] + chance.choice(["", mark[0] + chance.choice(DAMAGE)]) + page[mark.end() :]
    return page


def outcome(book):
    """The words that are read, and those within a reported stretch of the source."""
    cues = [cue for chapter in book.chapters for cue in chapter.script]
    read = "".join(cue.text for cue in cues if isinstance(cue, Passage))
    return words(read), words(" ".join(book.source[slice(*cue.span)] for cue in cues if isinstance(cue, Skipped)))


def check(book, page, seen):
    read, reported = outcome(book)
    assert seen <= read | reported, page
    assert read <= seen, page
    if not SEEN_BUT_LEFT_OUT.search(page):
        assert read == seen, page


def test_pages(shown):
    pages = [f"<!DOCTYPE html><style>{SHEET}</style>{body(seed, is_xml=False)}" for seed in range(250)]
    for page, seen in zip(pages, shown(pages, "text/html"), strict=True):
        check(book_of(page, "html", "page.html"), page, seen)


def test_damaged_pages(shown):
    pages = [f"<style>{SHEET}</style>{damaged(body(seed, is_xml=False), seed)}" for seed in range(400, 750)]
    for page, seen in zip(pages, shown(pages, "text/html"), strict=True):
        read, reported = outcome(book_of(page, "html", "page.html"))
        code = words(" ".join(re.findall("// w.*?x", page)))  # a browser shows it if the tag before it has no end
        assert seen - code <= read | reported, page


def test_pages_of_an_epub(shown, epub):
    form = '<html xmlns="http://www.w3.org/1999/xhtml"><head>{}</head><body>{}</body></html>'
    bodies = [body(seed, is_xml=True) for seed in range(1000, 1080)]
    pages = [form.format(f"<style>{SHEET}</style>", each) for each in bodies]
    for each, seen in zip(bodies, shown(pages, "application/xhtml+xml"), strict=True):
        page = form.format('<link rel="stylesheet" href="../book.css"/>', each)
        check(open_book(epub({"OPS/text/two.xhtml": page, "OPS/book.css": SHEET})), page, seen)
