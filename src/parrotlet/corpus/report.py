"""The report of a validation."""

import itertools
import re
import statistics
from collections.abc import Iterator, Mapping

from parrotlet.audio.framing import RATE
from parrotlet.corpus.entries import Problem
from parrotlet.corpus.prompts import prompts
from parrotlet.corpus.transcript import phone_name, read_transcript
from parrotlet.corpus.validation import Validation
from parrotlet.errors import InputError
from parrotlet.text.words import Phone

_NOISY_DB, _NOISIER_DB = 25, 10
_CLIPPED_SHARE = 0.001
_RARE_COUNT, _ENOUGH_MINUTES = 3, 5
_MOST_NAMED = 0.2  # a fault of more of the recordings than this is the corpus's, and is told once
_SHOWN_WORDS = 40


def problems_of(validation: Validation) -> list[Problem]:
    """Those that cost a clip come first: bad files in order of place, and then mismatches, the worst first."""
    suspects = [problem for _, problem in sorted(validation.suspects, reverse=True)]
    found = sorted([*validation.problems, *_sound_problems(validation)], key=_by_place)
    return sorted([*found, *suspects], key=lambda problem: not problem.left_out)


def problem_lines(validation: Validation, most: int | None = None) -> Iterator[str]:
    problems = problems_of(validation)
    for left_out, group in itertools.groupby(problems[:most], key=lambda problem: problem.left_out):
        yield "Left out:" if left_out else "Used all the same:"
        yield from map(str, group)
    if most is not None and len(problems) > most:
        yield f"There are {len(problems) - most} more, which parrotlet check lists."
    if len(validation.suspects) > max(validation.clips, 2):
        yield (
            "Most texts do not match their audio: are the rows shifted, or is the wrong column taken for the text? "
            "The speech must be clear, and in English or Mandarin."
        )


def require_usable(validation: Validation) -> None:
    if not validation.clips:
        raise InputError(f"no recording is usable: fix the problems above, such as {problems_of(validation)[0]}")


def summary(validation: Validation) -> str:
    used = f"{len(validation.sounds)} of {validation.examined} recording{'s' * (validation.examined != 1)}"
    return f"{validation.seconds / 60:.1f} minutes of usable speech, from {used}"


def remarks(validation: Validation) -> Iterator[str]:
    """What is worth knowing of the corpus as a whole."""
    if (noise_db := _typical_noise_db(validation)) is not None:
        advice = ": a voice will learn it, so record somewhere quieter or nearer the microphone"
        yield f"Noise is {noise_db:.0f} dB below the speech{advice if noise_db < _NOISY_DB else ''}."
    if validation.clips and (rare := rare_phones(validation)):
        yield f"Phones that are missing, or heard under {_RARE_COUNT} times: {' '.join(rare)}"
    if 0 < validation.seconds < 60 * _ENOUGH_MINUTES:
        yield f"A voice needs half a minute of speech at least, and {_ENOUGH_MINUTES} minutes to take on a manner."
    if validation.expanded:
        yield f"Read as: {_some(validation.expanded)}"
    if validation.guessed:
        yield f"Guessed pronunciations, which a --lexicon can correct: {_some(validation.guessed)}"


def rare_phones(validation: Validation) -> list[str]:
    language = validation.aligner.language
    words = read_transcript("\n\n".join(prompts(language)), language, None).words
    symbols = {phone.symbol for word in words if word.language == language for group in word.phones for phone in group}
    counts: dict[str, int] = {}
    for symbol in symbols:
        name = phone_name(Phone(symbol), validation.aligner.language).rstrip("0")
        counts[name] = counts.get(name, 0) + validation.phones[symbol]
    return sorted(name for name, count in counts.items() if count < _RARE_COUNT)


def _sound_problems(validation: Validation) -> Iterator[Problem]:
    sounds, typical_db = validation.sounds, _typical_noise_db(validation) or 0
    usual_rate = statistics.mode(sound.source_rate for sound in sounds) if sounds else RATE
    if usual_rate < 22_050:
        message = f"the recordings are at {usual_rate} Hz, so a voice will have nothing above {usual_rate // 2} Hz"
        yield Problem("", message, left_out=False)
    faults = {
        "clipped: record at a lower level": [sound for sound in sounds if sound.clipped_share > _CLIPPED_SHARE],
        "in channels that cancel, so only the louder is used": [sound for sound in sounds if sound.channels_cancel],
        "at a lower sample rate than the rest": [each for each in sounds if each.source_rate < min(usual_rate, 22_050)],
        "much noisier than the rest": [
            sound
            for sound in sounds
            if sound.noise_db is not None and sound.noise_db < min(_NOISY_DB, typical_db - _NOISIER_DB)
        ],
    }
    for fault, affected in faults.items():
        if len(affected) > max(_MOST_NAMED * len(sounds), 5):
            yield Problem("", f"{len(affected)} of {len(sounds)} recordings are {fault}", left_out=False)
        else:
            yield from (Problem(each.entry.place, f"{each.entry.name} is {fault}", left_out=False) for each in affected)


def _typical_noise_db(validation: Validation) -> float | None:
    known = [sound.noise_db for sound in validation.sounds if sound.noise_db is not None]
    return statistics.median(known) if known else None


def _by_place(problem: Problem) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", problem.place)]


def _some(readings: Mapping[str, str]) -> str:
    shown = [f"{written} = {reading}" for written, reading in sorted(readings.items())[:_SHOWN_WORDS]]
    return "; ".join(shown) + "; and more" * (len(readings) > _SHOWN_WORDS)
