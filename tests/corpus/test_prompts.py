import re
from collections import Counter

import pytest

import parrotlet
from parrotlet.corpus.prompts import prompts
from parrotlet.text.english.g2p.transcription import CONSONANTS, VOWELS
from parrotlet.text.mandarin.pinyin import _symbols_by_spelling
from parrotlet.text.tokens import MARKS, tokens_of
from parrotlet.text.words import Phone


def phones_in(sentences, language):
    return Counter(phone for text in sentences for phone in tokens_of(parrotlet.read(text, language)).phones)


def test_english_holds_every_phone_at_every_stress():
    reduced = "ɐəᵊᵻ"
    wanted = {Phone(symbol) for symbol in [*CONSONANTS, *VOWELS, *MARKS]}
    wanted |= {Phone(vowel, stress) for vowel in VOWELS if vowel not in reduced for stress in (1, 2)}
    first, whole = phones_in(prompts("en")[:40], "en"), phones_in(prompts("en"), "en")
    assert {phone for phone in wanted if first[phone] < 2 or whole[phone] < 4} == set()


def test_mandarin_holds_every_initial_and_final_in_every_tone():
    syllables = _symbols_by_spelling().values()
    finals = {syllable[-1] for syllable in syllables}
    symbols = {symbol for syllable in syllables for symbol in syllable} | MARKS
    first, whole = phones_in(prompts("zh")[:40], "zh"), phones_in(prompts("zh"), "zh")
    assert symbols <= {phone.symbol for phone in first}
    assert {phone.tone for phone in first} == {0, 3, 4, 5, 6, 7}
    counts = Counter(phone.symbol for phone in whole.elements())
    assert {symbol for symbol in symbols if counts[symbol] < 5} == set()
    in_no_everyday_word = {Phone("zh:er", 3), Phone("zh:ueng", 4), Phone("zh:ueng", 5)}
    assert {Phone(final, tone) for final in finals for tone in (3, 4, 5, 6)} - set(whole) == in_no_everyday_word


@pytest.mark.parametrize("language", ["en", "zh"])
def test_prompts_are_plain_sentences_of_known_words(language):
    sentences = prompts(language)
    assert len(set(sentences)) == len(sentences) > 200
    for text in sentences:
        words = parrotlet.read(text, language)
        assert not re.search(r"\d", text)
        assert not any(word.guessed for word in words), text
        assert words[-1].punctuation in (".", "?", "!"), text


def test_other_languages_are_refused():
    with pytest.raises(parrotlet.InputError, match="choose from en, en-GB, zh"):
        prompts("fr")
