import hashlib
import json
import os
import shutil
import sys

import numpy as np
import praatio.textgrid
import pytest
import soundfile

import parrotlet
from parrotlet.cli import main
from parrotlet.corpus import alignment_files
from parrotlet.corpus.alignment import corpus_aligner
from parrotlet.corpus.prompts import prompts
from parrotlet.corpus.segmentation import clip_of, held_out_texts
from parrotlet.corpus.source import Corpus, Source
from parrotlet.corpus.transcript import read_transcript


@pytest.fixture
def corpus(strangers_corpus, tmp_path):
    return shutil.copytree(strangers_corpus, tmp_path / "corpus")


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main([*map(str, arguments), "--threads", "2"]) == status
        return "".join(capsys.readouterr())

    return run


def rows_of(corpus):
    return dict(line.split("|") for line in (corpus / "metadata.csv").read_text("utf-8").splitlines())


def write_rows(corpus, rows):
    (corpus / "metadata.csv").write_text("".join(f"{name}|{text}\n" for name, text in rows.items()), "utf-8")


def add(corpus, name, text, *parts):
    soundfile.write(corpus / f"{name}.wav", np.concatenate(parts), 22_050)
    write_rows(corpus, rows_of(corpus) | {name: text})


def hiss(seconds):
    return np.random.default_rng(1).normal(0, 4e-4, round(22_050 * seconds))


def clips_of(corpus, name):
    validation = Corpus(Source(corpus)).validation(2)
    made = validation.usable(lambda aligned, segments: [clip_of(aligned, each) for each in segments])
    return [clip for clips in made for clip in clips if name in (None, clip.entry.name)], validation


def named(report):
    return {line.split(":")[1] for line in report.splitlines() if line.startswith("metadata.csv:")}


def test_a_clean_corpus_has_no_clip_named_and_is_not_changed(corpus, run):
    def digest():
        return {path: hashlib.sha256(path.read_bytes()).digest() for path in corpus.iterdir()}

    before, report = digest(), run("check", corpus)
    assert not named(report)
    assert "from 20 of 20 recordings" in report
    assert digest() == before


def test_all_problems_are_told_at_once_by_line(corpus, run, stranger):
    rows = rows_of(corpus)
    rows["take1"], rows["take8"] = rows["take8"], rows["take1"]
    rows["take2"] = " ".join(rows["take2"].split()[:3])
    rows["take3"] = " ".join([rows["take3"]] * 5)
    rows["take9"] = "?!"
    rows["take10"] = "Say it{X9 Q} now."
    write_rows(corpus, rows)
    (corpus / "take4.wav").unlink()
    (corpus / "take5.wav").write_bytes(b"")
    soundfile.write(corpus / "take6.wav", (9 * stranger(rows["take6"]).samples).clip(-1, 1), 22_050)
    report = run("check", corpus)
    left_out, used = report.split("Left out:")[1].split("Used all the same:")
    assert named(left_out) == {"2", "3", "4", "5", "6", "9", "10", "11"}
    for cause in ("does not match", "before its text does", "empty", "no word", "in braces", "X9"):
        assert cause in left_out
    assert named(used) == {"7"}
    assert "clipped" in used
    assert "from 12 of 18" in used


def test_shifted_rows_leave_nothing_usable(corpus, run):
    rows = rows_of(corpus)
    write_rows(corpus, dict(zip(rows, np.roll(list(rows.values()), 1), strict=True)))
    report = run("check", corpus, status=1)
    assert "no recording is usable" in report
    assert "are the rows shifted" in report


def test_when_nothing_decodes_the_last_line_says_so(corpus, run):
    for path in corpus.glob("*.wav"):
        path.write_bytes(b"\x1aE\xdf\xa3 is how WebM begins, which browsers record" * 9)
    last = run("check", corpus, status=1).splitlines()[-1]
    assert all(part in last for part in ("no recording is usable", "take0.wav cannot be decoded", "ffmpeg"))


