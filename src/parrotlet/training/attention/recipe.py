"""From clips to examples, and from a trained Tacotron2 or TransformerTTS to a voice."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from parrotlet.audio.framing import RATE
from parrotlet.audio.mel import with_pitch
from parrotlet.convert.pairing.components import Component, digest_of
from parrotlet.convert.pairing.voice import write_pair
from parrotlet.corpus.features import features_of
from parrotlet.corpus.segmentation import Clip
from parrotlet.models.features import ZScore
from parrotlet.models.waveflow import ConditionalWaveFlow
from parrotlet.text.alphabet import OWN_SPELLING
from parrotlet.text.parakeet.spellings import Token
from parrotlet.training.attention.initialization import continued_arguments, inherit, start_of
from parrotlet.training.attention.stage import AttentionStage
from parrotlet.training.dataset import Arrays, Dataset
from parrotlet.training.memory import check_batch, check_model
from parrotlet.training.recipe import Credits, Recipe, Request, Stage
from parrotlet.training.settings import flattened

_SAMPLED_EXAMPLES = 256
_LEAST_DEVIATION = 0.1  # a band above the recordings' own range has none
_STAND_INS = {"!": ".", "?": ".", "…": ",", ";": ",", ":": ",", "—": ",", ",": "."}
_FEWEST_MARKS = 10


class AttentionRecipe(Recipe):
    stage_kind: type[AttentionStage]
    feature_keys = ("--from", "--vocoder", "tones")

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        kind = self.stage_kind
        settings = self._settings = request.settings(kind.settings_kind)
        vocoder, base, inputs = self._start = start_of(request, settings, kind.architecture)
        if base:
            usual = request._replace(config=None).settings(kind.settings_kind).model
            arguments = continued_arguments(
                base, {key: new for key, new in settings.model.items() if new != usual[key]}
            )
        else:
            arguments = {**kind.fixed_arguments, **settings.model} | {
                kind.vocabulary_argument: len(inputs.alphabet.symbols),
                kind.channels_argument: vocoder.audio.n_mels + vocoder.audio.has_pitch,
                "n_tones": len(inputs.alphabet.tones),
            }
        arguments["d_global_condition"] = inputs.embedding_width
        self._outline = kind.architecture.outline(arguments, f"{request.config or 'the preset'}, [model]")
        kind.check(self._outline, settings)
        check_model(self._outline, on_gpu=request.on_gpu)
        self.identity = {**flattened(settings), "--from": digest_of(base), "--vocoder": digest_of(vocoder)}
        self.export_seconds = 25.0 if isinstance(vocoder.model, ConditionalWaveFlow) and not vocoder.exported else 15.0
        # An hour of speech takes most of a core's minute to prepare.
        self.most_minutes = None if request.budget.steps else 20 * request.budget.minutes

    def example(self, clip: Clip) -> Arrays:
        audio, alphabet = self._start.vocoder.audio, self._start.inputs.alphabet
        _, mel, pitch = features_of(clip.samples, RATE, audio._asdict())
        tokens = [token for token in alphabet.spell(clip.words) if token.symbol in alphabet.symbols]
        seconds = clip.heard_seconds[:-1] if alphabet.spelling == OWN_SPELLING else _starts_by_word(tokens, clip)
        return alphabet.numbered(tokens) | {
            "frames": (with_pitch(mel, pitch.hz) if pitch else mel).astype(np.float16),
            "starts": (seconds * audio.sample_rate / audio.hop_length).astype(np.float32),
        }

    def stages(self, dataset: Dataset) -> Sequence[Stage]:
        model, base = self.stage_kind.architecture(**self._outline.config), self._start.base
        if base:
            inherit(model, base.model)
        statistics = base.statistics if base else _statistics_of(dataset)
        stage = self._stage = self.stage_kind(model, statistics, self._start, self._settings, dataset, self.request)
        if not self.request.on_gpu:  # which refuses for itself, where a CPU's process would be killed
            check_batch(stage, stage.largest_batch, max(stage.largest_batch, key=lambda i: dataset.labels[i].seconds))
        return [stage]

    def write(self, path: Path, dataset: Dataset, credits: Credits) -> None:
        stage, (vocoder, base, inputs) = self._stage, self._start
        stage.frames_per_step(1)
        if stage.speakers is not None:
            inputs = inputs._replace(embeddings=stage.speakers.detach().numpy())
        if inputs.alphabet.spelling == OWN_SPELLING:
            texts = [dataset[item]["ids"].tolist() for item in dataset.training]
            # Attention is apt to fail on texts longer than most that it has seen.
            inputs = inputs._replace(max_tokens=max(inputs.max_tokens, int(np.quantile(list(map(len, texts)), 0.95))))
            if not base:
                self._lend_marks(Counter(inputs.alphabet.symbols[index] for text in texts for index in text))
        licences = ["that of the recordings", *(part.licence for part in (base, vocoder) if part and part.licence)]
        began = f" Continued from {base.origin}." if base else ""
        through = "" if base and base.origin == vocoder.origin else f" Speaks through {vocoder.origin}."
        write_pair(
            path,
            Component(stage.model, vocoder.audio, credits.name, stage.statistics),
            inputs,
            vocoder,
            licence=credits.licence or " and ".join(dict.fromkeys(licences)),
            provenance=f"{credits.provenance}{began}{through}",
            name=credits.name,
            compact=self.request.compact,
        )

    @torch.no_grad()
    def _lend_marks(self, counts: Counter[str]) -> None:
        """A mark that the corpus lacks would throw attention off course, so it is read as one that the corpus has."""
        weight = self._stage.model.get_submodule(self.stage_kind.symbols_module).weight
        symbols = self._start.inputs.alphabet.symbols
        for mark, stand_in in reversed(_STAND_INS.items()):
            if counts[mark] < _FEWEST_MARKS:
                weight[symbols.index(mark)] = weight[symbols.index(stand_in)]


def _starts_by_word(tokens: Sequence[Token], clip: Clip) -> NDArray[np.float64]:
    """When each token starts, if those of a word share its time evenly."""
    firsts = {token.word: place for place, token in reversed(list(enumerate(tokens))) if token.word is not None}
    knots = sorted((place, clip.heard_seconds[clip.tokens.words[word][0]]) for word, place in firsts.items())
    places, seconds = zip(*knots, (len(tokens), clip.heard_seconds[-1]), strict=True)
    return np.r_[0, np.interp(np.arange(1, len(tokens)), places, seconds)]


def _statistics_of(dataset: Dataset) -> ZScore:
    sample = dataset.training[:: max(len(dataset.training) // _SAMPLED_EXAMPLES, 1)]
    deviation, mean = torch.std_mean(torch.cat([dataset[item]["frames"] for item in sample]).float(), 0)
    return ZScore(mean, deviation.clamp(min=_LEAST_DEVIATION))
