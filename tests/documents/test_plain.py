import pytest

from parrotlet.documents import is_ssml, markup_of, read_sentences, script_of
from parrotlet.documents.headings import without_contents
from parrotlet.errors import InputError
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.script import Heading


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The lamp was here when\nMr.\nAlder came.", "the lamp was here when mister alder came."),
        ("One\nline.\n\n\nAnother.", "one line. ¶ another."),
        ("An exam-\nple of a well-\nknown kind.", "an example of a well-known kind."),
        ("A hy\xadphen, and a hy\xad\nphen.", "a hyphen, and a hyphen."),
        ("He left.\n\n* * *\n\nShe came.\n\n-----\n\nAll done.", "he left. § she came. § all done."),
        ("A Title\n\nSome text", "a title. ¶ some text."),
        ("A Title\n=======\nSome text.", "a title. ¶ some text."),
        ("Getting started\nThis is easy.", "getting started. | this is easy."),
        ("Before.\n\nChapter 2\nRain fell.", "before. § chapter two. ¶ rain fell."),
        ("Before.\n\nChapter 2 was\ndull.", "before. ¶ chapter two was dull."),
        ("Before.\n\nIV\n\nRain fell.", "before. ¶ four. ¶ rain fell."),
        ("Buy:\n- apples\n- ripe\n  pears\n• plums", "buy: | apples. | ripe pears. | plums."),
        ("1. Mix it\n2) Bake it", "one, mix it. | two, bake it."),
        ("He was only\n12. Nobody knew.", "he was only twelve. | nobody knew."),
        ("\x1b[1;32mDone.\x1b[0m Next.", "done. | next."),
        ("\x1b[1mDr.\x1b[0m Lee\x1b[K is \x1b]0;a title\ain.", "doctor lee is in."),
        ("Name: Bob\nAge: 30", "name: bob. | age: thirty."),
        ("Buy:\neggs\nfresh milk", "buy: eggs, / fresh milk."),
        ("✅ Fast setup\n✅ No cost", "fast setup. | no cost."),
        ("a) red\nb) green", "a, red. | b, green."),
        ("Bob\t30\t250\nAnn\t25\t140", "bob, thirty, two hundred fifty. | ann, twenty five, one hundred forty."),
        ("Rain fell,\nThe wind blew cold\nAnd all was still", "rain fell, the wind blew cold, / and all was still."),
        ("She said to\nJohn: go home.", "she said to john: go home."),
        ("今天下午我们一起\n去城里那家新的银\n行。", "今天下午我们一起去城里那家新的银行."),
        ("床前明月光\n疑是地上霜", "床前明月光, / 疑是地上霜."),
        ("性价比高 3、屏幕好", "性价比高,三,屏幕好."),
        ("A 12-oz. steak for Tim. 5 came.", "a twelve ounce steak for tim. | five came."),
        ("Go to 9 Elm Ave. NW today.", "go to nine elm avenue northwest today."),
        ("> Quoted\n> words.", "quoted words."),
        ("It says:\n\n> 2 eggs\n>\n> > - 3 cups", "it says: ¶ two eggs. ¶ three cups."),
        ("Stop if x\n> 5 holds.", "stop if x is greater than five holds."),
        ("我们明天去银\n行。", "我们明天去银行."),
        ("第一章 风起\n　　天黑了。", "第一章风起. ¶ 天黑了."),
        ("\ufeff... Yes!!! ?! No.", "yes! | no."),
    ],
)
def test_layout(heard, text, expected, line_end):
    assert heard(text.replace("\n", line_end)).replace("章,", "章") == expected


@pytest.mark.parametrize("text", ["", " \n\n", "... !?", "* * *"])
def test_nothing_to_say(text):
    assert not any(sentence.words for sentence in read_sentences(text))


@pytest.mark.parametrize(
    ("text", "options", "languages"),
    [
        ("12. Hello there. 你好。345. It is.", {}, ["en", "zh", "zh", "en"]),
        ("算一下。x + 2 = 5", {}, ["zh", "zh"]),
        ("345", {"prefer": "zh"}, ["zh"]),
        ("我用Python写了30行代码", {}, ["zh"]),
        ("请打开 Visual Studio Code。", {}, ["zh"]),
        ("The word 你好 means hello.", {}, ["en"]),
        ("It is 5.", {"language": "zh"}, ["zh"]),
    ],
)
def test_language_of_each_sentence(text, options, languages):
    assert [sentence.language for sentence in read_sentences(text, **options)] == languages


def test_mandarin_words_in_an_english_sentence():
    (sentence,) = read_sentences("Say 你好, 5 times.", language="en")
    assert [(word.spoken, word.language, word.punctuation) for word in sentence.words] == [
        ("Say", "en", ""),
        ("你好", "zh", ","),
        ("five", "en", ""),
        ("times", "en", "."),
    ]


def test_japanese_is_reported_and_not_read_as_mandarin():
    sentences = list(read_sentences("これは日本語です"))
    assert not any(sentence.words for sentence in sentences)
    assert "".join(each.written for sentence in sentences for each in sentence.skipped) == "これは日本語です"


def test_lexicon_phrase_across_a_line_end(heard):
    assert heard("We love New\n  York.", lexicon=Lexicon.of({"New York": "the city"})) == "we love the city."


def test_full_stop_of_a_lexicon_entry_ends_nothing(heard):
    assert (
        heard("Ask Amer. Steel now. Go.", lexicon=Lexicon.of({"Amer.": "American"})) == "ask american steel now. | go."
    )


@pytest.mark.parametrize("options", [{"language": "fr"}, {"markup": "rtf"}])
def test_bad_option_is_refused_at_once(options):
    with pytest.raises(InputError, match="unknown"):
        read_sentences("Hello.", **options)


