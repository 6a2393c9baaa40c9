import functools
import random
import re

import pytest
import yaml

from parrotlet.errors import InputError
from parrotlet.models.duration_predictor import DurationPredictor
from parrotlet.models.fastspeech2 import FastSpeech2
from parrotlet.models.hifigan import HiFiGANGenerator
from parrotlet.models.paddle import Checkpoint
from parrotlet.models.parallel_wavegan import PWGGenerator
from parrotlet.models.tacotron2 import Tacotron2
from parrotlet.models.transformer_tts import TransformerTTS
from parrotlet.models.waveflow import ConditionalWaveFlow
from tests.reference import files

LOADERS = {
    "tacotron2_tones_global": Tacotron2.from_pretrained,
    "transformer_tts": functools.partial(TransformerTTS.from_pretrained, None),
    "waveflow_two_flows": ConditionalWaveFlow.from_pretrained,
    "duration_predictor": DurationPredictor.from_pretrained,
    "fastspeech2_speakers": FastSpeech2.from_pretrained,
    "hifigan": HiFiGANGenerator.from_pretrained,
    "parallel_wavegan": PWGGenerator.from_pretrained,
}
ODD_VALUES = [None, "None", True, 0, -1, 1, 2, 1.5, 65536, 10**30, float("nan"), "x\ny", [], [0], [[1, 2]], {"a": 1}]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff# My settings\n\n" + text,
        lambda text: text.replace("None", "null"),
        lambda text: text.replace("n_mels", "d_mels").replace("fmin", "f_min"),
        lambda text: text.replace("True", "true").replace("dropout: 0.0", "dropout: 0e-06"),
    ],
)
def test_a_config_may_be_saved_in_other_ways(tmp_path, resave):
    config, checkpoint = files("tacotron2_stop")
    (tmp_path / "config.yaml").write_bytes(resave(config.read_text()).encode())
    model = Tacotron2.from_pretrained(str(tmp_path / "config.yaml"), checkpoint)
    assert model.config == Tacotron2.from_pretrained(config, checkpoint).config


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "should hold settings"),
        ("fs: 22050", "Parakeet 0.4 or PaddleSpeech"),
        ("d_prenet: 10", "none of the sections"),
        ("model: [1]", "the section 'model' should hold settings"),
        ("model:\n  a: [", r"not valid YAML \(line 2\)"),
        ("model: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("[" * 5000, "not valid YAML"),
        ("#" * 2_000_000, "limit"),
        ("model: {d_prenet: wide}", "d_prenet cannot be 'wide'"),
        ("model: {d_prenet: 60000, d_attention_rnn: 60000}", "but the config calls for"),
        ("model: {postnet_conv_layers: 1}", "for which the config has no place"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_config_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Tacotron2.from_pretrained(tmp_path / "config.yaml", files("tacotron2_stop")[1])


@pytest.mark.parametrize("name", LOADERS)
def test_fuzzed_configs_load_or_are_refused_in_one_line(name, tmp_path):
    config, checkpoint = files(name)
    text, checkpoint, generator, refusals = config.read_text(), Checkpoint.of(checkpoint), random.Random(name), []
    text = re.split("^discriminator_params", text, flags=re.MULTILINE)[0]
    for attempt in range(80):
        if attempt % 4:
            source = yaml.safe_load(text)
            section = source.get("model", source.get("generator_params", source))
            section = generator.choice([section, section, section, source, source.get("training", source)])
            section[generator.choice(list(section))] = generator.choice(ODD_VALUES)
        else:
            start, source = generator.randrange(len(text)), tmp_path / "config.yaml"
            source.write_text(text[:start] + generator.choice(":[{&*!-'\t\0\n9") + text[start + 1 :])
        try:
            LOADERS[name](source, checkpoint)
        except InputError as error:
            refusals.append(str(error))
    assert len(refusals) > 20
    assert not any("\n" in message for message in refusals)
