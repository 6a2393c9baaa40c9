"""Whether a voice is poor, which part of it is at fault, and what to do about it.

A recording that is rebuilt from its true mel has passed through the vocoder alone. What that loses is the vocoder's
doing, and what the voice loses besides, on the same text, is the acoustic model's.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from parrotlet.evaluation.evaluation import Comparison, Evaluation, Similarity
from parrotlet.evaluation.scores import Scored, error_rates, mean_quality
from parrotlet.evaluation.sentences import unit_name
from parrotlet.synthesis.families import ENGINES

ACOUSTIC_MODEL, VOCODER = "acoustic model", "vocoder"

_QUALITY_TOLERANCE, _ERROR_TOLERANCE = 0.15, 0.03
_BLAMED_SHARE = 1 / 3
_FEWEST_SURE_CLIPS = 4
_POOR_QUALITY, _POOR_ERRORS = 3.5, 0.25
_POOR_VOICE_ERRORS = 0.1  # the bundled voices have under 4%
_NEW_TEXT_TOLERANCE, _NEW_TEXT_QUALITY_TOLERANCE = 0.1, 0.5
_CLEARLY_NEARER = 0.9
# Between the distances of trained voices from their own speakers and from their bases, in benchmarks/README.md.
_NEAR_SPECTRUM_DB, _FAR_SPECTRUM_DB, _NEAR_SEMITONES, _FAR_SEMITONES = 2.0, 3.0, 1.5, 3.0

_FINE_TUNING_ADVICE = {
    ACOUSTIC_MODEL: "For the acoustic model: correct the transcripts that `parrotlet check` names, add "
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
_LEXICON_ADVICE = "If a misheard word is also wrong in `parrotlet read`, neither model is to blame: give a `--lexicon`."


class Diagnosis(NamedTuple):
    at_fault: list[str] | None
    """Empty if neither part is, and None if there is no telling."""
    verdict: str
    evidence: list[str]
    advice: list[str]
    """Commands stand between backticks."""
    grade: Literal["poor", "doubtful", "good"]


class _Loss(NamedTuple):
    """Against the recordings."""

    parts: dict[str, float]
    sure: bool
    """Whether it stands out from the scatter between clips."""


def diagnose(evaluation: Evaluation) -> Diagnosis:
    comparison, unit = evaluation.comparison, unit_name(evaluation.voice.language)
    reading = []
    if any(all(recognition.misheard for recognition in clip.recognitions.values()) for clip in evaluation.sentences):
        reading = [_LEXICON_ADVICE]
    flaws = _flaws(evaluation.sentences, unit, "the test sentences")
    if comparison and not flaws:
        flaws = _flaws(comparison.spoken, unit, "the recordings' texts")
    if comparison is None:
        verdict = "Without recordings there is no telling whether a fault is the acoustic model's or the vocoder's."
        advice = ["Run again with `--recordings` and the speaker's corpus.", *reading]
        return Diagnosis(None, flaws + verdict, [], advice, "poor" if flaws else "doubtful")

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
    cures = _FINE_TUNING_ADVICE if ENGINES[evaluation.voice.engine].can_fine_tune else _ADVICE
    advice = [cures[part] for part in at_fault]
    if at_fault == [VOCODER]:
        evidence.append("A poor vocoder can hide the acoustic model's faults, so evaluate again once it is fixed.")
    new_text = _on_new_text(evaluation.sentences, comparison.spoken, unit)
    similarity, recordings = _on_similarity(comparison), _on_recordings(comparison, unit)
    for remark, cure in (*new_text, similarity, *recordings):
        evidence.append(remark)
        advice += [cure] if cure else []
    advice += reading
    if at_fault:
        verb = ("are" if len(at_fault) > 1 else "is") + ("" if all(loss.sure for loss in losses) else " probably")
        verdict = f"The {' and the '.join(at_fault)} {verb} at fault."
        return Diagnosis(at_fault, flaws + verdict, evidence, advice, "poor")
    if any(cure for _, cure in recordings) and flaws:
        return Diagnosis([], f"{flaws}Its recordings score poorly too: fix them first.", evidence, advice, "poor")
    if flaws or new_text:
        verdict = flaws or "The voice is poor on new text. "
        cause = "It does much better on the recordings' texts." if new_text else "Its recordings score no better."
        return Diagnosis([], verdict + cause, evidence, advice, "poor")
    if similarity[1]:
        verdict = "The voice scores about as well as the recordings, but may not sound like their speaker."
        return Diagnosis([], verdict, evidence, advice, "doubtful")
    verdict = (
        "Neither the acoustic model nor the vocoder is at fault: the voice scores about as well as the recordings."
    )
    return Diagnosis([], verdict, evidence, advice, "good")


def _flaws(clips: Sequence[Scored], unit: str, texts: str) -> str:
    """A sentence and a space, if the scores are poor in themselves, whatever those of the recordings."""
    quality, errors = mean_quality(clips), min(error_rates(clips).values())
    flaws = [f"a quality of {quality:.2f} out of 5"] * (quality < _POOR_QUALITY)
    flaws += [f"{errors:.0%} {unit} errors"] * (errors > _POOR_VOICE_ERRORS)
    return f"The voice is poor: it has {' and '.join(flaws)} on {texts}. " if flaws else ""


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


def _on_new_text(sentences: Sequence[Scored], spoken: Sequence[Scored], unit: str) -> list[tuple[str, str]]:
    new, familiar = (min(error_rates(clips).values()) for clips in (sentences, spoken))
    cure = "For other kinds of text: record some, and the phones that `parrotlet check` finds missing."
    if new - familiar > _NEW_TEXT_TOLERANCE:
        return [(f"The sentences have {new:.0%} {unit} errors, and the corpus's own texts only {familiar:.0%}.", cure)]
    new, familiar = mean_quality(sentences), mean_quality(spoken)
    if familiar - new > _NEW_TEXT_QUALITY_TOLERANCE:
        return [(f"The sentences have a quality of {new:.2f}, and the corpus's own texts {familiar:.2f}.", cure)]
    return []


def _on_similarity(comparison: Comparison) -> tuple[str, str]:
    """To be nearer than a stranger shows little, since any woman is nearer to another than a man is."""

    def is_beaten(stranger: Similarity) -> bool:  # on two measures of three, since pitch alone may agree by chance
        pairs = zip(comparison.spoken_similarity.distances, stranger.distances, strict=True)
        return sum(own is not None and (other is None or own < _CLEARLY_NEARER * other) for own, other in pairs) >= 2

    cure = "For similarity: see that these are the recordings that the voice learned from, and train it for longer."
    semitones, spectrum_db, _ = comparison.spoken_similarity.distances
    if rivals := [name for name, other in comparison.bundled.items() if not is_beaten(other)]:
        return f"The voice is not clearly nearer to the speaker than {' or '.join(rivals)} is.", cure
    if semitones is None or semitones > _FAR_SEMITONES or spectrum_db > _FAR_SPECTRUM_DB:
        return "In pitch or spectrum, the voice is as far from the speaker as another person would be.", cure
    if len(comparison.recorded) < _FEWEST_SURE_CLIPS:
        return "There are too few clips to tell whether the voice sounds like the speaker.", ""
    if semitones > _NEAR_SEMITONES or spectrum_db > _NEAR_SPECTRUM_DB:
        return "The distances do not show whether the voice sounds like the speaker: listen.", ""
    return "The voice is close to the speaker in pitch and spectrum. Two people can be too, so listen.", ""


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
