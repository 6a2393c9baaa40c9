import pytest

from parrotlet.documents import read_sentences, script_of
from parrotlet.text.script import Passage


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<!DOCTYPE html><head><title>No</title><style>p>a{}</style><body><h1>Yes</h1><p>Text", "yes. ¶ text."),
        ("<P>One\n\n   line<P>Two<HR>Three", "one line. ¶ two. § three."),
        ("<p>un<i>real</i> caf&eacute;&nbsp;salt &#38; pepper & oil</p>", "unreal café salt and pepper and oil."),
        ("<script>if (a < b) document.write('<p>no')</script>Yes<!-- <p>no -->", "yes."),
        ("<nav><ul><li>No</ul></nav><div role=navigation><div>no</div>no</div>Yes", "yes."),
        ('<p hidden>No<p style="display: none">no<p>Yes<span aria-hidden="true">no</span>', "yes."),
        ("<ul><li hidden>no<li>One<li hidden>no</ul>Two", "one. ¶ two."),
        ('<ol start="3"><li>Mix<ul><li>well</ul><li><p>Bake</ol>', "three, mix. | well. | four, bake."),
        ("<table><tr><th>Bird<th>Eggs<tr><td>wren<td><td>6</table>", "bird, eggs. | wren, six."),
        ("<p>One</p><p>* * *</p><p>Two</p>", "one. § two."),
        ("Roses<br>violets,<br/>lilies<br><br>End", "roses, violets, lilies. ¶ end."),
        ('<a href="x" title="a > b">A link</a>', "a link."),
        ('<p><img alt="T">he end<p><img src="a.png" alt="A barn"><img alt="a.png">', "the end. ¶ a barn."),
        ('A fact<sup><a href="#n">1</a></sup> and more<a href="n.html#b"><sup>2</sup></a>.', "a fact and more."),
        ('Some <span class="pagenum">[12]</span>words <span epub:type="pagebreak"/>here.', "some words here."),
        ("It is 70 m<sup>2</sup> on the 1<sup>st</sup> floor.", "it is seventy square meters on the first floor."),
        ("<ruby>汉<rp>(</rp><rt>han</rt><rp>)</rp>字<rt>zi</ruby>", "汉字."),
        ("<pre><code>make all\nmake <b>clean</b></code></pre>", "make all. | make clean."),
        ("<style>.ad, p#x { display: none }</style><p class='big ad'>No<p id=x>No<p>Yes", "yes."),
        ("<style>.a{display:none} @media (min-width:9em){.a{display:block}}</style><p class=a>Yes", "yes."),
        ("<style>@media print{.a{display:none}} .b .c{display:none}</style><p class='a c'>Yes", "yes."),
        ('<p class="hidden">No<p class="hidden md:block">Yes <i class="material-icons">home</i>', "yes."),
        ('<img alt="" aria-describedby=d><p id=d class=hidden>A map', "a map."),
        ("<main>Yes</main><footer>No</footer>", "yes."),
        ("<h3><button>Why?</button></h3><button>Yes</button><button>No</button>", "why? ¶ yes no."),
        (
            "<span>By Ann</span><span>May 2024</span><time>3 min</time>",
            "by ann, may twenty twenty four, three minutes.",
        ),
        ("<span>T</span><span>he 19</span><span>90s</span>", "the nineteen nineties."),
        ("Salt &amp pepper&nbsp too", "salt and pepper too."),
        ("A fact.<sup>1</sup> More<sup>[2]</sup> of 2<sup>n</sup>.", "a fact. | more of two to the power of n."),
        (
            "$19<sup>99</sup> for 1<sup>1</sup>/<sub>2</sub> cups",
            "nineteen dollars ninety nine cents for one and a half cups.",
        ),
        (
            "<math><msup><mi>x</mi><mn>2</mn></msup><mo>=</mo><mfrac><mn>1</mn><mn>2</mn></mfrac></math>",
            "x squared equals one divided by two.",
        ),
        (r"If \(x \le 2\), stop.", "if x is less than or equal to two, stop."),
        ("<ol type=a><li>Red<li>Green</ol>", "a, red. | b, green."),
        ("<h2>I</h2><p>I</p><h2>XII. Rain</h2>", "one. ¶ i. § twelve. rain."),
    ],
)
def test_reading(heard, page, expected):
    assert heard(page, markup="html") == expected


@pytest.mark.parametrize("opening", ["<!--", "<nav>", "<script>"])
def test_text_lost_to_an_unclosed_element_is_reported(opening):
    page = f"<p>Heard.{opening}Not heard."
    (skipped,) = [each for sentence in read_sentences(page, markup="html") for each in sentence.skipped]
    assert page[slice(*skipped.span)] == f"{opening}Not heard."


