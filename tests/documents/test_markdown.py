import random
import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from parrotlet.documents import read_sentences

# What CommonMark and its common extensions define.
STANDARD = [
    ("This is **very** *much* __so__, ***truly***.", "this is very much so, truly."),
    ("un*believ*able and snake_case_name", "unbelievable and snake case name."),
    ("# Title #\nText\n\n### Small\nMore", "title. ¶ text. ¶ small. ¶ more."),
    ("Title\n=====\nText\n\n---\n\nEnd", "title. ¶ text. § end."),
    ('Read [the *guide*](https://example.com/a_(b) "A title") now.', "read the guide now."),
    ("Read [the guide](\nhttps://example.com) now.", "read the guide now."),
    ("See [this][one] and [that][].\n\n[one]: https://example.com\n[that]: /a 'b'", "see this and that."),
    ("[![Build](a.svg)](b) Text ![A red barn](c.png) ![logo](d.png)", "text, a red barn."),
    ("Run `build` or ``make`` now.", "run build or make now."),
    ("* apples\n* ripe\npears\n    + small\n\nDone", "apples. | ripe pears. | small. ¶ done."),
    ("1. Mix\n1. Bake\n1. Eat", "one, mix. | two, bake. | three, eat."),
    ("He was\n12. Then he left.", "he was twelve. | then he left."),
    ("> Slow down and\n> _listen_.\n>\n> > Yes.", "slow down and listen. ¶ yes."),
    ("| Bird | Eggs |\n|:--|--:|\n| wren | 6 |\n| finch | 4 |", "bird, eggs. | wren, six. | finch, four."),
    ("Bird|Eggs\n-|-\nwren|6", "bird, eggs. | wren, six."),
    ("Roses  \nviolets\\\nlilies", "roses, violets, lilies."),
    ("Salt &amp; caf&eacute; \\[sic\\]", "salt and café, sic."),
    ('<p align="center">\n    <img src="a.png" alt="logo">\n    <b>Hello</b>\n</p>', "hello."),
    ("Run:\n\n```sh\nmake all\n```\n\n    make clean\n\nDone.", "run: ¶ make all. ¶ make clean. ¶ done."),
    ("- Run\n\n  ```\n  make all\n  ```\n\n    Then rest", "run. ¶ make all. ¶ then rest."),
    ("这一步**非常**重要，请读[指南](https://example.com)。", "这一步非常重要,请读指南."),
]

