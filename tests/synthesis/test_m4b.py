"""What needs ffmpeg, with ffprobe as the judge."""

import json
import os
import re
import shutil
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import soundfile

from parrotlet import InputError, OutputError, ParrotletWarning
from parrotlet.audio.encoding import Encoder
from parrotlet.audio.files import save_audio
from parrotlet.corpus.recording import read_recording
from parrotlet.documents.books import book_of
from parrotlet.documents.epub import Cover
from parrotlet.documents.subtitles import read_subtitles
from parrotlet.synthesis.book import record_book
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.m4b import record_m4b
from parrotlet.synthesis.narration import Narration

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg") and not os.environ.get("CI"), reason="needs ffmpeg")

TEXT = "---\ntitle: Birds\nauthor: A. Writer\n---\n# Wren\nIt sings.\n# Finch\nIt eats seed.\n"
PROSE = "The tide came in over the flats, and the birds rose. Nobody saw them go! Why would anyone look up? " * 3


def png(side=200):
    """Of noise, so that it is larger than a page of Ogg."""
    rows = b"".join(b"\0" + row.tobytes() for row in np.random.default_rng(0).integers(0, 256, (side, 3 * side), "u1"))
    chunks = [b"IHDR" + struct.pack(">II5B", side, side, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)


def book(text=TEXT, cover=None):
    return book_of(text, "markdown", "birds.md")._replace(cover=cover and Cover(cover, "image/png"))


def ffmpeg(path, *options):
    return subprocess.run(["ffmpeg", "-nostdin", "-i", path, *options, "-"], capture_output=True, check=True)


def probe(path):
    options = "-v error -show_format -show_streams -show_chapters -of json".split()
    return json.loads(subprocess.check_output(["ffprobe", *options, Path(path).absolute()]))


def decoded(path):
    return np.frombuffer(ffmpeg(path, "-f", "f32le").stdout, np.float32)


def cover_of(path):
    return ffmpeg(path, "-map", "0:v", "-c", "copy", "-f", "image2pipe").stdout


def loudness(path):
    log = ffmpeg(path, "-vn", "-af", "ebur128=peak=true", "-f", "null").stderr.decode()
    return [float(re.findall(rf"{name}: +(\S+)", log)[-1]) for name in (" I", "Peak")]


def place_of(part, whole):
    size = 2 * len(whole)
    return np.fft.irfft(np.fft.rfft(whole, size) * np.fft.rfft(part, size).conj()).argmax()


@pytest.fixture
def narration(wren):
    return Narration(wren, Delivery(seed=1), wren.rate)


def test_chapters_and_subtitles_do_not_drift(narration, wren, tmp_path):
    verses = [f"# Verse {number}\nIt sings {7 * number} times.\n" for number in range(1, 13)]
    path = tmp_path / "book.m4b"
    record_m4b(book("".join(verses), png()), path, narration, subtitles=["srt", "vtt", "json"])
    assert sorted(each.suffix for each in tmp_path.iterdir()) == [".json", ".m4b", ".srt", ".vtt"]
    assert cover_of(path) == png()
    audio, words = decoded(path), json.loads(path.with_suffix(".json").read_text())["words"]
    srt, vtt = (read_subtitles(path.with_suffix(suffix).read_text()) for suffix in (".srt", ".vtt"))
    assert [cue[:3] for cue in srt] == [cue[:3] for cue in vtt]
    assert re.findall(r"(?m)^\d+$", path.with_suffix(".srt").read_text()) == [str(n) for n in range(1, 25)]
    for index, (chapter, verse) in enumerate(zip(probe(path)["chapters"], verses, strict=True)):
        alone = wren.say(verse, markup="markdown", seed=1)
        start = place_of(alone.samples, audio) / wren.rate
        assert chapter["tags"]["title"] == f"Verse {index + 1}"
        assert float(chapter["start_time"]) == pytest.approx(start, abs=0.002)
        assert srt[2 * index].start == words[6 * index]["start"]
        assert words[6 * index]["start"] == pytest.approx(start + alone.words[0].start, abs=0.002)


def test_titles_stay_text_and_paths_stay_paths(narration, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    titles = ["a=b; #c \\ %d $(x) 第一", "[CHAPTER] -y \\"]
    chapters = [chapter._replace(title=title) for chapter, title in zip(book().chapters, titles, strict=True)]
    name = "-y %d.m4b" if os.name == "nt" else "pipe:-y %d.m4b"
    odd = book()._replace(title="-i x\n[CHAPTER]\\", author=";me", chapters=chapters)
    record_m4b(odd, name, narration)
    found = probe(name)
    assert [chapter["tags"]["title"] for chapter in found["chapters"]] == titles
    assert [found["format"]["tags"][tag] for tag in ("title", "artist")] == [odd.title, odd.author]
    assert list(tmp_path.iterdir()) == [tmp_path / name]


def test_a_stopped_book_carries_on_and_the_old_file_stays_until_then(narration, tmp_path):
    def stop(progress):
        if progress.stage == "joining":
            raise KeyboardInterrupt

    path = tmp_path / "book.m4b"
    path.write_bytes(b"old")
    for text in ("# Other\nA book that was given up.", TEXT):
        with pytest.raises(KeyboardInterrupt):
            record_m4b(book(text), path, narration, progress=stop)
    assert path.read_bytes() == b"old"
    (tmp_path / "book.m4b.parts/02 Finch.aac").write_bytes(b"")  # as after a power cut
    recorded = record_m4b(book(TEXT + "# Lark\nIt soars."), path, narration)
    assert (len(recorded.kept), len(recorded.written), len(probe(path)["chapters"])) == (1, 2, 3)
    assert list(tmp_path.iterdir()) == [path]


def test_subtitles_of_the_users_are_refused_before_any_work(narration, tmp_path):
    (tmp_path / "book.srt").write_text("mine")
    with pytest.raises(OutputError, match="would be lost"):
        record_m4b(book(), tmp_path / "book.m4b", narration, subtitles=["srt"])
    assert list(tmp_path.iterdir()) == [tmp_path / "book.srt"]


def test_a_damaged_cover_does_not_cost_the_book(narration, tmp_path):
    with pytest.warns(ParrotletWarning, match="cover"):
        record_m4b(book(cover=png()[:20]), tmp_path / "book.m4b", narration)
    assert len(probe(tmp_path / "book.m4b")["chapters"]) == 2


@pytest.mark.parametrize("output", [["book.m4b"], ["out.m4a"], ["book/", "--format", "m4a"]])
def test_without_ffmpeg_nothing_is_begun(output, tmp_path):
    command = [sys.executable, "-m", "parrotlet", "say", "-f", "missing.epub", "-o", *output]
    result = subprocess.run(command, cwd=tmp_path, env={**os.environ, "PATH": ""}, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines()), list(tmp_path.iterdir())) == (1, 1, [])
    assert "needs ffmpeg" in result.stderr


@pytest.mark.parametrize("kind", ["mp3", "flac", "opus", "wav", "m4a"])
def test_a_folders_files_have_the_cover_and_an_audiobooks_loudness(kind, wren, tmp_path):
    (path,) = record_book(book(f"# Tide\n{PROSE}", png()), tmp_path, wren, Delivery(seed=1), audio_format=kind).written
    assert cover_of(path) == png()
    lufs, peak = loudness(path)
    assert lufs == pytest.approx(-19, abs=0.7)
    assert peak < -3
    assert "Tide" in json.dumps([each.get("tags") for each in (probe(path)["format"], probe(path)["streams"][0])])
    if kind != "m4a":
        assert len(soundfile.read(path)[0]) == len(wren.say(f"# Tide\n{PROSE}", markup="markdown").samples)


@pytest.mark.parametrize("volume", [1, 0.5])
def test_every_voice_is_brought_to_one_loudness(any_voice, volume, tmp_path):
    text = "潮水漫过浅滩，鸟儿都飞了起来。没有人看见它们离开。" * 3 if any_voice.language == "zh" else PROSE
    record_m4b(book(text), tmp_path / "a.m4b", Narration(any_voice, Delivery(volume=volume, seed=1), any_voice.rate))
    lufs, peak = loudness(tmp_path / "a.m4b")
    assert lufs == pytest.approx(-19 + 20 * np.log10(volume), abs=0.7)
    assert peak < -3


def test_aac_is_the_same_however_it_was_cut(wren):
    def encoded(count):
        encoder = Encoder("aac", wren.rate)
        for piece in np.array_split(samples, count):
            encoder.add(piece)
        encoder.close()
        return encoder.take()

    samples = wren.say(PROSE).samples
    assert encoded(1) == encoded(37) != b""


def test_an_encoder_that_is_dropped_leaves_no_process():
    encoder = Encoder("aac", 24_000)
    process = encoder._codec._ffmpeg._process
    del encoder
    assert process.poll() is not None


def test_m4a_is_written_and_read_back_in_time(wren, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    speech, path = wren.say(PROSE, seed=1), Path("-take.m4a")
    speech.save(path)
    samples = read_recording(path).samples
    assert 0 <= len(samples) - len(speech.samples) < 2048
    assert np.corrcoef(decoded(path.absolute())[: len(speech.samples)], speech.samples)[0, 1] > 0.99
    path.write_bytes(path.read_bytes()[:-20_000])
    with pytest.raises(InputError, match=r"take\.m4a cannot be decoded"):
        read_recording(path)


def test_an_interruption_leaves_the_old_m4a(tmp_path):
    def pieces():
        yield np.zeros(24_000, np.float32)
        raise KeyboardInterrupt

    (tmp_path / "out.m4a").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        save_audio(tmp_path / "out.m4a", pieces(), 24_000)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_playlist_is_no_recording(wren, tmp_path):
    wren.say("Hello there.").save(tmp_path / "other.wav")
    (tmp_path / "take.m4a").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="cannot be decoded"):
        read_recording(tmp_path / "take.m4a")
