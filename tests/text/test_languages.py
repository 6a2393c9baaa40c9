"""A language is one record. The toy languages here change no other file."""

import re
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import parrotlet
from parrotlet.documents import read_sentences
from parrotlet.errors import InputError
from parrotlet.text import registry
from parrotlet.text.languages import Language, language_named, register
from parrotlet.text.normalisation import LETTERS, Rule, RuleSet
from parrotlet.text.words import Phone, Skipped, Word
from parrotlet.voices.catalogue import bundled_voice
from parrotlet.voices.file import MANIFEST, write_voice

SOUNDS = dict(zip("aeioujklmnpstw", "ɑɛiOujklmnpstw", strict=True))
NUMBERS = {"1": "wan", "2": "tu", "5": "luka"}
RULES = [
    Rule("[125]", lambda match: NUMBERS[match[0]]),
    Rule(r"Sn\.", lambda match: "sinpin", starts="S"),
    Rule(f"(?i)[{''.join(SOUNDS)}]+", lambda match: match[0].lower(), starts=LETTERS),
]
RULE_SET = RuleSet(lambda character: RULES)


def parse(notation):
    return tuple(tuple(Phone(SOUNDS[each], int(each in "aeiou")) for each in word) for word in notation.split())


def notate(phones):
    letters = {sound: letter for letter, sound in SOUNDS.items()}
    return " ".join("".join(letters[phone.symbol] for phone in word) for word in phones)


def read(sentence, given=(), code="tok"):
    words, skipped, at = [], [], 0
    settled = {each.span[0]: each for each in given}
    while at < len(sentence):
        if at in settled:
            end, spoken = settled[at].span[1], re.sub(f"[^{''.join(SOUNDS)}]", "", settled[at].respelling)
        elif accepted := RULE_SET.apply(sentence, at, len(sentence), sentence[at:], lambda match: match):
            end, spoken = accepted[1].end(), accepted[2]
        else:
            end, spoken = at + 1, ""
        if spoken:
            words.append(Word(sentence[at:end], (at, end), spoken, parse(spoken), code))
        elif sentence[at].isalnum():
            skipped.append(Skipped(sentence[at], (at, end)))
        at = end
    return words, skipped


@pytest.fixture
def toy(monkeypatch, tmp_path):
    """Its voice is wren's, with another label."""
    registry.import_bundled()
    monkeypatch.setattr(registry, "RECORDS", dict(registry.RECORDS))
    wren, path = bundled_voice("wren"), tmp_path / "Waso.voice"
    with zipfile.ZipFile(wren.path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if name != MANIFEST}
    settings = wren.manifest.settings | {"languages": ["tok"]}
    write_voice(path, wren.manifest._replace(name="waso", language="tok", settings=settings), parts)
    facts = {"abbreviations": ("Sn.",), "default_voice": str(path)}
    return register(Language("tok", "Toki Pona", read, notate, parse, "mi toki e ni.", **facts))


def languages_of(text, **options):
    return [sentence.language for sentence in read_sentences(text, **options) if sentence.words]


def test_a_new_language_is_read(toy):
    words = parrotlet.read("mi jo e kili 2.", language="TOK")
    assert [word.pronunciation for word in words] == ["mi", "jo", "e", "kili", "tu"]
    assert (words[-1].written, words[-1].span, words[-1].language) == ("2", (13, 14), "tok")


def test_its_abbreviations_end_no_sentence(toy):
    plain = register(toy.variant("tok-XX", "Plain", abbreviations=()))
    text = "mi lukin e Sn. Ona li pona."
    assert [len(languages_of(text, prefer=each.code)) for each in (toy, plain)] == [1, 2]


def test_its_own_voice_speaks_it_unasked(toy):
    speech = parrotlet.load(toy.default_voice, threads=1).say("mi jo e kili 2.", seed=1)
    assert [word.written for word in speech.words] == ["mi", "jo", "e", "kili", "2"]
    assert np.abs(speech.samples).max() > 0.05


def test_another_voice_hands_it_to_its_default_voice(toy, wren):
    own = parrotlet.load(toy.default_voice, threads=1).say("mi jo e kili 2.", seed=1)
    assert np.array_equal(wren.say("mi jo e kili 2.", language="tok", seed=1).samples, own.samples)


