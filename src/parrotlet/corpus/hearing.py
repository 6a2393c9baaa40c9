"""Decoding, reading and aligning the entries of a corpus, a few at a time."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from parrotlet.corpus.aligned import FRAME_SECONDS, Aligned, Heard
from parrotlet.corpus.aligner import fitted_aligner
from parrotlet.corpus.entries import Entry, Problem
from parrotlet.corpus.pairing import pair_of
from parrotlet.corpus.pitch import pitch_of
from parrotlet.corpus.recording import mel_of, read_recording
from parrotlet.corpus.reference import Reader
from parrotlet.corpus.suspicion import judged
from parrotlet.corpus.transcript import read_transcript
from parrotlet.errors import InputError
from parrotlet.synthesis.fast.loudness import frame_power
from parrotlet.text.lexicon import Lexicon
from parrotlet.threads import in_order
from parrotlet.voices.catalogue import bundled_names, bundled_voice

_FITTING_SECONDS = 240
_PITCH_CLIPS, _PITCH_SECONDS = 9, 10
_MOST_CHARACTERS_A_SECOND = 100  # five times what anyone says, and refused before it is read
_PROBES = {"en": "We will arrive in an hour or more.", "zh": "我们一个多小时以后到。"}


def nearest_voice(entries: Sequence[Entry], language: str) -> str:
    """The bundled voice of this language whose pitch is nearest."""
    names = [name for name in bundled_names() if bundled_voice(name).manifest.language == language]
    pitches = list(itertools.islice(_median_pitches(entries), _PITCH_CLIPS)) if len(names) > 1 else []
    if not pitches:
        return names[-1]
    probe = read_transcript(_PROBES[language], language, None).words
    own = {name: np.median(Reader(bundled_voice(name)).read(probe).pitch_hz) for name in names}
    return min(names, key=lambda name: abs(np.log(own[name] / np.median(pitches))))


class Hearing:
    """Making one fits the aligner, on the first minutes of `entries`."""

    def __init__(self, entries: Sequence[Entry], language: str, lexicon: Lexicon | None, threads: int) -> None:
        self.entries, self.language, self._lexicon, self.threads = entries, language, lexicon, threads
        self.reader = Reader(bundled_voice(nearest_voice(entries, language)))
        self._first: dict[Entry, Heard | Problem] = {}
        pairs, seconds = [], 0.0
        for entry, heard in zip(entries, in_order(self._heard, entries, threads), strict=True):
            self._first[entry] = heard
            if isinstance(heard, Heard):
                pairs.append(heard.pair)
                if (seconds := seconds + len(heard.power) * FRAME_SECONDS) > _FITTING_SECONDS:
                    break
        self._aligner = fitted_aligner(pairs) if pairs else None

    def aligned(self, entry: Entry) -> Aligned | Problem:
        """Threads may call it at once."""
        return self._aligned(self._first.pop(entry, None) or self._heard(entry))

    def sample(self) -> list[Aligned]:
        """Those that it was fitted on, and that match their texts. Ask before aligning any."""
        results = map(self._aligned, self._first.values())
        return [each for each in results if isinstance(each, Aligned) and not judged(each).suspects]

    def _aligned(self, heard: Heard | Problem) -> Aligned | Problem:
        if isinstance(heard, Problem):
            return heard
        assert self._aligner
        alignment = self._aligner.align(heard.pair)
        return Aligned(heard, alignment) if alignment.complete else _too_much_text(heard.entry, len(heard.power))

    def _heard(self, entry: Entry) -> Heard | Problem:
        try:
            recording = read_recording(entry.audio)
        except InputError as error:
            return Problem(entry.place, f"{entry.audio.name} {error}")
        mel = mel_of(recording.samples)
        if len(entry.text) > _MOST_CHARACTERS_A_SECOND * len(mel) * FRAME_SECONDS:
            return _too_much_text(entry, len(mel))
        try:
            transcript = read_transcript(entry.text, self.language, self._lexicon)
        except InputError as error:
            return Problem(entry.place, f"the text of {entry.name} cannot be read: {error}")
        if not transcript.words:
            return Problem(entry.place, f"the text of {entry.name} has no word that can be spoken")
        if any(word.language not in self.reader.settings.languages for word in transcript.words):
            return Problem(entry.place, f"the text of {entry.name} has words in another language than the corpus")
        reading = self.reader.read(transcript.words)
        pair = pair_of(mel, reading)
        return Heard(entry, recording, frame_power(mel), reading.words, reading.tokens, transcript.skipped, pair)


def _median_pitches(entries: Sequence[Entry]) -> Iterator[float]:
    for entry in entries[: 10 * _PITCH_CLIPS]:
        try:
            pitch = pitch_of(read_recording(entry.audio, _PITCH_SECONDS).samples)
        except InputError:  # reported when its turn comes
            continue
        if pitch.voiced.any():
            yield float(np.median(pitch.hz[pitch.voiced]))


def _too_much_text(entry: Entry, frames: int) -> Problem:
    seconds = frames * FRAME_SECONDS
    return Problem(entry.place, f"{entry.name} cannot be aligned: its text is too long to say in {seconds:.1f} s")
