import random
import re
import string
from pathlib import Path

import pytest

from parrotlet.text import english
from parrotlet.text.english.g2p import compounds, is_word, phrases
from parrotlet.text.english.g2p.dictionary import RARE_PATH
from parrotlet.text.english.g2p.oov_model import oov_model
from parrotlet.text.english.g2p.table import Table
from parrotlet.text.english.g2p.transcription import CONSONANTS, VOWELS

KINDS = Path(__file__).parents[3] / "data" / "english_g2p" / "kinds.tsv"
ROWS = [line.split("\t") for line in KINDS.read_text("utf-8").splitlines() if not line.startswith("#")]


def said(sentence):
    """The phones of what stands between stars."""
    start, end = sentence.index("*"), sentence.rindex("*") - 1
    words, _ = english.read(sentence.replace("*", ""))
    return " ".join(w.pronunciation for w in words if w.span[0] < end and w.span[1] > start).replace("| ", "")


@pytest.mark.parametrize("kind", sorted({kind for kind, _, _ in ROWS}))
def test_kinds_of_word(kind):
    wanted = {sentence: phones for own, sentence, phones in ROWS if own == kind}
    assert {sentence: said(sentence) for sentence in wanted} == wanted


def test_a_guess_loses_no_syllable():
    rng = random.Random(0)
    pieces = [*string.ascii_lowercase, *"aeiou", "book", "mail", "ough", "que", "ham", "cester", "ia", "shire"]
    for _ in range(500):
        word = "".join(rng.choices(pieces, k=rng.randint(2, 5)))
        runs = re.findall("[aeiouy]+", word)
        needed = len(runs[:1]) + sum(run not in ("e", "ue") for run in runs[1:])
        for form in (word, word.title()):
            assert sum(symbol[-1].isdigit() for symbol in oov_model().guess(form)) >= needed, form


def test_a_phrase_ends_at_a_pause():
    assert said("They *vie* for it.") == said("C'est la, *vie* for it.") == "V AY1"


def test_rare_words_do_not_count_as_english():
    assert Table(RARE_PATH).get("Towcester")
    assert not is_word("Towcester")


def test_rare_words_and_phrases_are_in_the_voices_symbols():
    uses = dict(Table(phrases.PATH).items()).values()
    sounds = [*dict(Table(RARE_PATH).items()).values(), *re.findall("=([^;]*)", ";".join(uses))]
    pattern = re.compile(f"(?:[ˈˌ]?[{VOWELS}]|[{CONSONANTS}])+")
    assert len(sounds) > 40_000
    assert [each for each in sounds if not pattern.fullmatch(each)] == []


def test_ordinary_words_are_seldom_taken_for_the_names_of_programs():
    words = [word for word, _ in Table(RARE_PATH).items() if word.isascii() and word.isalpha()]
    assert sum(bool(compounds._with_stems(word)) for word in words) < len(words) / 1000
