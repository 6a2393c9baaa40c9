"""From a corpus to cached examples, by way of the same check that `parrotlet check` makes."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import torch

from parrotlet.audio.framing import RATE
from parrotlet.corpus.alignment.aligner import Aligned
from parrotlet.corpus.entries import legible
from parrotlet.corpus.held_out import texts_of
from parrotlet.corpus.report import problem_lines, problems_of, remarks, require_usable, summary
from parrotlet.corpus.segmentation import Stretch, clip_of
from parrotlet.corpus.source import Corpus
from parrotlet.corpus.validation import Survey
from parrotlet.errors import InputError
from parrotlet.files import read_text
from parrotlet.training.dataset import Arrays, Examples, Label
from parrotlet.training.log import Display
from parrotlet.training.recipe import Recipe

_SHOWN_PROBLEMS = 100
_REPORT = "check.txt"


def prepared(
    corpus: Corpus, recipe: Recipe, folder: Path, identity: dict[str, Any], threads: int, display: Display
) -> Examples:
    """`identity` holds `most_minutes`: no more of the corpus than that is examined."""

    def examples_of(aligned: Aligned, stretches: list[Stretch]) -> list[tuple[Label, Arrays]]:
        entry, clips = aligned.heard.entry, [clip_of(aligned, stretch) for stretch in stretches]
        return [
            (Label(text, entry.speaker, len(clip.samples) / RATE), recipe.example(clip))
            for clip, text in zip(clips, texts_of(clips), strict=True)
        ]

    def examples() -> Iterator[tuple[Label, Arrays]]:
        survey, most_seconds = corpus.survey(threads), 60 * (identity["most_minutes"] or float("inf"))
        for made in survey.usable(examples_of):
            yield from made
            display.progress("checking", max(survey.examined / len(corpus.entries), survey.seconds / most_seconds))
            if survey.seconds >= most_seconds:
                break
        report = legible("\n".join(_report(survey)))
        if survey.seconds < 60 * recipe.least_minutes:
            display.tell(report)
            _refuse(survey, 60 * recipe.least_minutes)
        (folder / _REPORT).write_text(report, encoding="utf-8")

    with one_thread_each():
        return Examples.write(folder, identity, examples())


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


def _report(survey: Survey) -> Iterator[str]:
    yield from problem_lines(survey, _SHOWN_PROBLEMS)
    yield from remarks(survey)
    yield summary(survey)
    if spare := len(survey.hearing.entries) - survey.examined:
        yield f"That is all that this much time can use: a new run of more --minutes would take in the other {spare}."


def _refuse(survey: Survey, least_seconds: float) -> NoReturn:
    require_usable(survey)
    mend = "mend what was left out, or " if any(problem.left_out for problem in problems_of(survey)) else ""
    raise InputError(
        f"there are {int(survey.seconds)} seconds of usable speech, and this needs at least {least_seconds:.0f}: "
        f"{mend}record more. Ten minutes is a good amount for your own voice"
    )
