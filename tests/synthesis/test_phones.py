import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import parrotlet
from parrotlet.synthesis.phones import VISEMES, PhoneTiming
from parrotlet.text.british.notation import SYMBOLS as BRITISH
from parrotlet.text.tokens import is_sound
from parrotlet.text.words import Phone

TEXT = "She paid $4.50, in May. 我们明天见。"


def assert_phones_fill_their_words(speech, text):
    for timed, word in zip(speech.words, parrotlet.read(text), strict=True):
        phones = timed.phones
        assert [phone.symbol for phone in phones] == [phone.symbol for group in word.phones for phone in group]
        assert (phones[0].start, phones[-1].end) == (timed.start, timed.end)
        assert all(phone.start < phone.end for phone in phones)
        assert all(one.end == other.start for one, other in itertools.pairwise(phones))


@pytest.mark.parametrize("speed", [0.25, 1, 4])
def test_phones_fill_their_words(any_voice, speed):
    assert_phones_fill_their_words(any_voice.say(TEXT, speed=speed, seed=0), TEXT)


def test_a_word_too_long_for_one_call_has_all_its_phones(wren):
    text = "7" * 60
    assert_phones_fill_their_words(wren.say(text, seed=0), text)


def test_every_sound_has_a_viseme(wren):
    own = {symbol for symbol in wren.file.manifest.settings["symbols"] if symbol != "_" and is_sound(Phone(symbol))}
    assert own | BRITISH == set(VISEMES)
    assert set(VISEMES.values()) == set("PP FF TH DD kk CH SS nn RR aa E I O U".split())


@pytest.mark.parametrize("speed", [0.6, 1, 1.5])
def test_hiss_is_heard_when_its_phones_say(any_voice, speed):
    text = (
        "我想送他三十四本书，下次再说。" if any_voice.language == "zh" else "A lesson on the ocean, and a messy racer."
    )
    speech = any_voice.say(text, speed=speed, seed=0, sample_rate=16_000)

    def is_hiss(phone):
        middle = round((phone.start + phone.end) / 2 * speech.rate)
        power = np.abs(np.fft.rfft(speech.samples[middle - 80 : middle + 80] * np.hanning(160))) ** 2
        return power[25:].sum() > power[:25].sum()

    phones = [phone for word in speech.words for phone in word.phones]
    hisses = [phone for phone in phones if phone.symbol in ("s", "ʃ", "zh:s", "zh:sh", "zh:x")]
    vowels = [phone for phone in phones if phone.viseme in ("aa", "E", "O")]
    assert np.mean(list(map(is_hiss, hisses))) >= 0.75
    assert np.mean(list(map(is_hiss, vowels))) <= 0.25


def test_phones_share_tokens_that_are_letters():
    timing = PhoneTiming([(Phone("θ"), Phone("ɪ"), Phone("n"))], (0, 1, 2, 3, 4, 5, 12))
    assert [phone.start for phone in timing.between(10, 22)] == pytest.approx([10, 12, 14], abs=0.01)


def test_phones_move_with_their_word(wren):
    (word,) = wren.say("Hello.").words
    assert [phone.end - 2 for phone in word.shifted(2).phones] == pytest.approx([phone.end for phone in word.phones])


def test_json_keeps_all_that_the_first_release_wrote_and_adds_phones(wren, tmp_path):
    old = json.loads((Path(__file__).parents[1] / "data/word-times-format1.json").read_bytes())
    speech = wren.say('<speak>It costs <mark name="price"/>$4.50.</speak>', seed=0)
    speech.save(tmp_path / "new.json")
    new = json.loads((tmp_path / "new.json").read_bytes())
    phones = [word.pop("phones") for word in new["words"]]
    for document in (old, new):  # times belong to the voice, and not to the format
        for each in document["words"] + document["marks"]:
            each.update({name: float for name, value in each.items() if isinstance(value, float)})
    assert json.dumps(new, default=str) == json.dumps(old, default=str)
    first = speech.words[1].phones[0]
    assert phones[1][0] == {"symbol": "k", "viseme": "kk", "start": round(first.start, 3), "end": round(first.end, 3)}
