"""What a run starts from: a new model or a trained one, with its symbols, its speakers and its vocoder."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from parrotlet.convert.importing import acoustic_in, open_source, vocoder_in
from parrotlet.convert.pairing.components import Component, Inputs, any_speaker_component, check_pair
from parrotlet.errors import InputError
from parrotlet.models.storage import Model
from parrotlet.text.alphabet import OWN_SPELLING, OWN_TONES, Alphabet
from parrotlet.text.languages import language_named
from parrotlet.training.attention.settings import Settings
from parrotlet.training.recipe import Request
from parrotlet.voices.catalogue import bundled_voice
from parrotlet.voices.file import VoiceFile


class Start(NamedTuple):
    vocoder: Component
    base: Component | None
    inputs: Inputs
    """With the corpus's speakers."""


def start_of(request: Request, settings: Settings, architecture: type[Model]) -> Start:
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
        symbols = bundled_voice(
            language_named(request.language).default_voice or request.nearest_voice
        ).manifest.settings["symbols"]
        alphabet = Alphabet(OWN_SPELLING, [request.language], symbols, () if settings.tones == "none" else OWN_TONES)
        base, inputs = None, Inputs(alphabet, max_tokens=0)
    names = [] if settings.speakers == "one" else request.speakers
    width = inputs.embedding_width or settings.d_speaker * bool(names)
    inputs = Inputs(inputs.alphabet, width, names, _embeddings(inputs, names, width), max_tokens=inputs.max_tokens)
    return Start(vocoder or any_speaker_component(), base, inputs)


def continued_arguments(base: Component, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A trained model's arguments, with those that the user changed. Only the dropouts can be."""
    for name, value in changes.items():
        if "dropout" not in name and value != base.model.config[name]:
            raise InputError(
                f"model.{name} is {value}, but the model to continue has {base.model.config[name]}: "
                "remove that setting, or leave out --from"
            )
    return {**base.model.config, **changes}


@torch.no_grad()
def inherit(model: Model, base: Model) -> None:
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
