import os
import sys
import threading

import numpy as np
import pytest
import soundfile

from parrotlet import InputError, OutputError
from parrotlet.audio.files import AUDIO_FORMATS, save_audio


def tone(rate):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(2 * rate) / rate)).astype(np.float32)


@pytest.mark.parametrize("rate", [24_000, 22_050])
@pytest.mark.parametrize("kind", AUDIO_FORMATS)
def test_each_format_reads_back_whole_with_its_tags(tmp_path, kind, rate):
    path = tmp_path / f"out.{kind.upper()}"
    tags = {"title": "第一章, “Café”", "album": "x\udce9" * 50_000, "tracknumber": "3", "artist": ""}
    save_audio(path, np.array_split(tone(rate), 7), rate, tags)
    with soundfile.SoundFile(path) as file:
        samples = file.read(dtype="float32")
        assert (file.title, file.album, file.tracknumber, file.channels) == (tags["title"], "x?" * 500, "3", 1)
        assert len(samples) == pytest.approx(2 * file.samplerate, abs=2)
        assert np.std((samples[: 2 * file.samplerate - 2] - tone(file.samplerate)[:-2])[2000:-2000]) < 0.03


@pytest.mark.parametrize("kind", AUDIO_FORMATS)
def test_an_interruption_leaves_the_old_file_and_nothing_else(tmp_path, kind):
    def pieces():
        yield tone(24_000)
        raise KeyboardInterrupt

    path = tmp_path / f"out.{kind}"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        save_audio(path, pieces(), 24_000)
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]


def test_bad_paths_are_named(tmp_path):
    with pytest.raises(InputError, match=r"\.wav, \.flac"):
        save_audio(tmp_path / "out.aiff", [], 24_000)
    with pytest.raises(OutputError, match="missing"):
        save_audio(tmp_path / "missing/out.wav", [], 24_000)


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes and symbolic links")
def test_links_and_pipes_are_written_through(tmp_path):
    (tmp_path / "link.wav").symlink_to("real.wav")
    save_audio(tmp_path / "link.wav", [tone(8000)], 8000)
    assert soundfile.info(tmp_path / "real.wav").frames == 16_000

    os.mkfifo(tmp_path / "pipe.wav")
    writer = threading.Thread(target=save_audio, args=(tmp_path / "pipe.wav", [tone(8000)], 8000))
    writer.start()
    assert (tmp_path / "pipe.wav").read_bytes()[44:] == (tmp_path / "real.wav").read_bytes()[44:]
    writer.join()
    assert (tmp_path / "pipe.wav").is_fifo()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a device that is always full")
@pytest.mark.parametrize("kind", AUDIO_FORMATS)
def test_a_full_disk_is_named(tmp_path, kind):
    (tmp_path / f"out.{kind}").symlink_to("/dev/full")
    with pytest.raises(OutputError, match="No space"):
        save_audio(tmp_path / f"out.{kind}", [tone(8000)], 8000)
