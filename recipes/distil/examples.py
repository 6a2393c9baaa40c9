"""All that the teacher read, kept on disk in small parts, so that a run that is killed loses little of it."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, get_args

import filelock
import numpy as np
from torch import Tensor

from parrotlet.audio.framing import HOP_SAMPLES, RATE
from parrotlet.corpus.segmentation import MOST_HELD_OUT
from parrotlet.errors import InputError
from parrotlet.threads import in_order
from parrotlet.training.dataset import Arrays, Dataset, Label
from parrotlet.training.distributed import ProcessGroup
from parrotlet.training.log import Display
from parrotlet.training.run import one_thread_each

from .plan import Plan
from .sentences import Line
from .teacher import Kind

_PART_LINES = 100
_EXPRESSIVE_TOKENS = 64  # a rise is a small part of a longer sentence
_KINDS: tuple[Kind, ...] = get_args(Kind)


class Reader(Protocol):
    def example(self, line: Line, kind: Kind, chance: np.random.Generator) -> Arrays | None: ...


class TeacherDataset:
    """`heard` items have speech, `timed` ones durations to learn, and `rehearsed` ones a mel. None is `held_out`."""

    def __init__(self, parts: Mapping[str, Sequence[Dataset]]) -> None:
        """By kind."""
        self._places: list[tuple[Dataset, int]] = []
        items = {}
        for kind in _KINDS:
            first = len(self._places)
            self._places += [(part, index) for part in parts[kind] for index in range(len(part))]
            items[kind] = np.arange(first, len(self._places))
        if len(items["heard"]) < 2:
            raise InputError("the teacher made no speech of these sentences: try another of its voices")
        self.held_out, heard = np.split(items["heard"], [_held_out_of(len(items["heard"]))])
        self.heard = np.concatenate([heard, items["fast"], items["expressive"]])
        self.timed, self.rehearsed = np.concatenate([heard, items["unheard"]]), items["rehearsed"]
        self.heard_minutes = sum(part.labels[at].seconds for part, at in (self._places[i] for i in self.heard)) / 60

    def __getitem__(self, item: int) -> dict[str, Tensor]:
        part, index = self._places[item]
        return part[index]


class _Part(NamedTuple):
    kind: Kind
    first: int
    lines: Sequence[Line]


def fingerprint(lines: Iterable[Line]) -> str:
    return hashlib.sha256(repr([line[1:] if line.blend else line.phones for line in lines]).encode()).hexdigest()[:8]


def gathered(
    lines: Sequence[Line],
    plan: Plan,
    teacher: Callable[[Kind], Reader],
    folder: Path,
    identity: dict[str, Any],
    group: ProcessGroup,
    threads: int,
    display: Display,
) -> TeacherDataset:
    """The `teacher` is called on only for parts that the folder lacks. `identity` is all that shapes its reading."""
    heard, learned = plan.heard_sentences, lines[_held_out_of(plan.heard_sentences) :][::-1]
    brief = [line for line in learned[plan.fast_sentences :] if len(line.phones) < _EXPRESSIVE_TOKENS]
    folder.mkdir(exist_ok=True)

    def parts_of(kind: Kind, some: Sequence[Line]) -> list[Dataset]:
        firsts, done = range(0, len(some), _PART_LINES), dict[int, Dataset]()
        own = firsts[group.rank :: group.size]
        # Each process takes its own parts first. It then finds the others' done, unless they have another disk.
        for first in dict.fromkeys([*own, *firsts]):
            part, place = _Part(kind, first, some[first : first + _PART_LINES]), folder / f"{kind}-{first}"
            known_by = {**identity, "lines": fingerprint(part.lines)}
            with filelock.FileLock(place.with_suffix(".lock")), one_thread_each():
                if (found := Dataset.find(place, known_by)) is None:
                    reading, began = _read(part, teacher(kind), identity["seed"], threads), time.monotonic()
                    found, left = Dataset.write(place, known_by, reading), max(len(own) - len(done) - 1, 0)
                    share = 1 - left * group.size / len(firsts)
                    display.progress(f"reading, {kind}", share, left * (time.monotonic() - began))
            done[first] = found
        return [done[first] for first in firsts]

    kinds: dict[Kind, Sequence[Line]] = {
        "heard": lines[:heard],
        "fast": learned[: plan.fast_sentences],
        "expressive": brief[: plan.expressive_sentences],
        "unheard": lines[heard : plan.sentences],
        "rehearsed": learned[: plan.rehearsed_sentences],
    }
    return TeacherDataset({kind: parts_of(kind, some) for kind, some in kinds.items()})


def _read(part: _Part, teacher: Reader, seed: int, threads: int) -> Iterator[tuple[Label, Arrays]]:
    def example(index: int) -> Arrays | None:
        chance = np.random.default_rng([seed, _KINDS.index(part.kind), part.first + index])
        return teacher.example(part.lines[index], part.kind, chance)

    examples = in_order(example, range(len(part.lines)), threads)
    for line, arrays in zip(part.lines, examples, strict=True):
        if arrays is not None:
            yield Label(line.text, None, len(arrays["pitch_hz"]) * HOP_SAMPLES / RATE), arrays


def _held_out_of(count: int) -> int:
    return min(max(count // 10, 1), MOST_HELD_OUT)