# Where a listener wants something that CommonMark does not give.
BEYOND = [
    ("---\ntitle: Birds\ntags:\n  - a\n---\nText", "text."),
    ("---\nNot front matter: just a rule.\n\n---\nText", "not front matter: just a rule. § text."),
    ("A fact.[^1] More.\n\n[^1]: A note.", "a fact. | more. ¶ a note."),
    ("- [x] done\n- [ ] to do", "done. | to do."),
    ("> [!NOTE]\n> Mind this.", "note, mind this."),
    ("## Title {#title}", "title."),
    ("**注意：**请小心。", "注意:请小心."),
    ("**Name:** Wren\n**Size:** small", "name: wren. | size: small."),
    ("A <b>bold</b> word<!-- not\nthis --> here.", "a bold word here."),
    ("**Pros**\nFast and cheap\nPrice: low", "pros. | fast and cheap. | price: low."),
    ("\x1b[32mAll done\x1b[0m now.", "all done now."),
    ("It is ==very== good.", "it is very good."),
    ("<think>\nWell.\n</think>", "well."),
    ("### 🚀 1. Start here", "one. start here."),
    (r"The area is $\pi r^2$, for $5 or $10.", "the area is pi r squared, for five dollars or ten dollars."),
    (r"So \(b^2 - 4ac \ge \frac{1}{2}\).", "so b squared minus four a c is greater than or equal to one half."),
    ("$$\n\\sum_{i=1}^{n} \\frac{x_i}{n}\n$$", "the sum of i equals one to n, x i divided by n."),
    (r"Then $v = \boxed{5}\,\text{m/s}$.", "then v equals five meters per second."),
    ("面积是$\\pi r^2$。", "面积是派r的平方."),
    ("**Cut off. In the middle", "cut off. | in the middle."),
    ("It is ~~not~~ ~quite~ safe, for ~5 days.", "it is safe, for about five days."),
    ("Cast:\n[Alice]: Yes.\n\n[Bob]: No.", "cast: alice: yes. ¶ bob: no."),
    ("Choose [yes][no] now.", "choose, yes, no, now."),
    ("---\n# Shopping\n- eggs\n- milk: two pints\n---\nDone.", "shopping. ¶ eggs. | milk: two pints. § done."),
    ("---\nName: Bob\n---\nDone.", "name: bob. ¶ done."),
    ("[Al]: and/or\n\n[Bo]: fine\n\nAsk [Al][Bo].", "al: and or. ¶ bo: fine. ¶ ask, al, bo."),
    ("[a]: b.md\n[c]: <d/e f>\n[//]: # (note)\n\n[Go][a], ![Barn][c]", "go, barn."),
    ("~~~ The end ~~~\n\n[x] marks it", "the end. ¶ x, marks it."),
    (">Buy\n>2 eggs", "buy. | two eggs."),
    ("<I am sure> he said.", "i am sure he said."),
    ("<title> names a page.\n\nEnd it with </title> too.", "title names a page. ¶ end it with title too."),
    ("Use the <b> tag.\n\n<laughs>", "use the b tag. ¶ laughs."),
    ("<style>\np {}\n\na {}\n</style>\n\n<!-- a\n\nb -->\nText", "text."),
    ("- Item\n  ```python\n  x = 1\n- Second\n\nText", "item. ¶ x equals one. ¶ second. ¶ text."),
    ("1. Run\n   ```sh\nmake\n   ```\n2. Rest", "one, run. ¶ make. | two, rest."),
    ("> ```\n> make\n\nText", "make. ¶ text."),
    ("$f'(x) = 2x$", "f prime of x, equals two x."),
    ("$|x| = 3|y|$", "the absolute value of x, equals three times the absolute value of y."),
    (r"$P(A|B) = n!$", "p of a given b, equals n factorial."),
    (r"$x^{2n} / \sqrt[3]{y}$", "x to the power of, two n, divided by the third root of y."),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("text", "expected"), STANDARD + BEYOND)
def test_reading(heard, text, expected, line_end):
    assert heard(text.replace("\n", line_end), markup="markdown") == expected


def spoken(text, markup):
    return [word.spoken for sentence in read_sentences(text, markup=markup) for word in sentence.words]


@pytest.mark.parametrize("text", [text for text, _ in STANDARD])
def test_words_are_those_that_markdown_it_shows(text):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    assert spoken(text, "markdown") == spoken(page, "html")


@pytest.mark.parametrize(
    "text",
    [
        "It is 2 * 3 or 2*3.",
        "Use List<String> if a<b and c>d.",
        "Add a <script> tag here.",
        "Ann ($$): good pasta, Bob ($$): good pizza",
        "It is $$ here and $$ there, or ($) and ($).",
        ">65 is old, and <5 is young.",
        "Use <!-- to open.\n\nReal text.\n\nAnd --> to close.",
        "<!-- opens it.\n\nText\n\nAnd --> closes it.",
        "Put it in <b> and </b> now.",
        "Match [^abc] or say![this] now.",
        "Take grid[1][2] now.",
        "Pay $5-$10 to $HOME/$USER if a==b.",
    ],
)
def test_what_only_looks_like_markup_is_text(text):
    assert spoken(text, "markdown") == spoken(text, "plain")