def test_long_recordings_are_not_all_held_at_once(corpus, monkeypatch):
    read, heard = [], corpus_aligner.CorpusAligner._loaded
    monkeypatch.setattr(
        corpus_aligner.CorpusAligner, "_loaded", lambda self, entry: read.append(entry) or heard(self, entry)
    )
    monkeypatch.setattr(corpus_aligner, "_FITTING_SECONDS", 1)
    monkeypatch.setattr(
        corpus_aligner, "_SECONDS_AT_ONCE", 2.5 * max(soundfile.info(p).duration for p in corpus.glob("*.wav"))
    )
    assert Corpus(Source(corpus)).validation(8).aligner.threads == 2
    assert len(read) == 1


@pytest.mark.parametrize(
    ("texts", "count"), [("a", 0), ("ab", 0), ("abc", 1), ("abcde" * 20, 1), ("abcdef", 2), (range(9999), 32)]
)
def test_a_small_corpus_keeps_most_of_its_clips_to_learn_from(texts, count):
    texts = list(map(str, texts))
    assert len(held_out := held_out_texts(texts)) == count
    assert not {*held_out[:1]} & {*held_out_texts(texts + held_out[:1] * len(texts))}


def test_it_shows_readings_guesses_and_missing_phones(corpus, run, stranger):
    text = "Dr. Zorblatt paid $4 in 1999."
    add(corpus, "figures", text, stranger(text).samples)
    report = run("check", corpus)
    for line in ("1999 = nineteen ninety", "Zorblatt = Z", "Phones that are missing", "dB below the speech"):
        assert line in report


def test_mandarin_is_recognised_and_checked(tmp_path, run, stranger):
    myna, lines = parrotlet.load("myna", threads=1), [*prompts("zh")[40:51], "我每天用 WiFi 看新闻。"]
    for index, line in enumerate(lines):
        stranger(line, myna).save(tmp_path / f"{index}.flac")
    write_rows(tmp_path, dict(enumerate([lines[5], *lines[1:]])))
    report = run("check", tmp_path)
    assert "in Mandarin" in report
    assert named(report) == {"1"}


@pytest.mark.parametrize(
    ("text", "language", "index", "pronunciation"),
    [("I read{R EH1 D} A & B <1>.", "en", 1, "R EH1 D"), ("好，行{hang2}。", "zh", 1, "hang2")],
)
def test_braces_give_the_speakers_pronunciation(text, language, index, pronunciation):
    assert read_transcript(text, language, None).words[index].pronunciation == pronunciation


def test_a_transcribers_marks_of_noise_are_not_words():
    words, skipped = read_transcript("[breath] Come in, <UNK> and [please sit] down.", "en", None)
    assert (" ".join(word.written for word in words), skipped) == ("Come in and please sit down", ["[breath]", "<UNK>"])


def test_clips_are_trimmed_and_filled_by_their_tokens(corpus):
    clips, _ = clips_of(corpus, None)
    for clip in clips:
        assert clip.steps.min() >= 1
        assert len(clip.steps) == len(clip.tokens.phones) == len(clip.heard_seconds) - 1
        assert clip.steps.sum() * 600 == len(clip.samples)
        assert abs(clip.samples[[0, -1]]).max() < 1e-4


def test_silence_is_trimmed_and_an_unmarked_pause_gets_a_comma(corpus, stranger):
    one, two = stranger("The kettle on the stove").samples, stranger("began to sing at noon.").samples
    add(corpus, "paused", "The kettle on the stove began to sing at noon", hiss(3), one, hiss(0.5), two, hiss(4))
    [clip], _ = clips_of(corpus, "paused")
    assert [(word.written, word.punctuation) for word in clip.words if word.punctuation] == [
        ("stove", ","),
        ("noon", "."),
    ]
    assert len(clip.samples) / 24_000 == pytest.approx(0.5 + (len(one) + len(two)) / 22_050, abs=0.2)
    assert clip.steps[clip.tokens.words[4][1]] * 0.025 == pytest.approx(0.7, abs=0.2)


