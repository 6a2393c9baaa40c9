import numpy as np
import pytest

import parrotlet
from parrotlet import InputError, ParrotletWarning, load
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.routing import clauses_of
from parrotlet.text.tokens import tokens_of


def test_a_long_silence_comes_in_pieces(wren):
    text = '<speak>Hi<break time="{}s"/>there<mark name="end"/></speak>'
    chunks = list(wren.stream(text.format(59.5), seed=1))
    assert max(chunk.seconds for chunk in chunks) < 4
    short = wren.say(text.format(1.5), seed=1)
    assert sum(len(chunk.samples) for chunk in chunks) == len(short.samples) + 58 * wren.rate
    assert [mark.time for chunk in chunks for mark in chunk.marks] == pytest.approx([short.marks[0].time + 58])


def test_a_vendors_voice_warns_once_and_its_gender_chooses(wren):
    text = '<speak><voice xml:gender="Male" name="en-US-GuyNeural">Hi. Bye.</voice></speak>'
    with pytest.warns(ParrotletWarning, match="en-US-GuyNeural") as caught:
        speech = wren.say(text, seed=1)
    assert len(caught) == 1
    assert np.array_equal(speech.samples, load("finch").say("Hi. Bye.", seed=1).samples)


def test_a_speaker_is_chosen_by_name_and_then_by_number():
    speakers = ["2", "ann", "bob"]
    assert [Delivery(speaker=each).speaker_among(speakers) for each in ("bob", "1", 2, "2")] == [
        "bob",
        "ann",
        "bob",
        "2",
    ]
    for wrong in ("3", -1, "eve", True):
        with pytest.raises(InputError, match="from 0 to 2"):
            Delivery(speaker=wrong).check(speakers)


def test_a_long_sentence_is_cut_at_its_comma_or_before_a_conjunction():
    words = parrotlet.read("When the rain stopped, we walked down to the harbour and watched the boats come slowly in.")
    assert [clause[0].written for clause in clauses_of(words, 45)] == ["When", "we", "and"]


def test_no_clause_is_too_long_and_no_phone_is_lost():
    words = parrotlet.read("It cost $987,654,321.99, said Llanfairpwllgwyngyll.")
    clauses = list(clauses_of(words, 9))
    assert max(len(tokens_of(clause).phones) for clause in clauses) <= 10

    def phones(some):
        return [phone for word in some for group in word.phones for phone in group]

    assert [phone for clause in clauses for phone in phones(clause)] == phones(words)


def test_a_voice_keeps_a_text_in_another_accent_of_its_language():
    finch = load("finch")
    assert np.array_equal(*(finch.say("Fast car.", language=code, seed=1).samples for code in ("en", "en-GB")))


def test_quoted_speech_is_said_by_the_dialogue_voice(wren):
    finch = parrotlet.load("finch", threads=1)
    quoted = wren.say("“Go home now.”", dialogue_voice=finch.file.path, seed=1)
    assert quoted.samples.tolist() == finch.say("“Go home now.”", seed=1).samples.tolist()
    plain = wren.say("It's the dogs' bowl.", dialogue_voice="finch", seed=1)
    assert plain.samples.tolist() == wren.say("It's the dogs' bowl.", seed=1).samples.tolist()
    with pytest.warns(parrotlet.ParrotletWarning, match="finch does not speak zh"):
        wren.say("他说：“你好。”", dialogue_voice="finch")
