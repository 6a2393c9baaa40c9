"""No command loses a file, and files read alike in any encoding."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import soundfile

from parrotlet.cli import main
from parrotlet.files import replacing

PARROTLET = [sys.executable, "-m", "parrotlet"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def run(command):
    return main(command.split())


@pytest.fixture
def refused(capsys):
    def refused(command):
        before = contents()
        assert run(command) == 1
        assert contents() == before
        return capsys.readouterr().err

    return refused


@posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("options", ["-f words.txt", "Hi --lexicon words.txt"])
@pytest.mark.parametrize("name", ["out.wav", "out.srt"])
def test_an_input_is_never_replaced(refused, link, options, name):
    Path("words.txt").write_text("nginx = engine x")
    link("words.txt", name)
    assert "an input" in refused(f"say {options} -o out.wav --subtitles srt")


def test_nor_is_the_file_behind_standard_input():
    Path("talk.wav").write_text("Hello.")
    with Path("talk.wav").open() as file:
        assert b"an input" in subprocess.run([*PARROTLET, "say", "-o", "talk.wav"], stdin=file, stderr=-1).stderr


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("json", '{"name": "my-app"}'),
        ("json", '{"format": 1, "words": ["mine"]}'),
        ("srt", "My notes"),
        ("srt", "1\n00:00:01,000 --> 00:00:02,000\n<i>Typed by hand.</i>\n\n"),
        ("vtt", "WEBVTT\n\nNOTE mine\n\n"),
    ],
)
def test_a_file_that_was_not_named_is_never_replaced(refused, kind, text):
    Path(f"package.{kind}").write_text(text)
    assert f"package.{kind}" in refused(f"say Hello -o package.wav --subtitles {kind}")
    for _ in range(2):
        assert run("say Hello -o package.wav") == 0
    assert Path(f"package.{kind}").read_text() == text


def test_subtitles_follow_their_audio(capsys):
    every = "-o a.wav --subtitles srt --subtitles vtt --subtitles json"
    assert main(["say", "Is 3 < 4, {or} a --> b? 你好。", *every.split()]) == run(f"say Two. {every}") == 0
    Path("a.vtt").write_bytes(Path("a.vtt").read_bytes().replace(b"Two", b"2"))
    assert run("say Three. -o a.wav --subtitles json") == 0
    assert set(contents()) == {"a.wav", "a.json", "a.vtt"}
    assert "a.vtt is kept" in capsys.readouterr().err


def test_the_draft_of_a_killed_run_is_cleared_and_that_of_a_live_one_is_not():
    with subprocess.Popen([*PARROTLET, "say", "The tide came in. " * 1500, "-o", "x.wav"]) as killed:
        while not list(Path().glob("*.part")) and killed.poll() is None:
            time.sleep(0.01)
        killed.kill()
    (draft,) = Path().glob("*.part")
    assert run("say Hi -o x.wav") == 0
    assert not draft.exists()
    with replacing("live.txt") as file:
        subprocess.run([*PARROTLET, "say", "Hi", "-o", "x.wav"], check=True)
        file.write(b"whole")
    assert set(contents()) == {"x.wav", "live.txt"}


@pytest.mark.parametrize("copies", [1, 2])
def test_an_mp3_is_read_past_the_length_that_it_seems_to_have(copies):
    assert run("say The tide came in over the flats. -o one.mp3") == 0
    headerless = Path(__file__).parents[1] / "data/vbr-no-header.mp3"
    data, seconds = (headerless.read_bytes(), 3.73)
    if copies > 1:
        data, seconds = Path("one.mp3").read_bytes() * copies, soundfile.info("one.mp3").duration * copies
    Path("in.mp3").write_bytes(data)
    assert run("vocode in.mp3 -o out.wav") == 0
    assert soundfile.info("out.wav").duration == pytest.approx(seconds, abs=0.25)


@pytest.mark.parametrize(
    ("name", "text", "codec", "option"),
    [
        ("a.txt", "The café is open.", "utf-16", ""),
        ("a.txt", "The café isn’t open.", "cp1252", "--encoding cp1252"),
        ("a.txt", "你好，世界。", "gbk", "--encoding GB2312"),
        ("a.html", "<meta charset=gbk><p>你好，世界。", "gbk", ""),
        ("a.page", "<meta charset=latin1><p>The café isn’t open.", "cp1252", "--markup html"),
        ("a.ssml", '<?xml version="1.0" encoding="ISO-8859-1"?><speak>The café.</speak>', "latin-1", ""),
    ],
)
@pytest.mark.parametrize("same_for_lexicon", [False, True])
def test_encodings_read_as_utf8_does(capsys, name, text, codec, option, same_for_lexicon):
    lexicon = "café = bistro\n"
    Path("words.txt").write_bytes(lexicon.encode())
    Path(name).write_bytes(text.encode("utf-8-sig"))
    assert run(f"read -f {name} --lexicon words.txt {option}") == 0
    expected = capsys.readouterr()
    Path(name).write_bytes(text.encode(codec))
    if same_for_lexicon:
        Path("words.txt").write_bytes(lexicon.encode(codec if "--encoding" in option else "utf-16"))
    assert run(f"read -f {name} --lexicon words.txt {option}") == 0
    assert capsys.readouterr() == expected
    assert ("bistro" in expected.out) == ("café" in text)
