"""Speaks a two-stage voice: words to the model's own tokens, to a log-mel, to samples."""

import io
import itertools
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from parrotlet.audio.framing import WEIGHTS_PART
from parrotlet.audio.mel import split_pitch
from parrotlet.audio.samples import Samples
from parrotlet.decoding.alignment import faults
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.synthesis.engine import SegmentAudio, Vocoder
from parrotlet.synthesis.families import FAMILIES, resolve
from parrotlet.synthesis.graphs import Graph
from parrotlet.synthesis.two_stage.acoustic import AcousticModel, Prediction
from parrotlet.synthesis.two_stage.prosody import Numbers, formants_lowered, played_faster
from parrotlet.text.alphabet import Alphabet
from parrotlet.text.parakeet.spellings import Token
from parrotlet.text.words import Word
from parrotlet.voices.file import Manifest, VoiceFile

MODEL_PART = "model.safetensors"
SPEAKERS_PART = "speakers.npy"
"""An embedding for each speaker, if the acoustic model takes one."""
MAX_TOKENS = 130
"""Parakeet's corpora have clips of up to ten seconds, and attention is apt to fail on longer texts than it has seen."""
# A smaller acoustic graph is done before a second thread would be of use. Threads then take a sentence each.
_LARGE_GRAPH_BYTES = 16 << 20


class TwoStageEngine:
    def __init__(
        self, manifest: Manifest, read: Callable[[str], bytes], acoustic: AcousticModel, vocoder: Vocoder
    ) -> None:
        settings = manifest.settings
        self.alphabet = Alphabet(*(settings[name] for name in Alphabet._fields))
        self.languages, self.max_tokens = self.alphabet.languages, max(int(settings.get("max_tokens", MAX_TOKENS)), 16)
        self.rate, self.hop_samples = manifest.rate, settings["hop_samples"]
        self.band_hz = np.array(settings["band_hz"])
        self.acoustic, self.vocoder = acoustic, vocoder
        self.speakers, self.default_speaker = manifest.speakers, settings["default_speaker"]
        self.embeddings = np.load(io.BytesIO(read(SPEAKERS_PART)), allow_pickle=False)
        self.gains = np.array(settings["gains"], np.float32).reshape(len(self.embeddings))

    def speak(self, words: Sequence[Word], *, seed: int, speaker: str | None, low_latency: bool) -> SegmentAudio:
        who = self.default_speaker if speaker is None else self.speakers.index(speaker)
        random = np.random.default_rng(seed)
        tokens = self.tokens(words)
        # A pause is said in the style of the word before it.
        styles = [words[index].style for index in np.maximum.accumulate([token.word or 0 for token in tokens])]
        ratios = np.array([2 ** (style.pitch / 12) for style in styles])
        prediction = self.predict(tokens, ratios / [style.speed for style in styles], who, random)
        _report(prediction, tokens, words)

        frames = np.arange(len(prediction.mel) + 1)
        frame_ratios = ratios[np.searchsorted(prediction.ends, frames[:-1] + 0.5)]
        mel, pitch_hz = split_pitch(prediction.mel, len(self.band_hz))
        is_shifted = (frame_ratios != 1).any()
        mel = formants_lowered(mel, frame_ratios, self.band_hz) if is_shifted else mel
        pieces = self.vocoder(mel, random, pitch_hz, low_latency=low_latency)
        pieces = played_faster(pieces, frame_ratios, self.hop_samples) if is_shifted else pieces
        frame_seconds = np.r_[0, np.cumsum(1 / frame_ratios)] * self.hop_samples / self.rate
        edges = np.interp(np.r_[0, prediction.ends], frames, frame_seconds).tolist()
        by_word = _token_edges(tokens, edges, len(words))
        return SegmentAudio([(own[0], own[-1]) for own in by_word], _at_level(pieces, self.gains[who]), by_word)

    def tokens(self, words: Sequence[Word]) -> list[Token]:
        tokens, known = self.alphabet.spell(words), self.alphabet.symbols
        if unknown := [token for token in tokens if token.symbol not in known]:
            symbols = " ".join(dict.fromkeys(token.symbol for token in unknown))
            _warn(f"this voice has no symbol for {symbols}, and left that out of {_quote(words, unknown)}")
        return [token for token in tokens if token.symbol in known] or [Token("sp" if "sp" in known else "<unk>")]

    def predict(self, tokens: Sequence[Token], stretches: Numbers, who: int, random: np.random.Generator) -> Prediction:
        text = self.alphabet.numbered(tokens) | {"speaker": self.embeddings[who]}
        return self.acoustic({name: array[None] for name, array in text.items()}, stretches, random)