def test_a_long_recording_is_cut_at_pauses_and_loses_only_what_is_wrong(corpus, stranger):
    lines = prompts("en")[60:80]
    parts = [
        part
        for line in ["This reading is in the public domain.", *lines]
        for part in (stranger(line).samples, hiss(0.4))
    ]
    add(corpus, "chapter", " ".join(lines), *parts)
    clips, validation = clips_of(corpus, "chapter")
    assert max(len(clip.samples) for clip in clips) < 12.5 * 24_000
    assert all(clip.words[-1].punctuation in ".?!…" for clip in clips)
    written = [word.written for word in parrotlet.read(" ".join(lines))]
    kept = [word.written for clip in clips for word in clip.words]
    assert len(kept) > 0.75 * len(written)
    assert kept == written[-len(kept) :]
    assert [problem.message[:12] for _, problem in validation.suspects] == ["chapter from"]


def test_align_finds_each_word_and_writes_what_praat_reads(corpus, run, stranger, tmp_path):
    run("align", corpus, "-o", tmp_path / "times")
    errors = []
    for name, text in rows_of(corpus).items():
        words = json.loads((tmp_path / f"times/{name}.json").read_bytes())["words"]
        errors += [found["start"] - true.start for found, true in zip(words, stranger(text).words, strict=True)]
        grid = praatio.textgrid.openTextgrid(tmp_path / f"times/{name}.TextGrid", includeEmptyIntervals=False)
        assert [tuple(each) for each in grid.getTier("words").entries] == [
            (word["start"], word["end"], word["written"]) for word in words
        ]
        assert all(phone["end"] > phone["start"] for word in words for phone in word["phones"])
    assert np.mean(np.abs(errors) < 0.06) > 0.9


def test_align_replaces_its_own_files_but_not_corrected_ones(corpus, run, tmp_path):
    for _ in range(2):
        run("align", corpus, "-o", tmp_path / "times")
    grid = tmp_path / "times/take3.TextGrid"
    grid.write_bytes(corrected := grid.read_bytes().replace(b"0.", b"0.0", 1))
    assert "take3.TextGrid was edited" in run("align", corpus, "-o", tmp_path / "times", status=1)
    assert grid.read_bytes() == corrected


def test_align_refuses_a_place_that_is_no_folder_before_it_aligns(corpus, run, monkeypatch):
    monkeypatch.delattr(Corpus, "validation")
    assert "is a file" in run("align", corpus, "-o", corpus / "metadata.csv" / "times", status=1)


def test_align_goes_on_after_it_was_stopped_between_two_files(strangers_corpus, run, tmp_path, monkeypatch):
    def stopping(path, replacing=alignment_files.replacing):
        if path.suffix == ".TextGrid":
            raise KeyboardInterrupt
        return replacing(path)

    shutil.copy(strangers_corpus / "take0.wav", tmp_path)
    (tmp_path / "take0.txt").write_text(text := rows_of(strangers_corpus)["take0"], "utf-8")
    run("align", tmp_path, "-o", tmp_path)
    (tmp_path / "take0.txt").write_text(text.lower(), "utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(alignment_files, "replacing", stopping)
        run("align", tmp_path, "-o", tmp_path, status=130)
    assert "1 of 1" in run("align", tmp_path, "-o", tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_names_need_not_be_utf8(strangers_corpus, run, tmp_path):
    names = [os.fsdecode(name) for name in (b"Ren\xe9", b"Zo\xeb")]
    for name in names:
        (tmp_path / name).mkdir()
        shutil.copy(strangers_corpus / "take0.wav", tmp_path / name / f"{name}.wav")
        (tmp_path / name / f"{name}.txt").write_text(rows_of(strangers_corpus)["take0"], "utf-8")
    run("align", tmp_path, "-o", tmp_path / "times", "--columns", "speaker", "--speaker", names[0])
    assert json.loads((tmp_path / f"times/{names[0]}.json").read_bytes())["name"] == r"Ren\udce9"
    assert Corpus(Source(tmp_path, "speaker")).speakers == [r"Ren\udce9", r"Zo\udceb"]
