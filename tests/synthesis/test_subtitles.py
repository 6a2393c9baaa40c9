import html
import json
import re

import pytest

TEXT = (
    "“Wait—don’t go,” said Dr. Lee (who had paid $4.50). The road down to the harbour was long and dark,\n"
    "and nobody who set out on it after sunset had ever been known to arrive before the last ferry left."
)


def cues(speech, path):
    speech.save(path)
    found = re.findall(
        r"(\d\d):(\d\d):(\d\d[.,]\d{3}) --> (\d\d):(\d\d):(\d\d[.,]\d{3})\n(.+?)\n\n", path.read_text("utf-8"), re.S
    )

    def seconds(hours, minutes, rest):
        return 3600 * int(hours) + 60 * int(minutes) + float(rest.replace(",", "."))

    return [(seconds(*cue[:3]), seconds(*cue[3:6]), cue[6]) for cue in found]


@pytest.mark.parametrize(("suffix", "opening"), [("srt", "1\n00:00:00,"), ("VTT", "WEBVTT\n\n00:00:00.")])
def test_cues_show_the_text_as_written_in_short_lines(wren, tmp_path, suffix, opening):
    speech, path = wren.say(TEXT), tmp_path / f"out.{suffix}"
    shown = cues(speech, path)
    assert path.read_text("utf-8").startswith(opening)
    assert " ".join(text for *_, text in shown).split() == TEXT.split()
    assert all(text.count("\n") <= 1 and max(map(len, text.splitlines())) <= 42 for *_, text in shown)
    times = [time for start, end, _ in shown for time in (start, end)]
    assert times == sorted(times)
    assert times[0] == pytest.approx(speech.words[0].start, abs=0.001)
    assert times[-1] <= speech.seconds


def test_markup_is_not_shown(wren, tmp_path):
    speech = wren.say("# Title\n\nRead [the guide](https://example.com), *now*!", markup="markdown")
    assert [text for *_, text in cues(speech, tmp_path / "out.srt")] == ["Title", "Read the guide, now!"]


def test_mandarin_gets_no_spaces(wren, tmp_path):
    text = "他说：“我买了2本书，一共58元。”"
    assert "".join(shown for *_, shown in cues(wren.say(text), tmp_path / "out.srt")) == text


def test_text_stays_text(wren, tmp_path):
    speech = wren.say("one two three")
    tricks = ["<b>x</b>", "{\\an8}&amp;", "00:00:09,000 --> 00:00:10,000"]
    speech.words = [word._replace(written=trick) for word, trick in zip(speech.words, tricks, strict=True)]
    for suffix, undo in (("vtt", html.unescape), ("srt", lambda text: text.replace("\u2060", ""))):
        text = " ".join(text for *_, text in cues(speech, tmp_path / f"out.{suffix}"))
        assert not re.search("<b>|-->" + r"|{\\" * (suffix == "srt"), text)
        assert undo(text).split() == " ".join(tricks).split()


def test_json_has_every_word(wren, tmp_path):
    speech = wren.say(TEXT)
    speech.save(tmp_path / "out.json")
    words = json.loads((tmp_path / "out.json").read_text("utf-8"))["words"]
    assert [TEXT[slice(*word["span"])] for word in words] == [word.written for word in speech.words]
    assert [word["start"] for word in words] == pytest.approx([word.start for word in speech.words], abs=0.001)
