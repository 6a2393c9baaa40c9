import json
import shutil

import pytest

from parrotlet import InputError
from parrotlet.cli import main
from parrotlet.voices.catalogue import bundled_names, bundled_voice
from parrotlet.voices.file import VoiceFile, write_voice


def listed(capsys, *arguments):
    assert not main(["voices", "--json", *map(str, arguments)])
    return json.loads(capsys.readouterr().out)


def test_the_list_for_programs_has_each_bundled_voice(capsys):
    voices = {voice["name"]: voice for voice in listed(capsys)}
    assert list(voices) == bundled_names()
    assert voices["finch"] == {
        "name": "finch",
        "language": "en-US",
        "gender": "male",
        "engine": "fast",
        "description": "American English, male",
        "licence": "Apache-2.0",
    }
    assert (voices["myna"]["language"], voices["myna"]["gender"]) == ("zh", "female")


def test_gender_is_a_field_and_never_a_word_of_the_description(tmp_path, capsys):
    manifest = bundled_voice("wren").manifest._replace(language="en-GB", gender="male")
    write_voice(tmp_path / "new.voice", manifest, {})
    shutil.copy(bundled_voice("wren").path, tmp_path / "stored.voice")  # whose manifest has no such field
    (new,), (stored,) = (listed(capsys, tmp_path / name) for name in ("new.voice", "stored.voice"))
    assert (new["language"], new["gender"], stored["gender"]) == ("en-GB", "male", None)


def test_a_gender_of_the_wrong_type_is_damage(tmp_path):
    write_voice(tmp_path / "a.voice", bundled_voice("wren").manifest._replace(gender=["male"]), {})
    with pytest.raises(InputError, match="gender has the wrong type"):
        VoiceFile(tmp_path / "a.voice")
