import os
import subprocess
import sys

import pytest

from parrotlet.corpus.metadata import files, list_corpus
from parrotlet.errors import InputError

LAYOUTS = {
    "beside": (
        "a.wav B.mp3 c.ogg",
        {"a.txt": "One\r\nline.\r\n", "b.LAB": "Two.".encode("utf-16"), "c.ogg.txt": "Three.", "README.txt": "Hi"},
        [("a", "One line.", None), ("B", "Two.", None), ("c", "Three.", None)],
    ),
    "by day": (
        "day1/day1_001.wav day1/x.wav day2/x.wav",
        {"day1/day1_001.txt": "One.", "day1/x.txt": "Two.", "day2/x.txt": "Three."},
        [("day1_001", "One.", None), ("day1/x", "Two.", None), ("day2/x", "Three.", None)],
    ),
    "parallel in each folder": (
        "mon/wav/1.wav tue/wav/1.wav",
        {"mon/txt/1.txt": "One.", "tue/txt/1.txt": "Two."},
        [("mon/wav/1", "One.", None), ("tue/wav/1", "Two.", None)],
    ),
    "VCTK": (
        "wav48/p225/p225_001_mic1.flac wav48/p225/p225_001_mic2.flac wav48/p226/p226_001.wav",
        {"txt/p225/p225_001.txt": "One.", "txt/p226/p226_001.txt": "Two.", "speaker-info.txt": "ID AGE"},
        [("p225_001_mic1", "One.", "p225"), ("p226_001", "Two.", "p226")],
    ),
    "LibriTTS": (
        "19/198/19_198_000000_000001.wav",
        {"19/198/19_198_000000_000001.original.txt": "1.", "19/198/19_198_000000_000001.normalized.txt": "One."},
        [("19_198_000000_000001", "One.", "19")],
    ),
    "LibriSpeech": (
        "19/198/19-198-0000.flac 26/495/26-495-0000.flac",
        {"19/198/19-198.trans.txt": "19-198-0000 SO ON", "26/495/26-495.trans.txt": "26-495-0000 TWO"},
        [("19-198-0000", "SO ON", "19"), ("26-495-0000", "TWO", "26")],
    ),
    "AISHELL": (
        "wav/train/S0002/BAC009S0002W0122.wav",
        {"transcript/aishell_transcript.txt": "BAC009S0002W0122 今天  天气 很 好"},
        [("BAC009S0002W0122", "今天天气很好", "S0002")],
    ),
    "Festival": (
        "wav/a1.wav",
        {"etc/txt.done.data": '( a1 "Well, one." )', "lab/a1.lab": "#\n0.1 125 pau\n0.2 125 w"},
        [("a1", "Well, one.", None)],
    ),
    "a lone table": ("a.wav", {"My lines.csv": "a,One.", "notes.txt": "Buy a mic."}, [("a", "One.", None)]),
    "a table in parts": (
        "wavs/a.wav wavs/b.wav",
        {"lists/train.txt": "wavs/a.wav|One.", "lists/val.txt": "wavs/b.wav|Two."},
        [("a", "One.", None), ("b", "Two.", None)],
    ),
    "a table for each speaker": (
        "speaker_a/audio/1.wav speaker_b/audio/1.wav",
        {"speaker_a/metadata.csv": "1|One.", "speaker_b/Metadata.TXT": "1|Two."},
        [("speaker_a/audio/1", "One.", "speaker_a"), ("speaker_b/audio/1", "Two.", "speaker_b")],
    ),
    "clutter": (
        "a.wav ._a.wav .trash/a.wav __MACOSX/a.wav me.training/a.wav",
        {"a.txt": "One.", "me.training/metadata.csv": "a|Old."},
        [("a", "One.", None)],
    ),
}


def rows(metadata):
    return [(entry.name, entry.text, entry.speaker) for entry in metadata.entries]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(corpus, layout):
    clips, texts, expected = LAYOUTS[layout]
    metadata = list_corpus(corpus(clips, texts))
    assert rows(metadata) == expected
    assert [problem for problem in metadata.problems if problem.left_out] == []


def test_folders_are_speakers_when_asked(corpus):
    texts = dict.fromkeys(["all/ann/mon/1.txt", "all/ann/tue/2.txt", "all/anna/3.txt", "all/4.txt"], "Hi.")
    metadata = list_corpus(corpus(" ".join(texts).replace(".txt", ".wav"), texts), columns="speaker")
    assert [entry.speaker for entry in metadata.entries] == ["ann", "ann", "anna"]
    assert list(map(str, metadata.problems)) == ["all/4.txt: all/4.wav has no speaker, and the corpus has 2"]


