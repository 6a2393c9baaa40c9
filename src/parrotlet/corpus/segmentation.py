"""Cutting an aligned recording into clips, at pauses and with even margins; and which clips are held out."""

import collections
import dataclasses
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parrotlet.audio.framing import FRAMES_PER_STEP, HOP_SAMPLES
from parrotlet.audio.samples import Samples
from parrotlet.corpus.alignment.aligner import FRAME_SECONDS, Aligned
from parrotlet.corpus.alignment.reference import Indices, least_from_here
from parrotlet.corpus.entries import Entry
from parrotlet.corpus.recording import levelled
from parrotlet.corpus.transcript import ended
from parrotlet.text.tokens import Tokens, tokens_of
from parrotlet.text.words import Word

_MAX_FRAMES, _MAX_TOKENS = 960, 176  # 12 s, and the longest sentence that the bundled voices have seen
_LONGEST_PAUSE_FRAMES = 80
_SHORTEST_PAUSE_FRAMES = 12  # a stop's closure is shorter
_LEAD_FRAMES, _TAIL_FRAMES = 4, 6  # as the bundled voices have
_OVERHANG_FRAMES = 12
_FADE_SAMPLES = 2 * HOP_SAMPLES

MOST_HELD_OUT = 32
_HELD_OUT_SHARE, _AT_MOST_ONE_IN = 0.05, 3
_MOST_CLIPS_OF_A_TEXT = 2


class Clip(NamedTuple):
    """Mono at 24 kHz, at the common level, with short and even margins, and aligned to its text."""

    entry: Entry
    samples: Samples
    """A whole number of steps, each of 600 samples."""
    words: list[Word]
    """With a comma wherever the speaker paused and the text has no mark, and with a mark at the end."""
    tokens: Tokens
    steps: NDArray[np.int64]
    """How long each token lasts, as the fast voice counts it. Each is at least 1, and they fill the clip."""
    heard_seconds: NDArray[np.float64]
    """When each token starts to be heard, from the clip's first sample, and when the last ends."""


class Segment(NamedTuple):
    words: slice
    frames: slice
    """Of its speech, without margins."""


def segments_of(aligned: Aligned) -> Iterator[Segment]:
    """Every word is in one."""
    frames, tokens = aligned.word_frames(), np.array(aligned.utterance.tokens.words)
    pauses, audible = frames[1:, 0] - frames[:-1, 1], aligned.alignment.audible
    # A full stop is a better place to cut than a comma, and that than a breath.
    marks = np.array([(word.punctuation in tuple(".!?")) + bool(word.punctuation) for word in aligned.utterance.words])
    pending = [(0, len(frames))]
    while pending:
        first, stop = pending.pop()
        start, end, inner = frames[first, 0], frames[stop - 1, 1], pauses[first : stop - 1]
        too_long = end - start > _MAX_FRAMES or tokens[stop - 1, 1] - tokens[first, 0] + 3 > _MAX_TOKENS
        if len(inner) and (too_long or inner.max() > _LONGEST_PAUSE_FRAMES):
            off_centre = np.abs((frames[first : stop - 1, 1] - start) / max(end - start, 1) - 0.5)
            merit = np.log1p(inner) + marks[first : stop - 1] - 4 * off_centre if too_long else inner
            cut = first + 1 + int(merit.argmax())
            pending += [(cut, stop), (first, cut)]
            continue
        # Sound that runs on from the words belongs to them, though the aligner gave it to the pause.
        earliest = max(start - _OVERHANG_FRAMES, frames[first - 1, 1] if first else 0)
        latest = min(end + _OVERHANG_FRAMES, frames[stop, 0] if stop < len(frames) else len(audible))
        start -= np.cumprod(audible[earliest:start][::-1]).sum()
        end += np.cumprod(audible[end:latest]).sum()
        yield Segment(slice(first, stop), slice(int(start), int(end)))


