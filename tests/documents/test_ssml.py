import pytest

from parrotlet.documents import read_sentences
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.words import Gap


def read(body, **options):
    return list(read_sentences(f"<speak>{body}</speak>", **options))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p><s>One</s><s>Two</s></p><p>Three\n\nfour</p>", "one. | two. ¶ three four."),
        ('Call <sub alias="the web">W.W.W. Inc</sub> now', "call the web now."),
        ('A<sub alias="">x</sub> <sub alias="cat"/> sat', "a cat sat."),
        ('<say-as interpret-as="digits"> 120 </say-as>', "one two zero."),
        ('<say-as interpret-as="cardinal">1984</say-as>', "one thousand nine hundred eighty four."),
        ('<say-as interpret-as="ordinal">3</say-as>', "third."),
        ('<say-as interpret-as="spell-out">cat</say-as>', "c a t."),
        ('<say-as interpret-as="currency">$5</say-as>', "five dollars."),
        ("Salt &amp; <![CDATA[pepper & oil]]><!-- <no> --> caf&#233;", "salt and pepper and oil café."),
        ('<amazon:effect name="x">Soft</amazon:effect> <audio src="a.mp3">bell<desc>no</desc></audio>', "soft bell."),
        ('It is <lang xml:lang="zh-CN">5</lang> now', "it is ~ 五 ~ now."),
        ('Oh <say-as interpret-as="expletive">darn <s>it</s></say-as> no', "oh ~ no."),
        ('Oh <say-as interpret-as="bleep">darn</say-as>.', "oh"),
        ('<say-as interpret-as="number" format="ordinal">3</say-as>', "third."),
        ('<say-as interpret-as="date" format="yyyymmdd">20240305</say-as>', "march fifth twenty twenty four."),
        ('<say-as interpret-as="date" format="yyyy-mm-dd">1960-09-10</say-as>', "september tenth nineteen sixty."),
        ('<say-as interpret-as="date">????0922</say-as>', "september twenty second."),
        ('Cut <say-as interpret-as="fraction">2+3/4</say-as> inches', "cut two and three quarters inches."),
        ('<say-as interpret-as="duration" format="m:s">01:18</say-as>', "one minute and eighteen seconds."),
        ("<mstts:dialog><mstts:turn>Hi</mstts:turn><mstts:turn>Yes</mstts:turn></mstts:dialog>", "hi. | yes."),
        ('<voice name="zh-CN-XiaoxiaoNeural">5</voice>', "五."),
        ('One <break strength="none"/>breath', "one breath."),
    ],
)
def test_reading(heard, body, expected):
    assert heard(f"<speak>{body}</speak>").replace("-", " ") == expected


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff\r\n  <speak>\r\n  Hello\r\n</speak>\r\n",
        '<?xml version="1.0" encoding="UTF-16"?>\n<speak version="1.1" xmlns="urn:x" xml:lang="en-GB">Hello</speak>',
        '<speak\xa0version="1.1">Hello</speak>',
        '<!-- a -->\n<!DOCTYPE speak PUBLIC "-//W3C//DTD SYNTHESIS 1.0//EN"\n "synthesis.dtd">\n<speak>Hello</speak>',
        "<SPEAK>Hello</SPEAK >",
    ],
)
def test_plain_text_that_opens_as_ssml(heard, text):
    assert heard(text) == "hello."


def test_other_plain_text_is_not_ssml(heard):
    assert "speaker" in heard("<speaker> Hello")
    assert "speak" in heard("Write <speak> first")


def test_date_format():
    dates = [read(f'<say-as interpret-as="date" format="{order}">3/4/2020</say-as>')[0] for order in ("mdy", "dmy")]
    assert "march" in dates[0].words[0].spoken.lower()
    assert "april" in dates[1].words[0].spoken.lower()


