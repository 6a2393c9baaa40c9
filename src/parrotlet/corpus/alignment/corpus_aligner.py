"""Decoding, reading and aligning the entries of a corpus, a few at a time."""

import itertools
from collections.abc import Sequence

import numpy as np

from parrotlet.corpus.alignment.aligner import FRAME_SECONDS, Aligned, Utterance, fitted_aligner
from parrotlet.corpus.alignment.reference import ReferenceVoice, pair_of
from parrotlet.corpus.entries import Entry, Problem
from parrotlet.corpus.features import mel_of, pitch_of
from parrotlet.corpus.recording import read_recording, seconds_of_largest
from parrotlet.corpus.transcript import read_transcript
from parrotlet.errors import InputError
from parrotlet.synthesis.families import engine_kind
from parrotlet.synthesis.fast import frame_power
from parrotlet.text.languages import language_named
from parrotlet.text.lexicon import Lexicon
from parrotlet.threads import in_order
from parrotlet.voices.catalogue import bundled_names, bundled_voice

_FITTING_SECONDS = 240
_SECONDS_AT_ONCE = 3600  # among all threads, since each holds its whole recording in memory
_PITCH_CLIPS, _PITCH_SECONDS = 9, 10
_MOST_CHARACTERS_A_SECOND = 100  # five times what anyone says, and refused before it is read


def nearest_voice(entries: Sequence[Entry], language: str) -> str:
    """The bundled fast voice of this language whose pitch is nearest."""
    record, files = language_named(language), {name: bundled_voice(name) for name in bundled_names()}
    names = [name for name, file in files.items() if file.manifest.language == language and engine_kind(file).can_align]
    if not names:
        raise InputError(f"recordings in {record.name} cannot be aligned, since no bundled voice speaks it")
    # Not on the main thread, where the decoder's calls back into Python would swallow a Ctrl-C.
    found = filter(None, in_order(_median_pitch, entries[: 10 * _PITCH_CLIPS], 1))
    if len(names) == 1 or not (pitches := list(itertools.islice(found, _PITCH_CLIPS))):
        return names[-1]
    probe = read_transcript(record.pitch_sentence or record.calibration_sentence, language, None).words
    own = {name: np.median(ReferenceVoice(files[name]).read(probe).pitch_hz) for name in names}
    return min(names, key=lambda name: abs(np.log(own[name] / np.median(pitches))))


class CorpusAligner:
    """Making one fits the aligner, on the first minutes of `entries` as the bundled `voice` reads them."""

    def __init__(self, entries: Sequence[Entry], voice: str, lexicon: Lexicon | None, threads: int) -> None:
        file, longest = bundled_voice(voice), seconds_of_largest(entry.audio for entry in entries)
        self.entries, self.language, self._lexicon = entries, file.manifest.language, lexicon
        self._voice, self.threads = ReferenceVoice(file), max(min(threads, int(_SECONDS_AT_ONCE / max(longest, 1))), 1)
        self._first: dict[Entry, Utterance | Problem] = {}
        pairs, seconds = [], 0.0
        # What is read ahead is dropped, so long recordings are taken one by one.
        groups = [[entry] for entry in entries] if longest > _FITTING_SECONDS else [entries]
        results = (utterance for group in groups for utterance in in_order(self._loaded, group, self.threads))
        for entry, utterance in zip(entries, results, strict=True):
            self._first[entry] = utterance
            if isinstance(utterance, Utterance):
                pairs.append(utterance.pair)
                if (seconds := seconds + len(utterance.power) * FRAME_SECONDS) > _FITTING_SECONDS:
                    break
        self._aligner = fitted_aligner(pairs) if pairs else None

    def aligned(self, entry: Entry) -> Aligned | Problem:
        """Threads may call it at once, each for another entry."""
        return self._aligned(self._first.pop(entry) if entry in self._first else self._loaded(entry))

    def sample(self) -> list[Aligned]:
        """Those that it was fitted on. Ask before aligning any."""
        results = map(self._aligned, self._first.values())
        return [each for each in results if isinstance(each, Aligned)]

    def _aligned(self, utterance: Utterance | Problem) -> Aligned | Problem:
        if isinstance(utterance, Problem):
            return utterance
        assert self._aligner
        alignment = self._aligner.align(utterance.pair)
        if not alignment.complete:
            return _too_much_text(utterance.entry, len(utterance.power))
        return Aligned(utterance, alignment)

    def _loaded(self, entry: Entry) -> Utterance | Problem:
        try:
            recording = read_recording(entry.audio)
        except InputError as error:
            return Problem(entry.place, str(error))
        mel = mel_of(recording.samples)
        if len(entry.text) > _MOST_CHARACTERS_A_SECOND * len(mel) * FRAME_SECONDS:
            return _too_much_text(entry, len(mel))
        try:
            transcript = read_transcript(entry.text, self.language, self._lexicon)
        except InputError as error:
            return Problem(entry.place, f"the text of {entry.name} cannot be read: {error}")
        if not transcript.words:
            return Problem(entry.place, f"the text of {entry.name} has no word of English or Mandarin")
        if foreign := [word for word in transcript.words if word.language not in self._voice.settings.languages]:
            cause = f"has {foreign[0].written!r}, which is {foreign[0].language}, and --language is {self.language}"
            return Problem(entry.place, f"the text of {entry.name} {cause}")
        reading = self._voice.read(transcript.words)
        pair = pair_of(mel, reading)
        return Utterance(entry, recording, frame_power(mel), reading.words, reading.tokens, transcript.skipped, pair)


def _median_pitch(entry: Entry) -> float | None:
    try:
        pitch = pitch_of(read_recording(entry.audio, _PITCH_SECONDS).samples)
    except InputError:  # reported when its turn comes
        return None
    return float(np.median(pitch.hz[pitch.voiced])) if pitch.voiced.any() else None


def _too_much_text(entry: Entry, frames: int) -> Problem:
    cause = f"it ends at {frames * FRAME_SECONDS:.1f} s, long before its text does"
    return Problem(entry.place, f"{entry.name} cannot be aligned: {cause}")
