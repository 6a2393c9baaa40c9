"""Speaks an imported voice: words to the model's own tokens, to a log-mel, to samples."""

import dataclasses
import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from parrotlet.audio.samples import Samples
from parrotlet.errors import InputError, ParrotletWarning
from parrotlet.synthesis.engine import Take
from parrotlet.synthesis.graphs import Graph
from parrotlet.synthesis.imported.acoustic import ACOUSTIC_KINDS, Spoken
from parrotlet.synthesis.imported.prosody import Numbers, formants_lowered, played_faster
from parrotlet.synthesis.imported.vocoders import VOCODER_KINDS
from parrotlet.text.parakeet.spellings import SPELLINGS, Token
from parrotlet.text.words import Word
from parrotlet.voices.file import Manifest, VoiceFile

SPEAKERS_PART = "speakers.npy"
"""An embedding for each speaker, if the acoustic model takes one."""


class ImportedEngine:
    # The longest clips of the corpora are ten seconds, and attention is apt to fail on texts longer than it has seen.
    max_tokens = 130
    parallel_sentences = False

    def __init__(self, manifest: Manifest, read: Callable[[str], bytes], threads: int) -> None:
        settings = manifest.settings

        def model(role: str, kinds: dict[str, Any], *arguments: int) -> Any:
            options = dict(settings[role])
            kind = kinds[options.pop("kind")]
            return kind(lambda name: Graph(read(f"{role}/{name}.onnx"), threads=threads), *arguments, **options)

        self.languages: Sequence[str] = settings["languages"]
        self.rate, self.hop_samples, self.band_hz = (
            manifest.rate,
            settings["hop_samples"],
            np.array(settings["band_hz"]),
        )
        self.spell = SPELLINGS[settings["spelling"]]
        self.ids = {symbol: index for index, symbol in enumerate(settings["symbols"])}
        self.tone_ids = {tone: index for index, tone in enumerate(settings["tones"])}
        self.acoustic = model("acoustic", ACOUSTIC_KINDS)
        self.vocoder = model("vocoder", VOCODER_KINDS, self.hop_samples)
        self.speakers, self.default_speaker = manifest.speakers, settings["default_speaker"]
        self.embeddings = np.load(io.BytesIO(read(SPEAKERS_PART)), allow_pickle=False)
        self.gains = np.array(settings["gains"], np.float32).reshape(len(self.embeddings))

    def speak(self, words: Sequence[Word], *, seed: int, speaker: str | None, hurry: bool) -> Take:
        who = self.default_speaker if speaker is None else self.speakers.index(speaker)
        random = np.random.default_rng(seed)
        tokens = self.tokens(words)
        # A pause is said in the style of the word before it.
        styles = [words[index].style for index in np.maximum.accumulate([token.word or 0 for token in tokens])]
        ratios = np.array([2 ** (style.pitch / 12) for style in styles])
        spoken = self.predict(tokens, ratios / [style.speed for style in styles], who, random)
        _report(spoken, tokens, words)

        frames = np.arange(len(spoken.mel) + 1)
        frame_ratios = ratios[np.searchsorted(spoken.ends, frames[:-1] + 0.5)]
        if (frame_ratios == 1).all():
            pieces = self.vocoder(spoken.mel, random)
        else:
            mel = formants_lowered(spoken.mel, frame_ratios, self.band_hz)
            pieces = played_faster(self.vocoder(mel, random), frame_ratios, self.hop_samples)
        frame_seconds = np.r_[0, np.cumsum(1 / frame_ratios)] * self.hop_samples / self.rate
        edges = np.interp(np.r_[0, spoken.ends], frames, frame_seconds).tolist()
        return Take(_word_seconds(tokens, edges, len(words)), _at_level(pieces, self.gains[who]))

    def tokens(self, words: Sequence[Word]) -> list[Token]:
        # Every training text ended in a mark, and without one a decoder is apt to run on.
        ended = [*words[:-1], dataclasses.replace(words[-1], punctuation=words[-1].punctuation or ".")]
        tokens = list(self.spell(ended, self.ids))
        if unknown := [token for token in tokens if token.symbol not in self.ids]:
            symbols = " ".join(dict.fromkeys(token.symbol for token in unknown))
            _warn(f"this voice has no symbol for {symbols}, and left that out of {_quote(words, unknown)}")
        return [token for token in tokens if token.symbol in self.ids] or [Token("sp" if "sp" in self.ids else "<unk>")]

    def predict(self, tokens: Sequence[Token], stretches: Numbers, who: int, random: np.random.Generator) -> Spoken:
        text = {
            "ids": np.array([[self.ids.get(token.symbol, 0) for token in tokens]], np.int64),
            "tones": np.array([[self.tone_ids.get(token.tone, 0) for token in tokens]], np.int64),
            "speaker": self.embeddings[who, None],
        }
        return self.acoustic(text, stretches, random)


def open_engine(file: VoiceFile, threads: int) -> ImportedEngine:
    return ImportedEngine(file.manifest, file.read, threads)


def _word_seconds(tokens: Sequence[Token], edges: Sequence[float], count: int) -> list[tuple[float, float]]:
    """From each word's first token to its last. A word that has none is an instant."""
    found: dict[int | None, tuple[float, float]] = {}
    for token, start, end in zip(tokens, edges, edges[1:], strict=False):
        found[token.word] = (found.get(token.word, (start,))[0], end)
    seconds, end = [], 0.0
    for index in range(count):
        start, end = found.get(index, (end, end))
        seconds.append((start, end))
    return seconds


def _at_level(pieces: Iterable[Samples], gain: np.float32) -> Iterator[Samples]:
    for piece in pieces:
        if not np.isfinite(piece).all():
            raise InputError("this voice made samples that are not finite numbers: its weights are unsound")
        yield piece * gain


def _report(spoken: Spoken, tokens: Sequence[Token], words: Sequence[Word]) -> None:
    for kind in dict.fromkeys(fault.kind for fault in spoken.faults):
        affected = [tokens[index] for fault in spoken.faults if fault.kind == kind for index in fault.tokens]
        if any(token.word is not None for token in affected):
            _warn(f"the voice seems to have {kind} {_quote(words, affected)}: try another seed, or a shorter sentence")
    if spoken.reached_limit:
        _warn(f"the voice reached its limit of steps without stopping on {_quote(words, tokens)}, and was cut off")


def _quote(words: Sequence[Word], tokens: Iterable[Token]) -> str:
    written = [words[index].written for index in sorted({token.word for token in tokens if token.word is not None})]
    return repr(" ".join(written if len(written) <= 8 else [*written[:4], "…", *written[-3:]]))


def _warn(message: str) -> None:
    warnings.warn(message, ParrotletWarning, stacklevel=3)
