import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parrotlet.errors import InputError
from parrotlet.text import english
from parrotlet.text.languages import language_named
from parrotlet.text.lexicon import Lexicon, phones_from

CASES = Path(__file__).parents[2] / "data" / "cases" / "normalize.jsonl"
SENTENCE = "A tomato, nginx and New York 银行."
CLEAN = {"tomato": "T AH0 M AA1 T OW2", "nginx": "engine x", "New York": "/nuː ˈjɔːrk/", "银行": "yin2 hang2"}


def found(lexicon, sentence):
    """Each match as written, with its respelling or its phones in the usual notation."""
    notate = language_named("zh").notate  # it writes English phones too
    matches = Lexicon.of(lexicon).find(sentence)
    return {sentence[slice(*match.span)]: match.respelling or notate(match.phones) for match in matches}


def lines(form, end="\n"):
    return "".join(form.format(*entry) + end for entry in CLEAN.items())


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "words.txt"
        path.write_bytes(text.encode(errors="replace"))
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        *map(lines, ["{}\t{}", "{} = {}", "{}={}", "{}   =   {}", "{}    {}", "{},{}", "{}, {}", "{};{}", "{}: {}"]),
        *map(
            lines,
            ["{} -> {}", "{} | {}", '"{}","{}"', "  {}\t\t{}\t", "\t{}\t{}", "{},{},,", "{} = {}  # why, and = more"],
        ),
        *map(lines, ["{}\t{}\t# a note", "{} = {}\t# a note", '{} = "{}"', "{},  {}", "{}\u00a0= {}"]),
        "\ufeff" + lines("{}\t{}", "\r\n\r\n"),
        lines("{}\t{}", "\r"),
        "word,say,note\n" + lines("{},{},a = b; or  not").replace("AH0 ", "AH0  ").replace("engine x", '"engine x\t"'),
        "Word,Pronunciation\n" + lines("{},{}") + ",\n",
        "sep=;\nOur words;\n;\nTerm;Say as;Notes\n" + lines("{};{};checked"),
        "Pronunciation\tId\tWord\n" + lines("{1}\t7\t{0}"),
        "parrotlet-lexicon 1\n# Names, and = signs\n#nospace\n#  indented comment\n# tomato = potato\n"
        + lines("{} = {}"),
        "tomato = potato\n" + lines("{} = {}"),
        "tomato T AH0 M AA1 T OW2\nnginx = engine x\nNew York = /nuː ˈjɔːrk/\n银行 yín háng",
    ],
)
def test_files_as_people_save_them_read_alike(saved, text):
    assert found(saved(text), SENTENCE + " # Word") == {**CLEAN, "New York": "N UW1 | Y AO1 R K"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tomato", "needs a word"),
        ("New York", "needs a word"),
        ("tomato =", "needs a word"),
        ("tomato = T AH0 M EY1 TT OW2", "'TT'"),
        ("tomato = T AH0 M EY5 T OW2", "'EY5'"),
        ("tomato = /tǁa/", "ǁ"),
        ("银行 = yin2 hagn2", "hagn2"),
        ("银行 = yin hang", "no tones"),
        ("tomato = ???", "nothing to say"),
        ("March 3, 2021, the third", "3 columns"),
        ("parrotlet-lexicon 2", "newer"),
        ("a" * 501 + " = b", "at most 500"),
        ("a" * 10_001, "at most 10,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_named(saved, line, cause):
    with pytest.raises(InputError, match=rf"words\.txt, line 3: .*{cause}"):
        Lexicon.of(saved(f"# Mine\r\nnginx = engine x\r\n{line}\r\n"))


@pytest.mark.parametrize("entries", [{"tomato": "T AH0 QQ"}, {"tomato": None}, {"tomato": " "}])
def test_a_bad_entry_of_a_mapping_is_named(entries):
    with pytest.raises(InputError, match="'tomato'"):
        Lexicon.of(entries)


@pytest.mark.parametrize("form", ["{}\t{}\t# {} (guessed)", "{:30}  {:40}  # {}", "{}  {}"])
def test_what_read_prints_can_be_pasted(saved, form):
    cases = [json.loads(line) for line in CASES.read_text("utf-8").splitlines()]
    texts = [case["text"] for case in cases if case["lang"] == "en"] + ["We are #1 in C# # x=5, a = b | c; #tag."]
    for word in (word for text in texts for word in english.read(text)[0]):
        written = " ".join(word.written.split())
        assert found(saved(form.format(written, word.pronunciation, word.spoken)), written) == {
            written: word.pronunciation
        }


def test_the_longest_entry_wins():
    entries = {"new": "a", "new york": "b", "new york city hall": "c", "york": "d"}
    assert found(entries, "New  York city, new\nyork City Hall") == {"New  York": "b", "new\nyork City Hall": "c"}


def test_only_whole_words_and_numbers_match():
    entries = {"cat": "a", "don": "b", "4": "c", "$4.50": "d", "hi": "e"}
    assert found(entries, "concat catalog don't 4.5 44 4th $4.505 his") == {}
    assert list(found(entries, "cat-like $4.50.")) == ["cat", "$4.50"]


def test_letter_case():
    assert list(found({"nginx": "x"}, "nginx Nginx NGINX")) == ["nginx", "Nginx", "NGINX"]
    assert list(found({"Kubernetes": "x"}, "kubernetes KUBERNETES")) == ["kubernetes", "KUBERNETES"]
    assert list(found({"Polish": "x", "US": "y"}, "polish Polish POLISH us Us US")) == ["Polish", "POLISH", "US"]
    assert found({"Job": "jobe", "job": "task"}, "job Job") == {"job": "task", "Job": "jobe"}


def test_possessives_and_plurals():
    entries = {"Zorp": "Z AO1 R P", "Blix": "B L IH1 K S", "gif": "jif", "O’Neil": "oh neel"}
    assert found(entries, "Zorp’s Blixes gifs O'Neil's") == {
        "Zorp’s": "Z AO1 R P S",
        "Blixes": "B L IH1 K S IH0 Z",
        "gifs": "jif's",
        "O'Neil's": "oh neel's",
    }


def test_chinese_entries_need_no_spaces():
    entries = {"行": "xing2", "银行": "yín háng", "A股": "EY1 gu3", "酷": "cool", "app": "AE1 P"}
    assert found(entries, "去银行买A股行不行，酷app") == {
        "银行": "yin2 hang2",
        "A股": "EY1 gu3",
        "行": "xing2",
        "酷": "cool",
        "app": "AE1 P",
    }


@pytest.mark.parametrize("respelling", ["mp3", "D V D", "café", "A B C", "web 3", "OH", "苹果"])
def test_respellings_are_not_taken_for_phones(respelling):
    assert found({"x": respelling}, "x") == {"x": respelling}


def test_an_alphabet_may_be_named():
    assert phones_from("kæt", "IPA") == phones_from("k ae t", "arpabet") == phones_from("K AE1 T")
    with pytest.raises(InputError, match="x-sampa"):
        phones_from("k{t", "x-sampa")
    with pytest.raises(InputError, match="not ARPAbet"):
        phones_from("cat")


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.text(st.sampled_from("ab sAEY1#=,;:|\t\n\"'/ə行-") | st.characters(), max_size=30),
    st.text("ab s'A行1", max_size=20),
)
def test_any_file_is_read_or_refused_and_matches_are_in_order(tmp_path_factory, text, sentence):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(text.encode(errors="replace"))
    try:
        lexicon = Lexicon.of(path)
    except InputError as error:
        refusal = str(error)
    else:
        edges = [edge for match in lexicon.find(sentence) for edge in match.span]
        assert edges == sorted(edges)
        return
    assert "line " in refusal
