import json
import subprocess
import sys

import pytest

from parrotlet.errors import ParrotletWarning
from parrotlet.text import English, EnglishCharacter
from parrotlet.text.parakeet.vocab import AISHELL3_PHONES, AISHELL3_TONES
from tests.reference import ROOT


def fixture(name):
    return json.loads((ROOT / "frontend" / f"{name}.json").read_text("utf-8"))


@pytest.mark.parametrize(("kind", "name"), [(English, "english_phoneme"), (EnglishCharacter, "english_character")])
def test_the_ids_are_parakeets(kind, name):
    frontend, expected = kind(), fixture(name)
    assert frontend.reverse(range(frontend.vocab_size)) == expected["symbols"]
    assert frontend.vocab.padding_index == 0
    for example in expected["examples"]:
        assert frontend.numericalize(example.get("phonemes") or example["normalized"]) == example["ids"]
        if "'" not in example["text"] and not any(map(str.isdigit, example["text"])):  # ours reads those its own way
            assert frontend(example["text"]) == example["ids"]


def test_the_aishell3_tables_are_parakeets():
    assert fixture("aishell3") == {"phones": list(AISHELL3_PHONES), "tones": list(AISHELL3_TONES)}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("one\ntwo", "one two"),
        ("Mr. Smith has 50% of it.", "mister smith has fifty percent of it."),
        ("Wait; really: yes", "wait, really, yes"),
        ("NASA's USB. Œuvre!", "nasa's u s b. oeuvre!"),
        ("", ""),
    ],
)
def test_what_parakeet_lost_is_read(text, said):
    assert EnglishCharacter().phoneticize(text) == said


def test_short_words_have_the_forms_that_the_models_learned():
    said = "".join(English().phoneticize("It was of the end and to a bus"))
    assert said == "<s>IH1T WAA1Z AH1V DHAH0 EH1ND AH0ND TUW1 AH0 BAH1S</s>"


def test_nothing_is_dropped_in_silence():
    with pytest.warns(ParrotletWarning, match="สวัสดี"):
        English()("Say สวัสดี now.")


def test_importing_the_package_loads_no_front_end():
    code = "import sys, parrotlet.text; sys.exit('parrotlet.text.parakeet' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
