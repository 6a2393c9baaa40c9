"""An evaluation as tables, as text for a terminal, and as data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from parrotlet.evaluation.diagnosis import diagnose
from parrotlet.evaluation.evaluation import Comparison, Evaluation, Similarity
from parrotlet.evaluation.scores import Scored, error_rates, mean_quality
from parrotlet.evaluation.sentences import unit_name

FORMAT_VERSION = 1
WAYS = ("Recorded", "Vocoder alone", "Whole voice")


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]


def title_of(evaluation: Evaluation) -> str:
    return evaluation.voice.name + (f", {evaluation.options.speaker}" if evaluation.options.speaker else "")


def results(evaluation: Evaluation) -> list[tuple[str, str, str]]:
    """Each a label, a value and a note."""
    speed, errors = evaluation.speed, f"{unit_name(evaluation.voice.language).capitalize()} errors"
    factor = f"{speed.times_real_time:.{0 if speed.times_real_time >= 10 else 2}f}×"
    return [
        ("Quality", f"{mean_quality(evaluation.sentences):.2f}", "of 5, by Distill-MOS"),
        *((errors, f"{rate:.1%}", f"by {name}") for name, rate in error_rates(evaluation.sentences).items()),
        ("Speed", factor, f"real time, {counted(speed.threads, 'thread')}"),
        ("First audio", f"{1000 * speed.first_audio_seconds:.1f} ms", "at the median"),
    ]


def scores_table(comparison: Comparison) -> Table:
    clips = counted(len(comparison.recorded), "held-out clip" if comparison.held_out else "clip")
    rows = [
        [way, f"{mean_quality(scored):.2f}", *(f"{rate:.1%}" for rate in error_rates(scored).values())]
        for way, scored in zip(WAYS, comparison[:3], strict=True)
    ]
    return Table([clips, "Quality", *(f"Errors, {name}" for name in comparison.recorded[0].recognitions)], rows)


def similarity_table(comparison: Comparison) -> Table:
    def shown(value: float | None, layout: str) -> str:
        return "none" if value is None else layout.format(value)

    layouts = ("{:.0f} Hz", "{:.1f} st", "{:.1f} dB", "{:.1f} dB")
    voices = {WAYS[1]: comparison.vocoded_similarity, WAYS[2]: comparison.spoken_similarity}
    voices |= {f"{name} (bundled)": each for name, each in comparison.bundled.items()}
    rows = [[name, *map(shown, (each.pitch_hz, *each.distances), layouts)] for name, each in voices.items()]
    header = ["Distance from the speaker", "Median pitch", "Pitch", "Spectrum", "Mel cepstrum"]
    return Table(header, [[WAYS[0], shown(comparison.recorded_pitch_hz, layouts[0]), "", "", ""], *rows])


def as_text(evaluation: Evaluation) -> str:
    diagnosis, comparison = diagnose(evaluation), evaluation.comparison
    lines = [f"{title_of(evaluation)}, on {counted(len(evaluation.sentences), 'sentence')}"]
    lines += [f"  {label:16}{value:>9} {note}" for label, value, note in results(evaluation)]
    for table in (scores_table(comparison), similarity_table(comparison)) if comparison else ():
        lines += ["", *in_columns(table)]
    lines += ["", diagnosis.verdict, *diagnosis.evidence, *(f"- {step}" for step in diagnosis.advice)]
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)  # a stranger's voice may hold escapes


def in_columns(table: Table) -> list[str]:
    rows = [table.header, *table.rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in rows]


def as_data(evaluation: Evaluation) -> dict[str, Any]:
    """For JSON. docs/evaluation.md gives the format."""
    return {
        "format": FORMAT_VERSION,
        "voice": evaluation.voice.name,
        "language": evaluation.voice.language,
        "speaker": evaluation.options.speaker,
        "seed": evaluation.options.seed,
        "speed": evaluation.speed._asdict(),
        **_scores_data(evaluation.sentences),
        "recordings": evaluation.comparison and _comparison_data(evaluation.comparison),
        "diagnosis": diagnose(evaluation)._asdict(),
    }


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _scores_data(clips: Sequence[Scored]) -> dict[str, Any]:
    def sentence(clip: Scored) -> dict[str, Any]:
        heard = {name: recognition._asdict() for name, recognition in clip.recognitions.items()}
        return {"text": clip.speech.source, "seconds": clip.speech.seconds, "quality": clip.quality, "heard": heard}

    return {"quality": mean_quality(clips), "error_rates": error_rates(clips), "sentences": [*map(sentence, clips)]}


def _comparison_data(comparison: Comparison) -> dict[str, Any]:
    def similarity(each: Similarity) -> dict[str, Any]:
        return {"pitch_hz": each.pitch_hz, "distances": each.distances._asdict()}

    return {
        "held_out": comparison.held_out,
        "recorded": {"pitch_hz": comparison.recorded_pitch_hz, **_scores_data(comparison.recorded)},
        "vocoded": similarity(comparison.vocoded_similarity) | _scores_data(comparison.vocoded),
        "spoken": similarity(comparison.spoken_similarity) | _scores_data(comparison.spoken),
        "bundled": {name: similarity(each) for name, each in comparison.bundled.items()},
    }
