"""From a corpus to cached examples, by way of the same check that `parrotlet check` makes."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import torch

from parrotlet.audio.framing import RATE
from parrotlet.corpus.alignment.aligner import Aligned
from parrotlet.corpus.entries import legible
from parrotlet.corpus.report import problem_lines, problems_of, remarks, require_usable, summary
from parrotlet.corpus.segmentation import Segment, clip_of, texts_of
from parrotlet.corpus.source import Corpus
from parrotlet.corpus.validation import Validation
from parrotlet.errors import InputError
from parrotlet.files import read_text
from parrotlet.training.dataset import Arrays, Dataset, Label
from parrotlet.training.log import Display
from parrotlet.training.recipe import Recipe

_SHOWN_PROBLEMS = 100
_REPORT = "check.txt"


def prepared(
    corpus: Corpus, recipe: Recipe, folder: Path, identity: dict[str, Any], threads: int, display: Display
) -> Dataset:
    """`identity` holds `most_minutes`: no more of the corpus than that is examined."""

    def examples_of(aligned: Aligned, segments: list[Segment]) -> list[tuple[Label, Arrays]]:
        entry, clips = aligned.utterance.entry, [clip_of(aligned, segment) for segment in segments]
        return [
            (Label(text, entry.speaker, len(clip.samples) / RATE), recipe.example(clip))
            for clip, text in zip(clips, texts_of(clips), strict=True)
        ]

    def examples() -> Iterator[tuple[Label, Arrays]]:
        validation, most_seconds = corpus.validation(threads), 60 * (identity["most_minutes"] or float("inf"))
        for made in validation.usable(examples_of):
            yield from made
            display.progress(
                "checking", max(validation.examined / len(corpus.entries), validation.seconds / most_seconds)
            )
            if validation.seconds >= most_seconds:
                break
        report = legible("\n".join(_report(validation)))
        if validation.seconds < 60 * recipe.least_minutes:
            display.tell(report)
            _refuse(validation, 60 * recipe.least_minutes)
        (folder / _REPORT).write_text(report, encoding="utf-8")

    with one_thread_each():
        return Dataset.write(folder, identity, examples())


@contextlib.contextmanager
def one_thread_each() -> Iterator[None]:
    """While threads each make an example, PyTorch's own would only be in their way."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def tell_report(folder: Path, display: Display) -> None:
    """That of the check which made these examples, however long ago."""
    if (folder / _REPORT).exists():
        display.tell(read_text(folder / _REPORT))


def _report(validation: Validation) -> Iterator[str]:
    yield from problem_lines(validation, _SHOWN_PROBLEMS)
    yield from remarks(validation)
    yield summary(validation)
    if spare := len(validation.aligner.entries) - validation.examined:
        yield f"That is all that this much time can use: a new run of more --minutes would take in the other {spare}."


def _refuse(validation: Validation, least_seconds: float) -> NoReturn:
    require_usable(validation)
    fix = "fix what was left out, or " if any(problem.left_out for problem in problems_of(validation)) else ""
    raise InputError(
        f"there are {int(validation.seconds)} seconds of usable speech, and this needs at least {least_seconds:.0f}: "
        f"{fix}record more. Ten minutes is a good amount for your own voice"
    )