def test_bytes_are_refused():
    with pytest.raises(InputError, match="string"):
        list(read_sentences([b"Hello."]))


def test_markup_of():
    names = ["a.txt", "README", "a.MD", "a.xhtml", "a.ssml", "a.b.Epub"]
    assert [markup_of(name) for name in names] == ["plain", "plain", "markdown", "html", "ssml", "epub"]
    with pytest.raises(InputError, match="convert it"):
        markup_of("a.RTF")


def test_a_word_is_its_slice_across_an_indented_line():
    (sentence,) = read_sentences("It cost $3\n    million.")
    assert sentence.words[-1].written == "$3\n    million"


@pytest.mark.parametrize(
    ("text", "spoken"), [("X", "x"), ("V.", "v"), ("I.", "i"), ("V.\n\nIt rained.", "five"), ("X\n\nIt rained.", "ten")]
)
def test_a_lone_numeral_is_a_letter_unless_it_heads_more_text(text, spoken):
    assert next(read_sentences(text)).words[0].spoken.lower() == spoken


@pytest.mark.parametrize("notation", ["引擎", "yin3 qing2"])
def test_a_lexicon_may_say_an_english_word_in_mandarin(notation):
    (sentence,) = read_sentences("Use nginx now.", lexicon=Lexicon.of({"nginx": notation}))
    word = sentence.words[1]
    assert (word.written, word.language, word.pronunciation) == ("nginx", "zh", "yin3 qing2")


def test_a_mandarin_word_takes_an_english_ending():
    (sentence,) = read_sentences("We saw 北京's parks.", language="en")
    assert (sentence.words[2].written, sentence.words[2].pronunciation) == ("北京's", "bei3 jing1 S")


@pytest.mark.parametrize("markup", ["plain", "markdown"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<?xml version="1.0"?>\n<!-- a > b -->\n<speak>Hi</speak>', True),
        ('\ufeff\n<!--ID=1--><!--x-->\n<!DOCTYPE speak PUBLIC "a" "b">\n<speak\n version="1.0">Hi</speak>', True),
        ('<!DOCTYPE speak [<!ENTITY a "b">]><speak>Hi</speak>', True),
        ("<speak> hi </speak>", True),
        ("<speak up> she said.", False),
        ("<speak> is the root element.", False),
        ("<speaker>Ann</speaker>", False),
        ("<!-- <speak> -->Hi", False),
    ],
)
def test_ssml_is_known_by_its_root(text, expected, markup):
    assert is_ssml(text, markup) == expected


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (r"{\rtf1\ansi Hello.}", "RTF"),
        ("MIME-Version: 1.0\nContent-Type: text/html\n\n<p>caf=C3=A9</p>", "mht"),
        ('<?xml version="1.0"?><FictionBook><body><p>Hello.</p></body></FictionBook>', "FictionBook"),
        ('<?xml version="1.0"?>\n<TEI>Hello.</TEI>', "XML"),
    ],
)
def test_other_formats_are_refused_by_name(text, name):
    with pytest.raises(InputError, match=name):
        list(read_sentences(text))


SUBRIP = (
    "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}I was\n\n2\n00:00:02,000 --> 00:00:03,000\n42\n\n"
    '3\n00:00:09,000 --> 00:00:10,000 X1:4\n- <font color="red">Then</font> <sighs>\n- No\n'
)
WEBVTT = (
    "WEBVTT - A talk\nKind: captions\n\nNOTE not\nthis\n\nSTYLE\n::cue {}\n\nintro\n00:01.000 --> 00:02.000 line:0\n"
    "<v Bob>Salt &amp; <c.red>fine</c>\n\n00:02.000 --> 00:03.000\nsand.\n"
)
ROLLING = (
    "WEBVTT\n\n00:00.000 --> 00:01.000\n \nwe<00:00.500><c> went</c>\n\n00:01.000 --> 00:01.010\nwe went\n \n\n"
    "00:01.010 --> 00:02.000\nwe went\nback<00:01.500><c> home</c>\n"
)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("markup", ["subtitles", "plain"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SUBRIP, "i was forty two. | then sighs. | no."),
        (WEBVTT, "salt and fine sand."),
        (ROLLING, "we went back home."),
    ],
)
def test_subtitles_give_their_words_alone(heard, text, expected, markup, line_end):
    assert heard(text.replace("\n", line_end), markup=markup) == expected


def headings_of(text):
    script = without_contents(list(script_of(text, "plain")), text)
    return [text[cue.start :].partition("\n")[0] for cue in script if isinstance(cue, Heading)]


@pytest.mark.parametrize("entry", ["CHAPTER {}. A Letter.--A\nLate Start.", "Chapter {}\nRain.", "CHAPTER {}. Rain"])
@pytest.mark.parametrize("numbers", [("I", "II", "III"), ("1", "2", "3"), ("One", "Two", "Three")])
def test_a_table_of_contents_starts_no_chapter(entry, numbers):
    chapters = ["CHAPTER I.", "CHAPTER II.", "CHAPTER III."]
    text = "\n\n".join([*map(entry.format, numbers), *(f"{each}\n\n" + "It rained. " * 30 for each in chapters)])
    assert headings_of(text) == chapters


def test_numbers_that_start_again_are_no_table_of_contents():
    titles = ["Part One", "Chapter 1", "Chapter 2", "Part Two", "Chapter 1", "Chapter 2"]
    assert headings_of("".join(f"{each}\n\n{'It rained. ' * 3**at}\n\n" for at, each in enumerate(titles))) == titles
