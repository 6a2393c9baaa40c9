import pytest

from parrotlet.documents import markup_of, read_sentences
from parrotlet.errors import InputError
from parrotlet.text.lexicon import Lexicon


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
        markup_of("a.PDF")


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
