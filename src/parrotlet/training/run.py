"""`parrotlet train`: from a corpus to a cached dataset, through the stages, to a voice file."""

import contextlib
import errno
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import torch
from lightning_fabric import Fabric

from parrotlet.audio.framing import RATE
from parrotlet.corpus.alignment.aligner import Aligned
from parrotlet.corpus.entries import legible
from parrotlet.corpus.segmentation import Segment, clip_of, texts_of
from parrotlet.corpus.source import Corpus, Source
from parrotlet.corpus.validation import Validation, problem_lines, problems_of, remarks, require_usable, summary
from parrotlet.errors import InputError, OutputError, ParrotletError
from parrotlet.files import read_text
from parrotlet.threads import thread_count
from parrotlet.training.budget import Budget, Clock, slowness
from parrotlet.training.checkpoint import Checkpoint, Position
from parrotlet.training.dataset import Arrays, Dataset, Label
from parrotlet.training.distributed import ProcessGroup, SharedDirectory, launch_fabric, process_group
from parrotlet.training.log import Display, Log, NullDisplay, open_log
from parrotlet.training.recipe import Credits, Recipe, Request, Stage, recipe_named
from parrotlet.training.run_directory import RunDirectory, name_of
from parrotlet.training.trainer import Trainer, seed_torch

_MARGIN = 1.3  # on the time that writing the voice should take
_SHOWN_PROBLEMS = 100
_REPORT = "check.txt"


class Options(NamedTuple):
    """Those of the command."""

    source: Source
    output: Path
    model: str = "fast"
    preset: str | None = None
    config: Path | None = None
    base: str | None = None
    vocoder: str | None = None
    minutes: float | None = None
    steps: int | None = None
    seed: int = 0
    device: str = "auto"
    precision: str = "auto"
    threads: int | None = None
    licence: str | None = None
    restart: bool = False


def train(options: Options, display: Display, began: float) -> None:
    """`began` is when the command did, by `time.monotonic`."""
    with process_group() as group:
        _train(options, display if group.is_first else NullDisplay(), began, group)


def _train(options: Options, display: Display, began: float, group: ProcessGroup) -> None:
    recipe_kind = recipe_named(options.model)
    if options.minutes and options.steps:
        raise InputError("give --minutes or --steps, not both")
    voices = [name for name in (options.base, options.vocoder) if name and Path(name).is_file()]
    directory = RunDirectory(options.output, [options.source.path, options.source.lexicon, options.config, *voices])
    threads = thread_count(options.threads)
    if options.threads or "OMP_NUM_THREADS" not in os.environ:
        torch.set_num_threads(threads)
    fabric, shared = launch_fabric(options.device, options.precision), SharedDirectory(directory, group)
    margin = _MARGIN * slowness()  # before any thread of the check's can slow it
    corpus = Corpus(options.source)
    display.tell(str(corpus))
    budget = Budget(options.minutes or recipe_kind.default_minutes, options.steps)
    request = Request(
        model=options.model,
        preset=options.preset,
        config=options.config,
        base=options.base,
        vocoder=options.vocoder,
        budget=budget,
        on_gpu=fabric.device.type == "cuda",
        seed=options.seed,
        language=corpus.language,
        speakers=corpus.speakers,
        nearest_voice=corpus.nearest_voice,
        encoding=options.source.encoding,
    )
    recipe = recipe_kind(request)
    source = {"corpus": corpus.fingerprint(), "language": corpus.language, "model": options.model}
    features = source | {key: recipe.identity[key] for key in recipe.feature_keys}
    identity = {**source, **recipe.identity, "seed": options.seed, "budget": list(budget)}
    group.agree({"device": fabric.device.type, **identity})

    with resource_errors(), shared.held():
        resumed = shared.resumed(identity, restart=options.restart)
        # A resumed run keeps its share of the corpus, whatever its budget is now.
        features["most_minutes"] = identity["most_minutes"] = (
            resumed.identity["most_minutes"] if resumed else recipe.most_minutes
        )
        dataset = shared.dataset(
            features, lambda: _prepared(corpus, recipe, directory.features, features, threads, display)
        )
        if (report := directory.features / _REPORT).exists():  # of the check that made the dataset, however long ago
            display.tell(read_text(report))
        clock = Clock(budget, began, margin * recipe.export_seconds)
        position = run_stages(lambda: recipe.stages(dataset), fabric, clock, directory, identity, resumed, display)
        if group.is_first:
            display.progress("writing the voice", 1)
            minutes = sum(label.seconds for label in dataset.labels) / 60
            provenance = f"Trained for {position.step} steps on {minutes:.1f} minutes of recordings."
            name, licence = legible(name_of(options.output)), options.licence and legible(options.licence)
            recipe.write(options.output, dataset, Credits(name, licence, provenance))
            display.tell(f"Wrote {options.output}, after {position.step} steps. {directory.about_logs}")


def run_stages(
    stages: Callable[[], Sequence[Stage]],
    fabric: Fabric,
    clock: Clock,
    directory: RunDirectory,
    identity: dict[str, Any],
    resumed: Checkpoint | None,
    display: Display,
) -> Position:
    """In a run directory that is held, and whatever the stages learn from. `identity` holds the `seed`."""
    first, step = fabric.is_global_zero, resumed.position.step if resumed else 0
    if resumed and resumed.position.finished:
        display.tell("This run is finished, so its voice is only written again. To train anew, add --restart.")
    elif resumed:
        display.tell(f"Going on from step {step}, {resumed.position.used:.0%} through.")
    elif first:
        directory.clear_run()
    seed_torch(identity["seed"])
    trainer = Trainer(stages(), fabric, clock, directory.checkpoint, identity, identity["seed"])
    with contextlib.ExitStack() as stack:
        log = stack.enter_context(open_log(directory.logs, step, display.tell)) if first else Log(None, display.tell)
        return trainer.run(resumed, log, display)


@contextlib.contextmanager
def resource_errors() -> Iterator[None]:
    """Running out of disk or of memory, with the next step."""
    try:
        yield
    except OSError as error:
        cause = error.__cause__ if isinstance(error.__cause__, OSError) else error
        if cause.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise OutputError(
            "the disk is full: free some space, and run the same command, without any --restart, to go on"
        ) from error
    except (MemoryError, RuntimeError) as error:
        if not isinstance(error, MemoryError | torch.OutOfMemoryError) and "DefaultCPUAllocator" not in str(error):
            raise
        raise ParrotletError(
            "out of memory: raise `pieces` in a --config file, to work on a batch in parts, and the run goes on"
        ) from error


def _prepared(
    corpus: Corpus, recipe: Recipe, folder: Path, identity: dict[str, Any], threads: int, display: Display
) -> Dataset:
    """By way of the check that `parrotlet check` makes, of no more than `identity["most_minutes"]` of the corpus."""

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
            share = max(validation.examined / len(corpus.entries), validation.seconds / most_seconds)
            display.progress("checking", share)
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
