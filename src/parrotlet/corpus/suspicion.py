"""Which stretches of an aligned recording do not say what their text says."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.corpus.aligned import FRAME_SECONDS, Aligned
from parrotlet.corpus.aligner import mean_misfit
from parrotlet.corpus.cutting import Stretch, stretches_of
from parrotlet.corpus.entries import Problem
from parrotlet.corpus.pairing import Indices

_WRONG_TEXT, _WRONG_WORDS = 0.65, 1.2  # mean misfits: over a stretch, and over a word or two
_USUAL_SPREAD = 2.5  # where the usual misfit is high, its peaks are higher still
_WORDS_FRAMES = 40
_UNWRITTEN_FRAMES, _AROUND_FRAMES = 28, 120
_SPEECH_RANGE = 10 ** (-15 / 10)  # a breath is fainter than this, beside the loud frames of speech
_QUOTED_WORDS = 5


class Verdict(NamedTuple):
    sound: list[Stretch]
    suspects: list[tuple[float, Problem]]
    """Each with its mean misfit."""


def judged(aligned: Aligned) -> Verdict:
    entry, stretches = aligned.heard.entry, list(stretches_of(aligned))
    misfit, sound, suspects = aligned.alignment.misfit, [], []
    for stretch in stretches:
        if fault := next(_faults(aligned, stretch), None):
            start, end = (frame * FRAME_SECONDS for frame in (stretch.frames.start, stretch.frames.stop))
            where = f" from {start:.1f} to {end:.1f} s" if len(stretches) > 1 else ""
            suspects.append((mean_misfit(misfit[stretch.frames]), Problem(entry.place, f"{entry.name}{where} {fault}")))
        else:
            sound.append(stretch)
    if len(suspects) > len(sound) and len(stretches) > 1:
        return Verdict([], [(mean_misfit(misfit), Problem(entry.place, f"{entry.name} does not match its text"))])
    return Verdict(sound, suspects)


def _faults(aligned: Aligned, stretch: Stretch) -> Iterator[str]:
    misfit, power, frames = aligned.alignment.misfit, aligned.heard.power, stretch.frames
    spoken = frames.start + np.flatnonzero(np.isfinite(misfit[frames]))
    if not len(spoken) or misfit[spoken].mean() > _WRONG_TEXT:
        phones = sum(len(group) for word in aligned.heard.words[stretch.words] for group in word.phones)
        yield f"does not match its text ({phones / max(len(spoken), 1) / FRAME_SECONDS:.0f} phones a second)"
    native = misfit[spoken] * _is_native(aligned, stretch, spoken)
    local = np.convolve(native, np.ones(_WORDS_FRAMES) / _WORDS_FRAMES, "same")
    if local.max() > max(_WRONG_WORDS, 1 + _USUAL_SPREAD * aligned.alignment.usual_misfit):
        yield f"does not match its text near {_words_near(aligned, spoken[min(local.argmax(), len(spoken) - 1)])}"
    around = np.arange(max(frames.start - _AROUND_FRAMES, 0), min(frames.stop + _AROUND_FRAMES, len(misfit)))
    unwritten = around[np.isnan(misfit[around]) & (power[around] > _SPEECH_RANGE * np.quantile(power[spoken], 0.8))]
    if len(unwritten) > _UNWRITTEN_FRAMES:
        yield f"has speech or noise that its text lacks, near {_words_near(aligned, int(np.median(unwritten)))}"


def _is_native(aligned: Aligned, stretch: Stretch, frames: Indices) -> NDArray[np.bool_]:
    """False in an English word amid Mandarin, which each speaker says in their own way."""
    is_chinese = np.array([word.language == "zh" for word in aligned.heard.words[stretch.words]])
    word = np.searchsorted(aligned.word_frames(stretch.words)[:-1, 1], frames, side="right")
    return is_chinese[word] == is_chinese.any()


def _words_near(aligned: Aligned, frame: int) -> str:
    first = max(int(np.searchsorted(aligned.word_frames()[:, 1], frame)) - _QUOTED_WORDS // 2, 0)
    words = aligned.heard.words[first : first + _QUOTED_WORDS]
    return repr(("" if words[0].language == "zh" else " ").join(word.written for word in words))