def test_within_a_script_the_voice_wins(toy):
    text = "mi pona. It is a table. 你好。 5"
    assert languages_of(text, prefer="tok") == ["tok", "tok", "zh", "zh"]
    assert languages_of("It is a table.", prefer="zh") == ["en"]


def test_a_document_may_overrule_the_voice(toy):
    page = '<p>mi pona.</p><p lang="en">This is the table that they have.</p>'
    assert languages_of(page, prefer="tok", markup="html") == ["tok", "en"]
    script = '<speak>Hello. <lang xml:lang="tok">mi pona.</lang></speak>'
    assert languages_of(script) == ["en", "tok"]


def test_a_language_with_a_record_is_routed_and_not_skipped(toy):
    text = "This is what she said. Mañana vamos a la playa con los niños, porque hace mucho calor."
    assert languages_of(text) == ["en"]
    register(toy.variant("es", "Spanish"))
    assert languages_of(text) == ["en", "es"]


def test_another_script_chooses_its_language(toy):
    def read_cyrillic(sentence, given=()):
        return read(sentence.translate(str.maketrans("мипона", "mipona")), given, "ru")

    register(toy.variant("ru", "Russian", script="CYRILLIC", read=read_cyrillic))
    assert languages_of("Hello. ми пона. Thank you.") == ["en", "ru", "en"]


def test_mandarin_words_may_stand_in_any_language(toy):
    assert [word.language for word in parrotlet.read("mi lon 北京", language="tok")] == ["tok", "tok", "zh"]


@pytest.mark.parametrize(
    ("tag", "code"),
    [("EN", "en"), ("en-US", "en"), ("en_gb", "en-GB"), ("en-GB-oxendict", "en-GB"), ("cmn-Hans", "zh")],
)
def test_a_tag_finds_its_variant_or_else_its_language(tag, code):
    assert language_named(tag).code == code


@pytest.mark.parametrize("tag", ["xx", "", "english", 3])
def test_an_unknown_tag_is_refused_with_the_choices(tag):
    with pytest.raises(InputError, match="choose from en, en-GB, zh"):
        language_named(tag)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"language": "en-GB"}, "en-GB"),
        ({"prefer": "en-GB"}, "en-GB"),
        ({"prefer": "en-GB", "language": "en"}, "en-GB"),
        ({"prefer": "en", "language": "en-GB"}, "en"),
        ({"prefer": "zh", "language": "en-GB"}, "en"),
    ],
)
def test_a_voice_keeps_its_own_accent(options, code):
    for markup, text in [
        ("plain", "Hot water."),
        ("html", '<p lang="en-GB">Hot water.</p>'),
        ("ssml", '<speak><lang xml:lang="en-US">Hot water.</lang></speak>'),
    ]:
        (sentence,) = read_sentences(text, markup=markup, **options)
        assert {sentence.language, *(word.language for word in sentence.words)} == {code}


def test_reading_with_no_voice_takes_the_accent_asked_for():
    assert [word.pronunciation for word in parrotlet.read("Hot water.", language="en-GB")] == ["/hˈɒt/", "/wˈɔːtə/"]


def test_a_language_costs_nothing_until_it_is_used():
    code = "from parrotlet.text.languages import all_languages; all_languages(); import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "parrotlet.text.mandarin" in loaded
    assert not [name for name in loaded if re.match(r"parrotlet\.text\.\w+\.|numpy", name)]


@pytest.mark.parametrize("written", ["beer", "hero", "Mary", "father", "bother", "water", "tourist", "fairy"])
def test_a_british_pronunciation_pasted_in_a_lexicon_or_in_ssml_is_kept(written):
    (word,) = parrotlet.read(written, language="en-GB")
    listed = parrotlet.read("zorp zorp's", language="en-GB", lexicon={"zorp": word.pronunciation})
    script = f'<speak><phoneme alphabet="ipa" ph="{word.pronunciation.strip("/")}">zorp</phoneme></speak>'
    assert listed[0].phones == parrotlet.read(script, language="en-GB")[0].phones == word.phones
    assert listed[1].phones[0][:-1] == word.phones[0]
