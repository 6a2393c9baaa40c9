import json
import random
import zipfile

import onnx
import pytest

import parrotlet
from parrotlet import InputError
from parrotlet.voices.catalogue import bundled_voice
from parrotlet.voices.file import VoiceFile, write_voice


def altered(path, parts=None, **fields):
    """wren, with some parts or manifest fields replaced. A part of None is left out."""
    with zipfile.ZipFile(bundled_voice("wren").path) as old, zipfile.ZipFile(path, "w") as new:
        contents = {name: old.read(name) for name in old.namelist()}
        contents["voice.json"] = json.dumps(json.loads(contents["voice.json"]) | fields)
        for name, data in (contents | (parts or {})).items():
            if data is not None:
                new.writestr(name, data)
    return path


def test_what_is_written_reads_back_and_is_reproducible(tmp_path):
    manifest = bundled_voice("wren").manifest._replace(name="鹦鹉", speakers=["a", "b"])
    for name in ("one.voice", "two.voice"):
        write_voice(tmp_path / name, manifest, {"part": b"data"})
    file = VoiceFile(tmp_path / "one.voice")
    assert (file.manifest, file.read("part")) == (manifest, b"data")
    assert file.path.read_bytes() == (tmp_path / "two.voice").read_bytes()


def test_bundled_voices_state_their_licence_and_origin(any_voice):
    assert any_voice.file.manifest.licence == "Apache-2.0"
    assert "Kokoro" in any_voice.file.manifest.provenance


def test_names_ignore_case_and_a_near_miss_is_suggested():
    assert parrotlet.load("Finch").name == "finch"
    with pytest.raises(InputError, match="did you mean 'wren'"):
        parrotlet.load("wern")
    with pytest.raises(InputError, match=r"cannot read the voice .*No such file"):
        parrotlet.load("mine.voice")


def test_a_name_from_a_document_is_never_a_path(wren):
    with pytest.raises(InputError, match="voice"):
        wren.say(f'<speak><voice name="{wren.file.path}">Hello.</voice></speak>')


WREN = bundled_voice("wren").manifest.settings


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 4}, "format 4.*upgrade"),
        ({"engine": "warp"}, "'warp'.*upgrade"),
        ({"format": "one"}, "damaged"),
        ({"rate": 0}, "damaged"),
        ({"speakers": "bob"}, "damaged"),
        ({"settings": {}}, "damaged"),
        ({"settings": WREN | {"symbols": ["a"]}}, "damaged"),
        ({"settings": WREN | {"max_tokens": 0}}, "damaged"),
        ({"settings": WREN | {"pause_steps": "long"}}, "damaged"),
        ({"settings": WREN | {"pause_steps": 10**9}}, "damaged"),
        ({"parts": {"voice.json": "[" * 100_000}}, "damaged"),
        ({"parts": {"mel.onnx": None}}, "damaged.*mel.onnx"),
        ({"parts": {"mel.onnx": b"not a graph"}}, "damaged"),
        ({"parts": {"mel.onnx": bundled_voice("wren").read("controls.onnx")}}, "damaged"),
        ({"parts": {"weights.safetensors": b"short"}}, "damaged"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_newer_or_damaged_voice_is_refused_in_one_line(tmp_path, changes, message):
    with pytest.raises(InputError, match=message) as caught:
        parrotlet.load(altered(tmp_path / "bad.voice", **changes)).say("Well, hello.")
    assert "\n" not in str(caught.value)


def test_a_flipped_bit_or_a_cut_is_noticed(tmp_path):
    data, pick = bundled_voice("wren").path.read_bytes(), random.Random(0)
    for _ in range(4):
        at = pick.randrange(len(data))
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]):
            (tmp_path / "bad.voice").write_bytes(damaged)
            with pytest.raises(InputError, match="damaged"):
                parrotlet.load(tmp_path / "bad.voice")


def test_a_graph_cannot_read_other_files(tmp_path, monkeypatch):
    wren = bundled_voice("wren")
    graph = onnx.load_from_string(wren.read("pitch.onnx"))
    for entry in (entry for tensor in graph.graph.initializer for entry in tensor.external_data):
        entry.value = entry.value.replace("weights.safetensors", "private.bin")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.bin").write_bytes(wren.read("weights.safetensors"))
    with pytest.raises(InputError, match="damaged"):
        parrotlet.load(altered(tmp_path / "bad.voice", {"pitch.onnx": graph.SerializeToString()}))