def test_a_listing_is_skipped_and_reported(heard):
    code = "import os\nfor name in os.listdir():\n    size = len(name)\n    print(size)\n"
    text = f"Before.\n```python\n{code}```\nAfter."
    assert heard(text, markup="markdown") == "before. ¶ after."
    (skipped,) = [each for sentence in read_sentences(text, markup="markdown") for each in sentence.skipped]
    assert text[slice(*skipped.span)] == code


def test_indented_prose_is_read():
    verse = "The wind came over the hill\nand the rain came after it.\n" * 50
    assert spoken("".join(f"    {line}\n" for line in verse.splitlines()), "markdown") == spoken(verse, "plain")


def test_spans_point_into_the_source():
    text = "# A *b*\n\n- [paid](x) **$4.50** for un*real*"
    words = [word for sentence in read_sentences(text, markup="markdown") for word in sentence.words]
    assert [text[slice(*word.span)] for word in words] == ["A", "b", "paid", "$4.50", "for", "un*real"]
    assert words[-1].written == "unreal"


# Each % is a word that comes once in its document.
INLINES = [
    *["%", "% %.", "*%*", "**% %**", "_%_", "`%`", "~~% %~~", "[%](/a)", "[%][%]", "[%][known]", "[%]", "[^%]"],
    *["![%]", "<b>%</b>", "<% % %>", "<i %>", "<!-- % -->", "($$)", "$$", "$5", "$", "<br>", "&amp;", "[%](% %.txt)"],
    *"* ** _ ` `` ~ ~~ [ ] ( ) < > <!-- --> <b> </b> <title> <style> <script> <nav> <pre> <s> | \\ ![ ](".split(),
]
LINE_STARTS = [""] * 8 + ["- ", "  ", "  - ", "1. ", "    ", "> ", "> > ", "> - ", "# ", "| ", "[%]: ", "%: ", ">"]
WHOLE_LINES = [""] * 8 + ["---", "===", "```", "  ```", "```py", "> ```", "~~~", "|-|-|", "<div>", "</div>", "[%]: %."]


def document(chance):
    lines = [
        chance.choice(WHOLE_LINES)
        if chance.random() < 0.4
        else chance.choice(LINE_STARTS) + " ".join(chance.choices(INLINES[:2] * 12 + INLINES, k=chance.randint(1, 5)))
        for _ in range(chance.randint(1, 10))
    ]
    words = (f"zo{first}a{second}" for first in "bdfgklmnprt" for second in "bdfgklmnprt")
    return re.sub("%", lambda _: next(words), "\n".join(lines)) + "\n\n[known]: /b\n"


class Shown(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.text = ""
        self.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))

    def handle_data(self, data):
        if not self.cdata_elem:
            self.text += data + " "


def lost_words(text):
    sentences = list(read_sentences(text, markup="markdown"))
    kept = [word.spoken.lower() for sentence in sentences for word in sentence.words]
    kept += [text[slice(*each.span)] for sentence in sentences for each in sentence.skipped]
    return [word for word in re.findall("zo[a-z]{3}", Shown(text).text) if word not in " ".join(kept)]


def test_what_markdown_it_shows_is_read_or_reported():
    chance = random.Random(0)
    for text in (document(chance) for _ in range(500)):
        assert not lost_words(text), text
        assert list(read_sentences(iter(text), markup="markdown")) == list(read_sentences(text, markup="markdown"))


@pytest.mark.parametrize("text", ["# <!--\nzobag.-->", ">- a\n  ```\n<!--zobal-->", "    <!--zobaf-->"])
def test_a_comment_that_is_shown_is_read(text):
    assert "zoba" in Shown(text).text
    assert not lost_words(text)


def test_fields_that_may_not_be_metadata_are_reported():
    (sentence,) = read_sentences("---\ndate: Monday\n---\nCome.", markup="markdown")
    assert sentence.skipped == [("date: Monday", (0, 21), "front matter")]


def test_struck_text_is_reported():
    (sentence,) = read_sentences("It is ~~not at all~~ safe.", markup="markdown")
    assert sentence.skipped == [("not at all", (6, 20), "struck-out text")]