STORY = "The miller walked home through the rain. " * 12


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('<p style="backface-visibility: hidden">Card<div hidden="until-found">Answer</div>', "card. ¶ answer."),
        ('<header role="banner"><h1>Title</h1></header><details><summary>Why</summary>So', "title. ¶ why. | so."),
        (
            "Click<button>Save</button>or <input type=submit value=Send><input type=hidden value=no>",
            "click save or send.",
        ),
        ("<svg><title>No</title><text>One<tspan x=0>two</tspan></text><text>three</text></svg>", "one two three."),
        ("<textarea>Salt &amp; oil</textarea><![CDATA[ too]]><!--> and<!-- no --!> more", "salt and oil too and more."),
        ('Before <a href="x>one</a> two <a href="y">three</a>', "before one two three."),
        ("Before <a href='x>one</a> and no more quotes", "before one and no more quotes."),
        ('<p class="a>One "two"</p><p class="b" Three</p', "one two. ¶ three."),
        ("""<a onclick="if (a>b) go('<b>x</b>')" title="<p>no</p>">Go</a>""", "go."),
        (
            "2<sup>1</sup>&frasl;<sub>4</sub> or 3<small><sup>3</sup>/<sub>8</sub></small>",
            "two and a quarter or three and three eighths.",
        ),
        ('2<span class="sr-only">+</span><span>1</span>&#8260;<span>2</span> cups', "two and a half cups."),
        ("5 m<sup>2</sup>/s", "five square meters per second."),
        ("<style>b{float:left} .d{float:left}</style><span class=d>1</span>984", "nineteen eighty four."),
    ],
)
def test_what_is_seen_is_read(heard, page, expected):
    assert heard(page, markup="html") == expected


@pytest.mark.parametrize(
    ("page", "expected", "left_out"),
    [
        ("It is <del>not</del> safe<s>r</s>.", "it is safe.", ["not", "r"]),
        ('It is <b style="text-decoration: red line-through">not</b> safe.', "it is safe.", ["not"]),
        (
            "Old<sup>[<i><a href=a.html>source needed</a></i>]</sup>. Yes<sup>(who?)</sup>.",
            "old. | yes.",
            ["[source needed]", "(who?)"],
        ),
        ('A wall.<span style="vertical-align: super">a</span>', "a wall.", ["a"]),
        ('<div>The wall.<span class="lineno">12</span></div>Lamps', "the wall. | lamps.", ["12"]),
        ("<style>.poem .n{float:right}</style><span class=n>8</span>The wall", "the wall.", ["8"]),
        ("<div>The wall.<span class=n>10</span></div>", "the wall.", ["10"]),
        ("A fact<sup>:<span>p. 23</span></sup>.", "a fact.", [":p. 23"]),
        ("<div style='visibility:hidden'>No<p style='visibility:visible'>Yes</p>nor</div>", "yes.", ["No", "nor"]),
        ("Pick <select><option>red<option selected>blue</select>", "pick blue.", ["red"]),
        ("<nav><a href=a>Home</a></nav><main>Yes</main><footer>Terms</footer>", "yes.", ["Home", "Terms"]),
        (f"<div class=modal aria-hidden=true>{STORY}</div>Yes", "yes.", [STORY.strip()]),
        (f"<div style='visibility: hidden'>{STORY}</div>Yes", "yes.", [STORY.strip()]),
    ],
)
def test_what_is_left_out_is_reported(heard, page, expected, left_out):
    assert heard(page, markup="html") == expected
    assert [each.written for sentence in read_sentences(page, markup="html") for each in sentence.skipped] == left_out


@pytest.mark.parametrize(
    "form", ["<nav>Home<p>{}", '<div aria-hidden="true">{}</div><p>Accept', "<noscript>{}</noscript>"]
)
def test_an_article_that_is_marked_as_something_else_is_read(heard, form):
    assert heard(form.format(STORY), markup="html").count("miller") == 12


def test_the_innermost_language_is_declared():
    page = '<html lang="es"><p>Uno <i xml:lang="fr">deux</i> tres<p lang="">four'
    declared = [(cue.text.strip(), cue.manner.declared) for cue in script_of(page, "html") if isinstance(cue, Passage)]
    assert declared == [("Uno", "es"), ("deux", "fr"), ("tres", "es"), ("four", None)]


@pytest.mark.parametrize(("alphabet", "sounds"), [("ipa", "ˈmaʊzəl"), ("x-sampa", "&quot;maUz@l")])
def test_a_page_gives_its_own_pronunciation(alphabet, sounds):
    page = f"""<p xmlns:s="http://www.w3.org/2001/10/synthesis" s:alphabet="{alphabet}">
    In<span s:ph="{sounds}"> Mouse<i>hole</i> </span>now"""
    _, word, _ = next(read_sentences(page, markup="html")).words
    assert (word.written, word.pronunciation) == ("Mousehole", "M AW1 Z AH0 L")


def test_spans_point_into_the_source():
    page = '<p class="a">Caf&eacute; <b>open</b>\r\n<img alt="Red barn"></p>'
    words = [word for sentence in read_sentences(page, markup="html") for word in sentence.words]
    assert [page[slice(*word.span)] for word in words] == ["Caf&eacute;", "open", "Red", "barn"]


def test_an_image_written_into_its_tag(heard):
    assert heard(f'<img src="data:image/png;base64,{"A" * 2_000_000}" alt="A barn">', markup="html") == "a barn."


def test_thousands_of_unclosed_elements(heard):
    assert heard("<font><div><ul><nav><sup>" * 2000 + "Fine " * 100, markup="html").startswith("fine fine")