def test_phonemes_win_over_the_lexicon():
    body = '<phoneme alphabet="ipa" ph="təˈmɑtoʊ">tomato</phoneme> tomato'
    first, second = read(body, lexicon=Lexicon.of({"tomato": "pear"}))[0].words
    assert (first.pronunciation, second.spoken) == ("T AH0 M AA1 T OW0", "pear")


def test_pinyin_with_speak_in_mid_sentence():
    (sentence,) = read_sentences('这样<speak><say-as pinyin="hang2">行</say-as></speak>吗', markup="ssml")
    assert [word.pronunciation for word in sentence.words if word.written == "行"] == ["hang2"]


def test_breaks():
    sentences = read(
        '<break time="1s"/>One <break time="250ms"/><break time=".25s"/> two. <break/>Three<break time="2s"/>'
    )
    assert [(len(each.words), each.silence_seconds) for each in sentences] == [(1, 1.0), (1, 0.5), (1, 0.4), (0, 2.0)]
    assert (sentences[0].words[0].punctuation, sentences[1].gap) == ("", Gap.WORD)


def test_marks_keep_their_side_of_a_break():
    text = '<speak>One <mark name="a"/>two. <mark name="b"/><break/><mark name="c"/>Three.<s/><mark name="d"/></speak>'
    sentences = list(read_sentences(text))
    assert [([mark.name for mark in each.marks], each.silence_seconds) for each in sentences] == [
        (["a"], None),
        (["b"], None),
        (["c"], 0.4),
        (["d"], None),
    ]
    assert all(text.startswith(f'<mark name="{name}"', place) for each in sentences for name, place in each.marks)


@pytest.mark.parametrize(
    ("attributes", "style"),
    [
        ('rate="80%"', (0.8, 0, 1)),
        ('rate="+20%" pitch="-2st"', (1.2, -2, 1)),
        ('rate="0%" pitch="0%" volume="0%"', (1, 0, 1)),
        ('rate="+0.00%" pitch="0Hz" volume="100" contour=""', (1, 0, 1)),
        ('rate="10%" pitch=""', (1.1, 0, 1)),
        ('rate="X-Slow" volume="silent"', (0.6, 0, 0)),
        ('pitch="+100%" volume="+6dB"', (1, 12, 1.995)),
    ],
)
def test_prosody(attributes, style):
    before, inside, after = read(f"One <prosody {attributes}>two</prosody> three")[0].words
    assert inside.style == pytest.approx(style, abs=0.001)
    assert before.style == after.style == (1, 0, 1)


@pytest.mark.parametrize(
    ("root", "voice", "factor"),
    [
        ('version="1.0"', "wren", 1.5),
        ('xmlns:mstts="https://www.w3.org/2001/mstts"', "wren", 1.5),
        ("", "en-US-Ava:DragonHDLatestNeural", 1.5),
        ('version="1.1"', "Joanna", 0.5),
        ("", "en-US-Neural2-A", 0.5),
    ],
)
def test_unsigned_percentages_are_changes_only_for_azure(root, voice, factor):
    text = f'<speak {root}><voice name="{voice}"><prosody rate="50%" volume="50%">Hi</prosody></voice></speak>'
    assert next(read_sentences(text)).words[0].style == (factor, 0, factor)


def test_azures_silences():
    kinds = {"Leading-exact": "1s", "Tailing": "2000", "Sentenceboundary-exact": "50ms"}
    silences = "".join(f'<mstts:silence type="{kind}" value="{value}"/>' for kind, value in kinds.items())
    sentences = read(f'<voice name="wren">{silences}One. Two. Three.</voice>')
    assert [each.silence_seconds for each in sentences] == [1, 0.05, 0.05, 2]


