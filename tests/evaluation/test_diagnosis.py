import numpy as np
import pytest

from parrotlet import Speech
from parrotlet.evaluation.diagnosis import diagnose
from parrotlet.evaluation.error_rate import Recognition
from parrotlet.evaluation.evaluation import Comparison, Evaluation, SayOptions, Similarity, Speed
from parrotlet.evaluation.scores import Scored
from parrotlet.evaluation.speaker_similarity import Distances

NEAR, FAR = Similarity(200, Distances(0.5, 1, 4)), Similarity(120, Distances(8, 5, 7))


def diagnosis_of(voice, qualities, errors=(0, 0, 0), clips=8, sound=NEAR, sentences=2, engine="fast"):
    random, speech = np.random.default_rng(0), Speech(np.zeros(1, np.float32), 16_000)
    ways = [
        [
            Scored(speech, quality + random.normal(0, 0.03), {"ear": Recognition("", count, 10, [], [])})
            for _ in range(clips)
        ]
        for quality, count in zip(qualities, errors, strict=True)
    ]
    manifest = voice.file.manifest._replace(engine=engine)
    comparison = Comparison(*ways, True, 200, NEAR, sound, {"finch": FAR})
    return diagnose(Evaluation(manifest, SayOptions(), ways[sentences], Speed(1, 1, 1), comparison))


@pytest.mark.parametrize(
    ("qualities", "errors", "at_fault"),
    [
        ((4.3, 4.25, 4.2), (0, 0, 0), []),
        ((4.3, 3.6, 3.55), (0, 0, 0), ["vocoder"]),
        ((4.3, 4.25, 3.5), (0, 0, 0), ["acoustic model"]),
        ((4.3, 3.9, 3.5), (0, 0, 0), ["acoustic model", "vocoder"]),
        ((4.3, 4.3, 4.3), (1, 1, 3), ["acoustic model"]),
        ((4.3, 4.3, 4.3), (0, 2, 2), ["vocoder"]),
        ((4.3, 3.6, 3.6), (0, 0, 2), ["acoustic model", "vocoder"]),
        ((4.3, 3.6, 4.3), (0, 0, 0), []),  # a vocoder tuned on the acoustic model's mels
        ((4.0, 4.4, 3.6), (0, 0, 0), ["acoustic model"]),
    ],
)
def test_the_part_that_loses_is_blamed(wren, qualities, errors, at_fault):
    diagnosis = diagnosis_of(wren, qualities, errors)
    assert diagnosis.at_fault == at_fault
    assert [step.partition(":")[0] for step in diagnosis.advice] == [f"For the {part}" for part in at_fault]
    assert "probably" not in diagnosis.verdict


def test_errors_that_the_corpus_would_not_show_are_named(wren):
    diagnosis = diagnosis_of(wren, (4.3, 4.3, 4.3), (0, 3, 0), sentences=1)
    assert "The sentences have 30% word errors, and the corpus's own texts only 0%." in diagnosis.evidence


@pytest.mark.parametrize("engine", ["imported", "relay"])
def test_other_kinds_of_voice_get_their_own_advice(wren, engine):
    [step] = diagnosis_of(wren, (4.3, 3.6, 3.6), engine=engine).advice
    assert "`parrotlet import`" in step


def test_two_clips_give_no_certainty(wren):
    assert diagnosis_of(wren, (4.3, 3.6, 3.6), clips=2).verdict == "The vocoder is probably at fault."


def test_poor_recordings_and_a_strangers_voice_are_named(wren):
    diagnosis = diagnosis_of(wren, (3.0, 3.0, 3.0), (4, 4, 4), sound=FAR)
    topics = [step.partition(":")[0] for step in diagnosis.advice]
    assert topics == ["For similarity", "For the recordings", "For the transcripts"]


@pytest.mark.parametrize(
    ("qualities", "errors", "sentences", "words"),
    [
        ((2.05, 2.05, 2.05), (8, 8, 8), 2, "80% word errors on the test sentences. Its recordings score poorly too"),
        ((3.0, 3.0, 3.0), (0, 0, 0), 2, "a quality of 3.0"),
        ((4.3, 4.3, 4.3), (2, 2, 2), 2, "20% word errors"),
        ((4.3, 4.3, 4.3), (0, 3, 0), 1, "30% word errors on the test sentences. It does much better"),
        ((4.3, 2.5, 4.3), (0, 0, 0), 1, "a quality of 2."),
        ((4.3, 3.7, 4.3), (0, 0, 0), 1, "on new text"),
        ((4.3, 2.5, 2.5), (0, 0, 0), 0, "on the recordings' texts. The vocoder is at fault."),
    ],
)
def test_a_poor_voice_is_called_poor(wren, qualities, errors, sentences, words):
    diagnosis = diagnosis_of(wren, qualities, errors, sentences=sentences)
    assert diagnosis.grade == "poor"
    assert diagnosis.verdict.startswith("The voice is poor")
    assert words in diagnosis.verdict


@pytest.mark.parametrize(
    ("sound", "clips", "grade", "words"),
    [
        (NEAR, 8, "good", "close to the speaker"),
        (NEAR, 2, "good", "too few clips"),
        (Similarity(200, Distances(1, 2.5, 5)), 8, "good", "do not show"),
        (Similarity(200, Distances(1, 4, 5)), 2, "doubtful", "as far from the speaker as another person"),
    ],
)
def test_beating_a_stranger_is_no_proof_of_similarity(wren, sound, clips, grade, words):
    diagnosis = diagnosis_of(wren, (4.3, 4.3, 4.3), sound=sound, clips=clips)
    [remark] = diagnosis.evidence
    assert (diagnosis.grade, words in remark) == (grade, True)
