"""A Tacotron2 or a TransformerTTS from a corpus, new or continued, and the voice that it ends in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from parrotlet.audio.framing import RATE
from parrotlet.audio.mel import with_pitch
from parrotlet.convert.importing import acoustic_in, open_source, vocoder_in
from parrotlet.convert.two_stage.components import Component, Inputs, any_speaker_component, check_pair, digest_of
from parrotlet.convert.two_stage.voice import write_pair
from parrotlet.corpus.features import features_of
from parrotlet.corpus.segmentation import Clip
from parrotlet.errors import InputError
from parrotlet.models.features import ZScore
from parrotlet.models.storage import Model
from parrotlet.models.waveflow import ConditionalWaveFlow
from parrotlet.text.alphabet import OWN_SPELLING, OWN_TONES, Alphabet
from parrotlet.text.languages import language_named
from parrotlet.text.parakeet.spellings import Token
from parrotlet.training.attention.stage import AttentionStage, Settings, Start
from parrotlet.training.dataset import Arrays, Dataset
from parrotlet.training.memory import check_batch, check_model
from parrotlet.training.recipe import Credits, Recipe, Request, Stage
from parrotlet.training.settings import flattened
from parrotlet.voices.catalogue import bundled_voice
from parrotlet.voices.file import VoiceFile

_SAMPLED_EXAMPLES = 256
_LEAST_DEVIATION = 0.1  # a band above the recordings' own range has none
_NEAREST_MARKS = {"!": ".", "?": ".", "…": ",", ";": ",", ":": ",", "—": ",", ",": "."}
_FEWEST_MARKS = 10


class AttentionRecipe(Recipe):
    stage_kind: type[AttentionStage]
    feature_keys = ("--from", "--vocoder", "tones")

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        kind = self.stage_kind
        settings = self._settings = request.settings(kind.settings_kind)
        vocoder, base, inputs = self._start = _start_of(request, settings, kind.architecture)
        if base:
            usual = request._replace(config=None).settings(kind.settings_kind).model
            changes = {key: new for key, new in settings.model.items() if new != usual[key]}
            arguments = _continued_arguments(base, changes)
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
            _inherit(model, base.model)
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
                self._replace_rare_marks(Counter(inputs.alphabet.symbols[index] for text in texts for index in text))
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
    def _replace_rare_marks(self, counts: Counter[str]) -> None:
        """A mark that the corpus lacks would lead attention astray, so it is read as one that the corpus has."""
        weight = self._stage.model.get_submodule(self.stage_kind.symbols_module).weight
        symbols = self._start.inputs.alphabet.symbols
        for mark, nearest in reversed(_NEAREST_MARKS.items()):
            if counts[mark] < _FEWEST_MARKS:
                weight[symbols.index(mark)] = weight[symbols.index(nearest)]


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


def _start_of(request: Request, settings: Settings, architecture: type[Model]) -> Start:
    """Refuses whatever does not fit together."""
    if settings.tones == "mandarin" and not language_named(request.language).has_tones:
        raise InputError(
            f'tones is "mandarin", but the corpus is in {request.language}, which has none: set it to "auto"'
        )
    if settings.speakers == "several" and not request.speakers:
        raise InputError(
            'speakers is "several", but the corpus has only one: name each recording\'s speaker, or set it to "auto"'
        )
    vocoder = None
    if request.vocoder:
        with open_source(request.vocoder) as source:
            vocoder = vocoder_in(source)
    if request.base:
        vocoder, base, inputs = _trained(request.base, vocoder, architecture)
        if request.language not in inputs.alphabet.languages:
            raise InputError(
                f"{request.base} speaks {inputs.alphabet.languages[0]}, but the corpus is in {request.language}: "
                "give --from a model of that language, or leave it out"
            )
        if settings.tones != "auto" and (settings.tones == "none") == bool(inputs.alphabet.tones):
            raise InputError(f'tones is "{settings.tones}", but {request.base} was built otherwise: set it to "auto"')
    else:
        usual = bundled_voice(language_named(request.language).default_voice or request.nearest_voice)
        symbols = usual.manifest.settings["symbols"]
        alphabet = Alphabet(OWN_SPELLING, [request.language], symbols, () if settings.tones == "none" else OWN_TONES)
        base, inputs = None, Inputs(alphabet, max_tokens=0)
    names = [] if settings.speakers == "one" else request.speakers
    width = inputs.embedding_width or settings.d_speaker * bool(names)
    inputs = Inputs(inputs.alphabet, width, names, _embeddings(inputs, names, width), max_tokens=inputs.max_tokens)
    return Start(vocoder or any_speaker_component(), base, inputs)


def _continued_arguments(base: Component, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A trained model's arguments, with those that the user changed. Only the dropouts can be."""
    for name, value in changes.items():
        if "dropout" not in name and value != base.model.config[name]:
            raise InputError(
                f"model.{name} is {value}, but the model to continue has {base.model.config[name]}: "
                "remove that setting, or leave out --from"
            )
    return {**base.model.config, **changes}


@torch.no_grad()
def _inherit(model: Model, base: Model) -> None:
    """Take the base's weights. Where a speaker has widened an input, the new columns come last, and start at zero."""
    weights = base.state_dict()
    for name, tensor in model.state_dict().items():
        tensor.zero_()[tuple(map(slice, weights[name].shape))] = weights[name]


def _trained(name: str, vocoder: Component | None, architecture: type[Model]) -> tuple[Component, Component, Inputs]:
    with open_source(name) as source:
        if vocoder is None and not isinstance(source, VoiceFile):
            raise InputError(f"{name} is a checkpoint, which has no vocoder: add --vocoder with the one that suits it")
        vocoder = vocoder or vocoder_in(source)
        base, inputs = acoustic_in(source, vocoder.audio)
    if not isinstance(base.model, architecture):
        raise InputError(f"{name} holds a {base.kind}, not a {architecture.__name__}: change --model or --from")
    check_pair(base, vocoder)
    return vocoder, base, inputs


def _embeddings(known: Inputs, names: Sequence[str], width: int) -> NDArray[np.float32]:
    """A speaker whom the model knows goes on as they were. The others start around the middle of those."""
    rows = np.random.default_rng(0).normal(0, 0.1, (len(names) or 1, width)).astype(np.float32)
    if known.embeddings is not None and known.embedding_width:
        rows = known.embeddings.mean(0) + rows * bool(names)
        for index, name in enumerate(names):
            if name in known.names:
                rows[index] = known.embeddings[known.names.index(name)]
    return rows