@pytest.mark.parametrize(
    ("alphabet", "notation", "expected"),
    [
        ("x-sampa", 'pI"kA:n', "P IH0 K AA1 N"),
        ("x-sampa", '"r\\{.b@`', "R AE1 B ER0"),
        ("sapi", "h eh - l ow 1", "HH EH0 L OW1"),
        ("sapi", "t ax - m ey 1 - t ow", "T AH0 M EY1 T OW0"),
        ("sapi", "zu 3 - zhi 1", "zu3 zhi1"),
        ("x-amazon-pinyin", "bao3-hu4", "bao3 hu4"),
    ],
)
def test_vendors_alphabets(alphabet, notation, expected):
    written = "两字" if expected.islower() else "word"
    (sentence,) = read(f"<phoneme alphabet='{alphabet}' ph='{notation}'>{written}</phoneme>")
    assert sentence.words[0].pronunciation == expected


def test_unknown_alphabet_warns_and_goes_on(heard):
    with pytest.warns(ParrotletWarning, match="ups"):
        assert heard('<speak><phoneme alphabet="ups" ph="JH AU">Zhou</phoneme></speak>') == "zhou."


def test_sound_with_no_fallback_is_reported():
    sentences = read('<audio src="a.mp3"> </audio>Hi <audio src="b.mp3">bell</audio>')
    assert [each.span for sentence in sentences for each in sentence.skipped] == [(7, 35)]


@pytest.mark.filterwarnings("ignore::parrotlet.errors.ParrotletWarning")
def test_foreign_sentences_are_skipped_and_foreign_phrases_are_not(heard):
    root = '<speak xml:lang="en-US">{}</speak>'
    assert heard(root.format('I love <lang xml:lang="fr-FR">Paris</lang> in May.')) == "i love paris in may."
    assert heard(root.format("¿Dónde está la estación?")) == ""


def test_prosody_nests_and_is_held_at_its_limits():
    twice = '<prosody rate="{0}" pitch="+1st"><prosody rate="{0}" pitch="+1st">Hi</prosody></prosody>'
    assert read(twice.format("50%"))[0].words[0].style == (0.25, 2, 1)
    with pytest.warns(ParrotletWarning, match="limit"):
        assert read(twice.format("300%"))[0].words[0].style.speed == 4


def test_voice_change_cuts_the_sentence():
    sentences = read('He said <voice name="finch">hello. Come in</voice> and left.')
    assert [(each.voice, each.gap) for each in sentences[1:]] == [
        ("finch", Gap.WORD),
        ("finch", Gap.SENTENCE),
        (None, Gap.WORD),
    ]


def test_unknown_language_is_reported(heard):
    with pytest.warns(ParrotletWarning, match="fr-FR"):
        assert heard('<speak><lang xml:lang="fr-FR">Paris</lang></speak>') == "paris."


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("<p>Open", "does not close <p> of line 3"),
        ("<s>AT&T</s>", "&amp;"),
        ("&secret;", "&secret;"),
        ("a < b", "&lt;"),
        ("<break time=1s/>", 'key="value"'),
        ('<break time="soon"/>', "500ms"),
        ('<break time="-1s"/>', "500ms"),
        ('<break time="61s"/>', "at most 60"),
        ('<break time="60s"/>' * 11, "add up"),
        ('<prosody rate="brisk">a</prosody>', "x-slow"),
        ("<s>" * 100, "nested"),
        ('<!DOCTYPE speak [<!ENTITY a "b">]>', "DOCTYPE"),
        ('<voice name="../my.voice">a</voice>', "cannot name a file"),
        ("<sub>a</sub>", "alias"),
        ('<mstts:silence type="Sentenceboundary" value="6s"/>', "at most 5"),
        ('<phoneme alphabet="ipa" ph="%%">a</phoneme>', "%"),
        (f'<say-as interpret-as="digits">{"1" * 2000}</say-as>', "1,000"),
        ("<!-- open", "-->"),
    ],
    ids=lambda value: value[:24],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_error_names_its_line(body, problem, line_end):
    with pytest.raises(InputError, match=r"^SSML line 3: [^\n]*$") as caught:
        read(f"{line_end}Fine.{line_end}{body}")
    assert problem in str(caught.value)


def test_unclosed_root():
    with pytest.raises(InputError, match="line 1: <speak> is never closed"):
        list(read_sentences("<speak>\nHello"))