def open_engine(file: VoiceFile, threads: int) -> TwoStageEngine:
    return engine_from_parts(file.manifest, file.read, threads)


def engine_from_parts(manifest: Manifest, read: Callable[[str], bytes], threads: int) -> TwoStageEngine:
    acoustic, vocoder = (_open_component(role, manifest, read, threads) for role in ("acoustic", "vocoder"))
    return TwoStageEngine(manifest, read, acoustic, vocoder)


def open_vocoder(file: VoiceFile, threads: int) -> Vocoder:
    return _open_component("vocoder", file.manifest, file.read, threads)


def _open_component(role: str, manifest: Manifest, read: Callable[[str], bytes], threads: int) -> Any:
    """Its parts lie in the folder of its role, and its settings stand under that name."""
    options = dict(manifest.settings[role])
    kind, is_compact = options.pop("kind"), options.pop("compact", False)
    family = {each.kind: each for each in FAMILIES.values() if each.role == role}[kind]
    weights = read(f"{role}/{MODEL_PART}") if is_compact or family.shares_weights else b""

    def graph(name: str) -> Graph:
        model = read(f"{role}/{name}.onnx")
        size = len(model) + 4 * len(weights)  # a compact graph's weights open as float32
        is_small = family.shares_weights or (role == "acoustic" and size < _LARGE_GRAPH_BYTES)
        return Graph(model, threads=1 if is_small else threads, files={WEIGHTS_PART: weights} if weights else None)

    arguments = [manifest.settings["hop_samples"]] if role == "vocoder" else []
    return resolve(family.runner)(graph, *arguments, **options)


def sounds_by_word(tokens: Sequence[Token]) -> list[list[int]]:
    """For each spoken word, the places of its tokens."""
    runs = itertools.groupby(range(len(tokens)), lambda at: None if tokens[at].symbol == " " else tokens[at].word)
    return [list(run) for word, run in runs if word is not None]


def _token_edges(tokens: Sequence[Token], edges: Sequence[float], count: int) -> list[tuple[float, ...]]:
    """For each word, when its tokens start and the last ends. A word that has none is an instant."""
    found: dict[int | None, tuple[float, ...]] = {}
    for token, start, end in zip(tokens, edges, edges[1:], strict=False):
        starts = found.get(token.word, ())[:-1]
        found[token.word] = (*starts, end) if starts and token.symbol == " " else (*starts, start, end)
    by_word, end = [], 0.0
    for index in range(count):
        by_word.append(found.get(index, (end, end)))
        end = by_word[-1][-1]
    return by_word


def _at_level(pieces: Iterable[Samples], gain: np.float32) -> Iterator[Samples]:
    for piece in pieces:
        if not np.isfinite(piece).all():
            raise InputError("this voice made samples that are not finite numbers: its weights are unsound")
        yield piece * gain


def _report(prediction: Prediction, tokens: Sequence[Token], words: Sequence[Word]) -> None:
    found = [] if prediction.attention is None else list(faults(prediction.attention, sounds_by_word(tokens)))
    for kind in dict.fromkeys(fault.kind for fault in found):
        affected = [tokens[index] for fault in found if fault.kind == kind for index in fault.tokens]
        if any(token.word is not None for token in affected):
            _warn(f"the voice seems to have {kind} {_quote(words, affected)}: try another seed, or a shorter sentence")
    if prediction.reached_limit:
        _warn(f"the voice reached its limit of steps without stopping on {_quote(words, tokens)}, and was cut off")


def _quote(words: Sequence[Word], tokens: Iterable[Token]) -> str:
    written = [words[index].written for index in sorted({token.word for token in tokens if token.word is not None})]
    return repr(" ".join(written if len(written) <= 8 else [*written[:4], "…", *written[-3:]]))


def _warn(message: str) -> None:
    warnings.warn(message, ParrotletWarning, stacklevel=3)