def test_problems_of_text_files(corpus):
    texts = {
        "x/a.txt": "Fine.",
        "x/b.txt": " \n",
        "x/c.txt": b"ok\ncaf\xe9",
        "x/d.txt": "0.0\t1.5\tHi",
        "x/e.txt": "Gone.",
    }
    metadata = list_corpus(corpus("x/a.wav x/b.wav x/c.wav x/d.wav y/e.wav y/f.m4a", texts))
    assert rows(metadata) == [("a", "Fine.", None)]
    expected = [
        "x/b.txt: the transcript of x/b.wav is empty",
        "x/c.txt: the file is not UTF-8 text (line 2)",
        "x/d.txt: holds timed labels",
        "x/e.txt: has no clip: tried x/e.*",
        "y/e.wav: has no transcript",
        "y/f.m4a: has no transcript, and is in a format that cannot be read",
    ]
    for problem, start in zip(metadata.problems, expected, strict=True):
        assert str(problem).startswith(start)


def test_a_second_metadata_file_is_named_and_can_be_chosen(corpus):
    root = corpus("a.wav", {"metadata.csv": "a|Old.", "metadata.txt": "a\tNew."})
    metadata = list_corpus(root)
    assert (metadata.entries[0].text, metadata.problems[0].place) == ("Old.", "metadata.txt")
    assert list_corpus(root / "metadata.txt").entries[0].text == "New."


@pytest.mark.parametrize(
    ("clips", "texts", "path", "message"),
    [
        ("", {}, "nowhere", "does not exist"),
        ("", {}, "", "no audio files"),
        ("", {"metadata.csv": "a|One."}, "", "no audio files.*no clip is named 'a'"),
        ("a.wav", {}, "", "no transcripts: write what is said in a.wav"),
        ("a.wav", {}, "a.wav", "is not a corpus"),
        ("a.m4a", {"a.txt": "One."}, "", "convert it to WAV or FLAC"),
        ("a.wav", {"lines.xlsx": "PK"}, "", "lines.xlsx is a workbook: save it as CSV"),
        ("a.wav", {"lines.xlsx": "PK"}, "lines.xlsx", "is a workbook"),
        ("a.wav", {"lines.txt": b"a|caf\xe9"}, "", "lines.txt: the file is not UTF-8"),
        ("a.wav", {"all.csv": "a|One.", "some.csv": "a|One."}, "", "both all.csv and some.csv list a.wav"),
        ("a.wav", {"a.txt": "la " * 400_000}, "", "larger than 1 MB"),
        ("d/" * 40 + "a.wav", {}, "", "more than 32 deep"),
        ("a.wav", {"a.docx": "PK"}, "", "a.docx is not plain text"),
        ("a.wav", {"a.txt": r"{\rtf1 One.}"}, "", "is rich text"),
        ("wavs/a.wav", {"metadata.csv": "a|One."}, "wavs", "give the folder above"),
    ],
    ids=range(15),
)
def test_nothing_to_list(corpus, clips, texts, path, message):
    with pytest.raises(InputError, match=message):
        list_corpus(corpus(clips, texts) / path)


def test_a_manifest_of_json_lines_is_found_and_its_bad_lines_are_named(corpus):
    lines = ['{"audio_filepath": "/old/a.wav", "text": "One.", "speaker": 7}', '{"audio_filepath": "b.wav", "te']
    metadata = list_corpus(corpus("a.wav b.wav", {"train.json": "\n".join(lines), "config.json": '{"rate": 8000}'}))
    assert [(entry.text, entry.speaker, entry.place) for entry in metadata.entries] == [("One.", "7", "train.json:1")]
    assert [problem.place for problem in metadata.problems if problem.left_out] == ["train.json:2", "b.wav"]


def test_too_many_files(corpus, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILES", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        list_corpus(corpus("a.wav b.wav c.wav"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")
def test_links_are_followed_once_and_pipes_never_opened(corpus):
    root = corpus("takes/a.wav ../far/b.wav ../other/c.wav", {"takes/a.txt": "One.", "../far/b.txt": "Two."})
    links = {"again": "takes", "takes/loop": "..", "up": "..", "far": "../far", "self.wav": "self.wav"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    for name in ("metadata.csv", "pipe.wav"):
        os.mkfifo(root / name)
    metadata = list_corpus(root)
    assert [entry.audio for entry in metadata.entries] == [root / "far/b.wav", root / "takes/a.wav"]
    assert [problem.place for problem in metadata.problems] == ["pipe.wav", "self.wav"]
    with pytest.raises(InputError, match="is not a corpus"):
        list_corpus(root / "metadata.csv")


def test_listing_imports_nothing_heavy():
    code = "import sys, parrotlet.corpus.metadata; print(*sys.modules)"
    assert not {"torch", "numpy"} & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_with_ffmpeg_a_phones_recording_is_listed(corpus, monkeypatch):
    monkeypatch.setattr("parrotlet.corpus.metadata.claims.has_ffmpeg", lambda: True)
    (entry,) = list_corpus(corpus("a.m4a", {"a.txt": "One."})).entries
    assert entry.audio.name == "a.m4a"
