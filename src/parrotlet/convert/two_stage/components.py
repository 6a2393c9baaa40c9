"""The two components of a voice, and taking either from a voice file."""

import hashlib
import io
import zipfile
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.framing import WEIGHTS_PART
from parrotlet.convert.fast_voice import model_of
from parrotlet.convert.two_stage import graphs
from parrotlet.convert.two_stage.audio_settings import FAST_SETTINGS, AudioSettings
from parrotlet.errors import InputError
from parrotlet.models.fast_voice.any_speaker import any_speaker_vocoder
from parrotlet.models.features import ZScore
from parrotlet.models.pretrained import STATISTICS_PART, Pretrained, architecture_of, array_in, context_of
from parrotlet.models.storage import Model
from parrotlet.synthesis.families import FAMILIES, engine_kind, family_of, resolve
from parrotlet.synthesis.two_stage import MAX_TOKENS, MODEL_PART, SPEAKERS_PART
from parrotlet.text.alphabet import OWN_SPELLING, OWN_TONES, Alphabet
from parrotlet.voices.file import VoiceFile


class Component(NamedTuple):
    model: Model
    audio: AudioSettings
    origin: str
    """Where it came from, in a few words."""
    statistics: ZScore | None = None
    """For a model that works on normalised frames."""
    licence: str = ""
    exported: graphs.Exported | None = None
    """Its graphs, if a voice file held them already."""
    digest: str = ""
    """In place of one of its weights."""

    @property
    def kind(self) -> str:
        return self.model.display_name or type(self.model).__name__

    def parts(self, role: str, *, compact: bool = False) -> tuple[dict[str, bytes], dict[str, object]]:
        """What a voice file holds for it as its "acoustic" or "vocoder": the parts, and `settings[role]`.

        For `compact`, see `export_compact`. A fast voice's acoustic model stays as it is.
        """
        if compact and family_of(self.model).export:
            exported = graphs.export_compact(self.model, self.statistics)
        else:
            exported = self.exported or graphs.export(self.model, self.statistics)
        parts = {f"{name}.onnx": graph for name, graph in exported.graphs.items()}
        parts[MODEL_PART] = exported.weights or self.model.to_bytes(half=True)
        if self.statistics:
            parts[STATISTICS_PART] = npy(np.stack([self.statistics.mu, self.statistics.sigma]))
        return {f"{role}/{name}": data for name, data in parts.items()}, exported.settings


class Inputs(NamedTuple):
    """What an acoustic model is told: the text, and who speaks."""

    alphabet: Alphabet
    embedding_width: int = 0
    names: Sequence[str] = ()
    embeddings: NDArray[np.float32] | None = None
    """A row for each name, or just one if there are none."""
    default_speaker: int = 0
    max_tokens: int = MAX_TOKENS


def any_speaker_component() -> Component:
    # Checkpoints know it by its weights as they were trained, before they were rounded to bytes.
    return Component(any_speaker_vocoder(), FAST_SETTINGS, "the any-speaker vocoder", digest="bed5ee2ec4b3")


def vocoder_of(file: VoiceFile) -> Component:
    if engine_kind(file).can_fine_tune:
        return _component(file, model_of(file).vocoder, FAST_SETTINGS)
    return _stored_component(file, "vocoder")


def acoustic_of(file: VoiceFile) -> tuple[Component, Inputs]:
    settings = file.manifest.settings
    with file.blamed():
        if engine_kind(file).can_fine_tune:
            stored = {name: file.read(f"{name}.onnx") for name in ("encoder", "pitch", "mel")}
            exported = graphs.Exported(stored, {"kind": "fast", **settings}, file.read(WEIGHTS_PART))
            component = _component(file, model_of(file), FAST_SETTINGS)._replace(exported=exported)
            alphabet = Alphabet(OWN_SPELLING, settings["languages"], settings["symbols"], OWN_TONES)
            return component, Inputs(alphabet, max_tokens=settings["max_tokens"])
        component, embeddings = _stored_component(file, "acoustic"), array_in(file, SPEAKERS_PART)
        alphabet = Alphabet(*(settings[name] for name in Alphabet._fields))
        speakers = embeddings.shape[1], file.manifest.speakers, embeddings, settings["default_speaker"]
        return component, Inputs(alphabet, *speakers, settings.get("max_tokens", MAX_TOKENS))


def check_pair(acoustic: Component, vocoder: Component) -> None:
    if differences := acoustic.audio.differences(vocoder.audio):
        raise InputError(
            f"the audio settings of the {acoustic.kind} and the {vocoder.kind} differ: {', '.join(differences)}; "
            "give a --vocoder that has the acoustic model's settings"
        )


def npy(array: NDArray[np.float32]) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def _component(file: VoiceFile, model: Model, audio: AudioSettings) -> Component:
    manifest = file.manifest
    return Component(model, audio, f"the voice {manifest.name} ({manifest.provenance})", licence=manifest.licence)


def _stored_component(file: VoiceFile, role: str) -> Component:
    settings = file.manifest.settings
    if role not in settings:
        raise InputError(f"{file.path} holds no {role} model of its own")
    with file.blamed(), zipfile.ZipFile(file.path) as archive:
        names = [name.removeprefix(f"{role}/") for name in archive.namelist() if name.startswith(f"{role}/")]
        weights = file.read(f"{role}/{MODEL_PART}")
        family = FAMILIES.get(architecture := architecture_of(weights))
        if not family or family.kind != settings[role]["kind"]:  # a user's class may have the name of one of ours
            raise InputError(
                f"{file.path} holds a {architecture}, which is not one of parrotlet's models: it can speak on a CPU, "
                "but not on a GPU, and its weights cannot be reused"
            )
        model = resolve(family.model).from_bytes(weights, file.path)
        stored = {name.removesuffix(".onnx"): file.read(f"{role}/{name}") for name in names if name.endswith(".onnx")}
        component = _component(file, model, AudioSettings(**settings["audio"]))
        if isinstance(model, Pretrained):
            component = component._replace(statistics=model.with_context(context_of(file, role)).statistics)
        return component._replace(exported=graphs.Exported(stored, settings[role], weights))


def digest_of(component: Component | None) -> str | None:
    """Tells one model from another, for a run that must go on with the same."""
    if component is None:
        return None
    digest = hashlib.sha256(repr(component.audio).encode())
    for tensor in component.model.state_dict().values():
        digest.update(tensor.numpy().tobytes())
    return f"a {component.kind} ({component.digest or digest.hexdigest()[:12]})"