def clip_of(aligned: Aligned, segment: Segment) -> Clip:
    utterance, frames = aligned.utterance, aligned.word_frames(segment.words)
    paused = [*(frames[1:, 0] - frames[:-1, 1] >= _SHORTEST_PAUSE_FRAMES), True]
    words = ended(utterance.words[segment.words], ",")
    words = [
        dataclasses.replace(word, punctuation=",") if pause and not word.punctuation else word
        for word, pause in zip(words, paused, strict=True)
    ]
    tokens = tokens_of(words)
    first = segment.frames.start - _LEAD_FRAMES
    steps = max(-((first - segment.frames.stop - _TAIL_FRAMES) // FRAMES_PER_STEP), len(tokens.phones))
    last = first + steps * FRAMES_PER_STEP

    starts, heard_starts = np.full((2, len(tokens.phones) + 1), last)
    for (low, high), (old_low, old_high) in zip(tokens.words, utterance.tokens.words[segment.words], strict=True):
        starts[low : high + 1] = aligned.alignment.starts[old_low : old_high + 1]
        heard_starts[low : high + 1] = aligned.alignment.heard_starts[old_low : old_high + 1]
    for (_, mark), (following, _), pause in zip(tokens.words, tokens.words[1:], paused, strict=False):
        if following - mark > 1:  # the mark has the pause, and the space after it a single step
            starts[mark + 1], heard_starts[mark + 1] = starts[following] - FRAMES_PER_STEP, heard_starts[following]
        if pause:
            starts[mark] = heard_starts[mark]
    for edges in (starts, heard_starts):
        edges[[0, 1, -3, -2]] = first, segment.frames.start, segment.frames.stop, last - FRAMES_PER_STEP

    return Clip(
        entry=utterance.entry,
        samples=levelled(_excerpt(utterance.recording.samples, first * HOP_SAMPLES, last * HOP_SAMPLES)),
        words=words,
        tokens=tokens,
        steps=_whole_steps((starts - first) / FRAMES_PER_STEP),
        heard_seconds=np.maximum.accumulate(heard_starts - first) * FRAME_SECONDS,
    )


def _excerpt(samples: Samples, start: int, stop: int) -> Samples:
    """With silence beyond the recording's ends, and faded, so that a voice learns to start and stop without a click."""
    inside = samples[max(start, 0) : stop]
    excerpt = np.pad(inside, (max(-start, 0), stop - max(start, 0) - len(inside)))
    fade = np.linspace(0, 1, _FADE_SAMPLES, dtype=np.float32) ** 2
    excerpt[:_FADE_SAMPLES] *= fade
    excerpt[-_FADE_SAMPLES:] *= fade[::-1]
    return excerpt


def _whole_steps(edges: Indices) -> Indices:
    """The durations nearest to these edges in which every token has a step."""
    spare = edges - np.arange(len(edges))
    settled = (np.maximum.accumulate(spare) + least_from_here(spare)) / 2
    settled[[0, -1]] = spare[[0, -1]]
    return np.diff(np.round(settled.clip(0, spare[-1]))).astype(np.int64) + 1


def held_out_texts(texts: Iterable[str]) -> list[str]:
    """By text, since another take of a held-out sentence would give it away. Of a few, none can be spared."""
    takes = collections.Counter(texts)
    most_takes = takes.total() // _AT_MOST_ONE_IN
    ranked = sorted((text for text, count in takes.items() if count <= most_takes), key=rank_of)
    return ranked[: min(max(round(len(takes) * _HELD_OUT_SHARE), 2), MOST_HELD_OUT, len(takes) // _AT_MOST_ONE_IN)]


def rank_of(text: str) -> tuple[int, str]:
    """The lowest are held out, so the first few are safe even if training takes only part of the corpus."""
    return zlib.crc32(text.encode()), text


def texts_of(clips: Sequence[Clip]) -> list[str]:
    """What the clips of one recording are held out by: its transcript, or in a long one their own words."""
    if len(clips) <= _MOST_CLIPS_OF_A_TEXT:
        return [clip.entry.text for clip in clips]
    return [" ".join(word.written for word in clip.words) for clip in clips]
