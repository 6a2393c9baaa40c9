import numpy as np
import pytest

from parrotlet import InputError, ParrotletWarning, load
from parrotlet.synthesis.delivery import Delivery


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
