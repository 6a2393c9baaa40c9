"""The cases that need PyTorch or recordings, and the voices that they make."""

import sys
from pathlib import Path

from .case import Case, Sizes
from .interfaces import command
from .processes import PARROTLET, cost_of_command
from .speaking import WORDS, Speech, plain_cases

CLIPS, FEW_CLIPS = Sizes.around(20, 50, "clips"), Sizes((20,), "clips")
SENTENCES = Sizes.around(1, 3, "sentences")
STEPS = 4
FIXTURES = Path(__file__).parents[2] / "tests/data/reference"


class OwnVoices:
    """A voice is made by the case that times its making, or else when it is first needed."""

    def __init__(self, corpus, folder):
        self.corpus, self._folder = corpus, folder

    def training(self, model, clips):
        output = self._folder / f"{model}-{clips}.voice"
        return ["train", self.corpus.of(clips), "--model", model, "--steps", STEPS, "--device", "cpu", "-o", output]

    def importing(self):
        archives = self._folder / "archives"
        if not archives.exists():
            cost_of_command([sys.executable, "-P", Path(__file__).with_name("archives.py"), archives])
        return ["import", archives / "fastspeech2", "--vocoder", archives / "hifigan", "-o", archives / "both.voice"]

    def trained(self, model):
        return made_by(self.training(model, CLIPS.counts[0]))

    def imported(self):
        return made_by(self.importing())

    def recording(self, text):
        return made_by(["say", "-f", text, "-o", text.with_suffix(".flac")])


def made_by(arguments):
    """The output of a command, which is its last argument."""
    if not arguments[-1].exists():
        cost_of_command([*PARROTLET, *arguments])
    return arguments[-1]


def cases(texts, own):
    corpus = own.corpus
    said = Case("saying the transcripts", Speech(corpus.transcripts).by_command())
    yield Case("`check`", command(lambda clips: ["check", corpus.of(clips)]), CLIPS, said)
    yield Case("`align`", command(lambda clips: ["align", corpus.of(clips), "-o", "times"]), CLIPS, said)
    for model in ("fast", "tacotron2", "transformer_tts", "waveflow"):
        training = command(lambda clips, model=model: own.training(model, clips))
        yield Case(f"`train` {model}, {STEPS} steps", training, CLIPS if model == "fast" else FEW_CLIPS, said)

    yield Case("`import` FastSpeech2 and HiFiGAN", command(lambda _: own.importing()))
    for name, acoustic, vocoder in (
        ("a toy Tacotron2 and WaveFlow", FIXTURES / "tacotron2_reduction", FIXTURES / "waveflow_two_flows"),
        ("a toy TransformerTTS and WaveFlow", FIXTURES / "transformer_tts", FIXTURES / "waveflow_two_flows"),
        ("components of two voices", "wren", "finch"),
    ):
        arguments = ["import", acoustic, "--vocoder", vocoder, "-o", "out.voice"]
        yield Case(f"`import` {name}", command(lambda _, arguments=arguments: arguments))

    vocoding = command(lambda words: ["vocode", own.recording(texts.plain(words)), "-o", "out.wav"])
    yield Case("`vocode`", vocoding, WORDS, plain_cases(texts)["command"])
    evaluating = command(lambda count: ["evaluate", "wren", "--sentences", texts.sentences(count)])
    yield Case("`evaluate`", evaluating, SENTENCES, Case("saying them", Speech(texts.sentences).by_command()))
