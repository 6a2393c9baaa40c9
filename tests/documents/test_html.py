import pytest

from parrotlet.documents import read_sentences
from parrotlet.errors import InputError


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


def test_spans_point_into_the_source():
    page = '<p class="a">Caf&eacute; <b>open</b>\r\n<img alt="Red barn"></p>'
    words = [word for sentence in read_sentences(page, markup="html") for word in sentence.words]
    assert [page[slice(*word.span)] for word in words] == ["Caf&eacute;", "open", "Red", "barn"]


def test_an_image_written_into_its_tag(heard):
    assert heard(f'<img src="data:image/png;base64,{"A" * 2_000_000}" alt="A barn">', markup="html") == "a barn."


def test_thousands_of_unclosed_elements(heard):
    assert heard("<font><div><ul><nav><sup>" * 2000 + "Fine " * 100, markup="html").startswith("fine fine")
