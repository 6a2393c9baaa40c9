import subprocess
import sys

import numpy as np
import pytest
import soundfile

from parrotlet import InputError, NothingToSayError, ParrotletWarning, Speech
from parrotlet.documents.subtitles import read_subtitles
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.dubbing import dub
from parrotlet.synthesis.narration import Narration
from parrotlet.synthesis.subtitles import clock

LINE = "The tide came in over the flats, and the birds rose."

pytestmark = pytest.mark.filterwarnings("error::parrotlet.ParrotletWarning")


def srt(*cues):
    return "".join(f"{n}\n{clock(start)} --> {clock(end)}\n{text}\n\n" for n, (start, end, text) in enumerate(cues, 1))


@pytest.fixture
def chunks(wren):
    return lambda *cues: dub(read_subtitles(srt(*cues)), Narration(wren, Delivery(seed=1), wren.rate), srt(*cues))


def sounding(speech, start, end):
    """When the sound between two times starts and ends."""
    loud = np.flatnonzero(np.abs(speech.samples[int(start * speech.rate) : int(end * speech.rate)]) > 0.01)
    return start + loud[0] / speech.rate, start + loud[-1] / speech.rate


def test_each_cue_starts_at_its_time_in_any_order(chunks):
    speech = Speech.joined(chunks((9, 12, "Goodbye now."), (1.5, 4, "Hello there.")))
    assert speech.seconds == 12
    assert [sounding(speech, *part)[0] for part in ((0, 6), (6, 12))] == pytest.approx([1.5, 9], abs=0.05)
    assert [word.written for word in speech.words] == ["Hello", "there", "Goodbye", "now"]
    assert [word.start for word in speech.words[::2]] == pytest.approx([1.5, 9], abs=0.1)


def test_a_tight_cue_is_only_as_much_faster_as_it_needs(chunks):
    natural = sounding(Speech.joined(chunks((0, 9, LINE))), 0, 9)[1]
    room = round(natural / 1.15, 3)
    assert 0.9 * room < sounding(Speech.joined(chunks((0, room, LINE))), 0, 9)[1] <= room


@pytest.mark.parametrize("second_start", [1.2, 2])
def test_cues_that_cannot_fit_are_listed_and_said_whole(chunks, second_start):
    with pytest.warns(ParrotletWarning) as caught:
        speech = Speech.joined(chunks((1, 2, LINE), (second_start, 6, "Next."), (8, 10, "Last.")))
    first, second = (str(each.message) for each in caught)
    assert all(part in first for part in ("00:00:01.000", "ends", "The tide"))
    assert all(part in second for part in ("starts", "Next"))
    *line, following, last = speech.words
    assert len(line) == len(LINE.split())
    assert line[-1].start < following.start
    assert last.start == pytest.approx(8, abs=0.1)


def test_a_long_gap_comes_in_small_pieces(chunks, wren):
    sizes = [len(chunk.samples) for chunk in chunks((0, 2, "One."), (3600, 3602, "Two."))]
    assert (sum(sizes), max(sizes)) == (3602 * wren.rate, 2 * wren.rate)


def test_a_sentence_that_goes_on_in_the_next_cue_gets_no_full_stop(chunks):
    words = Speech.joined(chunks((0, 3, "It came"), (3, 6, "and went"))).words
    assert [word.punctuation for word in words] == ["", ",", "", "."]


def test_refusals(chunks):
    with pytest.raises(InputError, match="24 hours"):
        next(chunks((0, 90_000, "One.")))
    with pytest.raises(NothingToSayError):
        next(chunks((0, 1, "...")))


def test_the_command_dubs_webvtt(tmp_path):
    (tmp_path / "film.vtt").write_text("WEBVTT\n\n00:03.000 --> 00:05.000\n<v Ann>Hello there.\n")
    command = "-m parrotlet say -f film.vtt -o dub.wav --sample-rate 48000 --subtitles srt".split()
    subprocess.run([sys.executable, *command], cwd=tmp_path, check=True)
    speech = Speech(*soundfile.read(tmp_path / "dub.wav"))
    assert (speech.rate, speech.seconds) == (48_000, 5)
    assert sounding(speech, 0, 5)[0] == pytest.approx(3, abs=0.05)
    (cue,) = read_subtitles((tmp_path / "dub.srt").read_text())
    assert (cue.text, cue.start) == ("Hello there.", pytest.approx(3, abs=0.1))


@pytest.mark.parametrize(
    "times",
    ["00:00:03,000 - 00:00:04,000", "-00:00:03,000 --> 00:00:04,000", "00:00:03,000 --> 00:00:1O,000", "0:03.0 -->"],
)
def test_broken_times_are_named_and_not_spoken(times):
    with pytest.raises(InputError, match="line 6 has"):
        read_subtitles(f"1\n00:00:01,000 --> 00:00:02,000\n10:00 - 11:00\n\n2\n{times}\nTwo.\n")


def test_words_with_no_times_are_refused():
    with pytest.raises(InputError, match="no cue's times"):
        read_subtitles("Only words.\n")


@pytest.mark.parametrize(
    "cue",
    [
        "00:00:01,500 --> 00:00:02,000 Note: one.",
        "00:00:01:500 --> 00:00:02:000\nNote: one.",
        "00:00:01,500 --> 00:00:02,000  X1:40 X2:600 Y1:20 Y2:50 \nNote: one.",
        "00:01.500 --> 00:02.000 align:start position:0%\nNote: one.",
    ],
)
def test_a_line_of_times_loses_no_word_or_fraction(cue):
    assert [each[:3] for each in read_subtitles(f"1\n{cue}\n")] == [(1.5, 2.0, "Note: one.")]
