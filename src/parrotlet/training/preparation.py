"""From a corpus to cached examples, by way of the same check that `parrotlet check` makes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from parrotlet.corpus.aligned import Aligned
from parrotlet.corpus.cutting import Stretch, clip_of
from parrotlet.corpus.held_out import texts_of
from parrotlet.corpus.report import problems_of, remarks, summary
from parrotlet.corpus.source import Corpus
from parrotlet.corpus.survey import one_thread_each
from parrotlet.errors import InputError
from parrotlet.synthesis.fast.framing import RATE
from parrotlet.training.display import Display
from parrotlet.training.examples import Arrays, Examples, Label
from parrotlet.training.recipe import Recipe

_SHOWN_PROBLEMS = 100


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
        problems = problems_of(survey)
        more = [f"There are {len(problems) - _SHOWN_PROBLEMS} more, which parrotlet check lists."]
        shown = problems if len(problems) <= _SHOWN_PROBLEMS else [*problems[:_SHOWN_PROBLEMS], *more]
        for line in [*shown, *remarks(survey), summary(survey)]:
            display.tell(str(line))
        if spare := len(corpus.entries) - survey.examined:
            display.tell(f"That is all that this much time can use: more --minutes would take in the other {spare}.")
        if not survey.clips:
            raise InputError("no recording is usable: mend the problems above")
        if survey.seconds < 60 * recipe.least_minutes:
            raise InputError(
                f"there are {survey.seconds:.0f} seconds of usable speech, and this needs at least "
                f"{60 * recipe.least_minutes:.0f}: record more. Ten minutes is a good amount for your own voice"
            )

    with one_thread_each():
        return Examples.write(folder, identity, examples())
