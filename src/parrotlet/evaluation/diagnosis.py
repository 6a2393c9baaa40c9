"""Which part of a voice is at fault, and what to do about it.

A recording that is rebuilt from its true mel has passed through the vocoder alone. What that loses is the vocoder's
doing, and what the voice loses besides, on the same text, is the acoustic model's.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from parrotlet.evaluation.evaluation import Comparison, Evaluation, Sound
from parrotlet.evaluation.scores import Scored, error_rates, mean_quality
from parrotlet.evaluation.sentences import unit_name

ACOUSTIC_MODEL, VOCODER = "acoustic model", "vocoder"

_QUALITY_TOLERANCE, _ERROR_TOLERANCE = 0.15, 0.03
_BLAMED_SHARE = 1 / 3
_FEWEST_SURE_CLIPS = 4
_POOR_QUALITY, _POOR_ERRORS = 3.5, 0.25
_NEW_TEXT_TOLERANCE = 0.1
_CLEARLY_NEARER = 0.9

_FAST_ADVICE = {
    ACOUSTIC_MODEL: "For the acoustic model: mend the transcripts that `parrotlet check` names, add "
    "recordings, and train for more `--minutes`.",
    VOCODER: "For the vocoder: train for more `--minutes`, or on a GPU. It cannot copy echo or noise, so "
    "record close to the microphone in a dry room.",
}
_ADVICE = {
    ACOUSTIC_MODEL: "For the acoustic model: train it further or take a later checkpoint, and see that "
    "its attention draws one rising line. Another vocoder will not help.",
    VOCODER: "For the vocoder: train it further on this speaker, or `parrotlet import` the acoustic "
    "model again with a better one.",
}


class Diagnosis(NamedTuple):
    at_fault: list[str] | None
    """Empty if neither part is, and None if there is no telling."""
    verdict: str
    evidence: list[str]
    advice: list[str]
    """Commands stand between backticks."""


class _Loss(NamedTuple):
    """Against the recordings."""

    parts: dict[str, float]
    sure: bool
    """Whether it stands out from the scatter between clips."""


def diagnose(evaluation: Evaluation) -> Diagnosis:
    comparison, unit = evaluation.comparison, unit_name(evaluation.voice.language)
    reading = []
    if any(all(hearing.misheard for hearing in clip.hearings.values()) for clip in evaluation.sentences):
        reading = [
            "If a misheard word is also wrong in `parrotlet read`, neither model is to blame: give a `--lexicon`."
        ]
    if comparison is None:
        verdict = "Without recordings there is no telling whether a fault is the acoustic model's or the vocoder's."
        return Diagnosis(None, verdict, [], ["Run again with `--recordings` and the speaker's corpus.", *reading])

    units = np.mean([clip.units for clip in comparison.recorded])
    quality = _loss(comparison, lambda clip: -clip.quality, _QUALITY_TOLERANCE)
    errors = _loss(comparison, lambda clip: float(clip.errors / units), _ERROR_TOLERANCE)
    losses = [loss for loss in (quality, errors) if loss]
    at_fault = [
        part
        for part in (ACOUSTIC_MODEL, VOCODER)
        if any(loss.parts[part] >= _BLAMED_SHARE * sum(loss.parts.values()) for loss in losses)
    ]
    evidence = []
    if quality:
        evidence.append(_shared("Quality is {:.2f} lower", quality, 1))
    if errors:
        evidence.append(_shared(f"{unit.capitalize()} errors are {{:.1f}} points higher", errors, 100))
    advice = [(_FAST_ADVICE if evaluation.voice.engine == "fast" else _ADVICE)[part] for part in at_fault]
    if at_fault == [VOCODER]:
        evidence.append("A poor vocoder can hide the acoustic model's faults, so evaluate again once it is mended.")
    new_text = _on_new_text(evaluation.sentences, comparison.spoken, unit)
    for remark, cure in (*new_text, *_on_likeness(comparison), *_on_recordings(comparison, unit)):
        evidence.append(remark)
        advice += [cure] if cure else []
    return Diagnosis(at_fault, _verdict(at_fault, all(loss.sure for loss in losses)), evidence, advice + reading)


def _loss(comparison: Comparison, badness: Callable[[Scored], float], tolerance: float) -> _Loss | None:
    ways = (comparison.recorded, comparison.vocoded, comparison.spoken)
    recorded, vocoded, spoken = (np.array([badness(clip) for clip in clips]) for clips in ways)
    gaps = spoken - recorded
    if (total := float(gaps.mean())) <= tolerance:
        return None
    # A vocoder that was tuned on the acoustic model's mels may do worse on true ones, which then harms nobody.
    vocoder = float(np.clip((vocoded - recorded).mean(), 0, total))
    sure = len(gaps) >= _FEWEST_SURE_CLIPS and total > 2 * gaps.std(ddof=1) / np.sqrt(len(gaps))
    return _Loss({ACOUSTIC_MODEL: total - vocoder, VOCODER: vocoder}, bool(sure))


def _shared(statement: str, loss: _Loss, scale: float) -> str:
    acoustic, total = loss.parts[ACOUSTIC_MODEL], sum(loss.parts.values())
    doubt = "" if loss.sure else " With so few clips, that may be chance."
    shares = f"{acoustic / total:.0%} of that is the acoustic model's, and {1 - acoustic / total:.0%} the vocoder's"
    return f"{statement.format(scale * total)} than in the recordings: {shares}.{doubt}"


def _verdict(at_fault: Sequence[str], sure: bool) -> str:
    if not at_fault:
        return (
            "Neither the acoustic model nor the vocoder is at fault: the voice scores about as well as the recordings."
        )
    verb = ("are" if len(at_fault) > 1 else "is") + ("" if sure else " probably")
    return f"The {' and the '.join(at_fault)} {verb} at fault."


def _on_new_text(sentences: Sequence[Scored], spoken: Sequence[Scored], unit: str) -> list[tuple[str, str]]:
    new, familiar = (min(error_rates(clips).values()) for clips in (sentences, spoken))
    if new - familiar <= _NEW_TEXT_TOLERANCE:
        return []
    cure = "For other kinds of text: record some, and the phones that `parrotlet check` finds missing."
    return [(f"The sentences have {new:.0%} {unit} errors, and the corpus's own texts only {familiar:.0%}.", cure)]


def _on_likeness(comparison: Comparison) -> list[tuple[str, str]]:
    def is_beaten(stranger: Sound) -> bool:  # on two measures of three, since pitch alone may agree by chance
        pairs = zip(comparison.spoken_sound.distances, stranger.distances, strict=True)
        return sum(own is not None and (other is None or own < _CLEARLY_NEARER * other) for own, other in pairs) >= 2

    if rivals := [name for name, sound in comparison.strangers.items() if not is_beaten(sound)]:
        cure = "For likeness: see that these are the recordings that the voice learned from, and train it for longer."
        return [(f"The voice is not clearly nearer to the speaker than {' or '.join(rivals)} is.", cure)]
    if comparison.strangers:
        return [(f"The voice is nearer to the speaker than {' or '.join(comparison.strangers)} is.", "")]
    return []


def _on_recordings(comparison: Comparison, unit: str) -> list[tuple[str, str]]:
    quality, errors = mean_quality(comparison.recorded), min(error_rates(comparison.recorded).values())
    remarks = []
    if quality < _POOR_QUALITY:
        cure = "For the recordings: a voice copies their noise and echo, so make new ones in a quiet, soft room."
        remarks.append((f"The recordings themselves score only {quality:.2f}.", cure))
    if errors > _POOR_ERRORS:
        cure = "For the transcripts: `parrotlet check` finds those that do not match their audio."
        remarks.append((f"The recordings themselves have {errors:.0%} {unit} errors.", cure))
    if not comparison.held_out:
        remarks.append(("Training may have seen these recordings, which would flatter the voice.", ""))
    return remarks
