import shutil
import types

import numpy as np
import pytest
import soundfile

import parrotlet
from parrotlet.corpus.source import Source
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.evaluation.recordings import recordings_for
from parrotlet.evaluation.sentences import sentences_for
from parrotlet.training.dataset import Dataset, Label

LINES = sentences_for("en")[:8]
HELD_OUT = Dataset(None, [Label(line, None, 1) for line in LINES]).held_out


def test_they_are_those_that_training_holds_out_as_they_are_in_their_files(wren, wren_corpus):
    recordings = recordings_for(wren, Source(wren_corpus), 12)
    assert recordings.held_out
    assert {clip.source for clip in recordings.clips} == {LINES[index] for index in HELD_OUT}
    for clip in recordings.clips:
        samples, _ = soundfile.read(wren_corpus / f"{LINES.index(clip.source)}.wav", dtype="float32")
        np.testing.assert_array_equal(clip.samples, samples)
        true_starts = [word.start for word in wren.say(clip.source, seed=5).words]
        np.testing.assert_allclose([word.start for word in clip.words], true_starts, atol=0.1)


def test_a_broken_clip_is_named_and_another_taken(wren, wren_corpus, tmp_path):
    folder = shutil.copytree(wren_corpus, tmp_path / "corpus")
    (folder / f"{HELD_OUT[0]}.wav").write_bytes(b"RIFF")
    with pytest.warns(ParrotletWarning, match=f"left out metadata.csv:{HELD_OUT[0] + 1}") as caught:
        texts = [clip.source for clip in recordings_for(wren, Source(folder), 12).clips]
    assert len(caught) == 1
    usable = [line for line in LINES if line != LINES[HELD_OUT[0]]]
    assert set(texts) == {usable[index] for index in Dataset(None, [Label(line, None, 1) for line in usable]).held_out}


def test_one_long_recording_is_cut(wren, tmp_path):
    text = " ".join(sentences_for("en")[:14])
    wren.say(text, seed=0).save(tmp_path / "all.wav")
    (tmp_path / "all.txt").write_text(text)
    clips = recordings_for(wren, Source(tmp_path), 12).clips
    assert len(clips) == 2
    assert all(1 < clip.seconds < 13 and clip.source.split()[1] in text for clip in clips)


def test_among_speakers(wren, wren_corpus, tmp_path):
    folder = shutil.copytree(wren_corpus, tmp_path / "corpus")
    rows = (f"{index}|{'ann' if index in HELD_OUT else 'bea'}|{line}\n" for index, line in enumerate(LINES))
    (folder / "metadata.csv").write_text("".join(rows))
    source = Source(folder, columns="name,speaker,text")
    with pytest.raises(InputError, match="--speaker ann"):
        recordings_for(wren, source, 12)
    alone = recordings_for(wren, source._replace(speaker="bea"), 12)
    assert alone.held_out
    assert not {clip.source for clip in alone.clips} & {LINES[index] for index in HELD_OUT}
    both = types.SimpleNamespace(speakers=["ann", "bea"], language="en", threads=1)
    assert not recordings_for(both, source._replace(speaker="bea"), 12).held_out


def test_another_language_is_refused(wren_corpus):
    with pytest.raises(InputError, match="recordings are in en, and the voice speaks zh"):
        recordings_for(parrotlet.load("myna", threads=1), Source(wren_corpus), 12)
