"""The folder beside a voice that holds its run: features, the checkpoint and logs."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from parrotlet.convert.importing import require_place_for_voice
from parrotlet.errors import InputError
from parrotlet.files import Inputs, locked
from parrotlet.training.checkpoint import Checkpoint

SUFFIX = ".training"
_NAMED_CHANGES = 3
_NOTE = "parrotlet train keeps its work here. Once the voice is written, this folder can be deleted.\n"


def name_of(voice: Path) -> str:
    """Only `.voice` is dropped, so that `me.v1` and `me.v2` are two voices."""
    return voice.stem if voice.suffix.lower() == ".voice" else voice.name


class RunDirectory:
    def __init__(self, output: Path, inputs: Inputs = ()) -> None:
        """Refuses now an output that could not be written at the end."""
        require_place_for_voice(output, inputs)
        if output.suffix == SUFFIX:
            raise InputError(f"{SUFFIX} is for the run's own folder: end the voice's name in .voice")
        self.folder = output.with_name(name_of(output) + SUFFIX)
        self.features, self.logs = self.folder / "features", self.folder / "logs"
        self.checkpoint = self.folder / "checkpoint.safetensors"
        self.about_logs = f"Its losses and samples are in {self.logs}, for TensorBoard."
        for path in (Path(each) for each in inputs if each and not isinstance(each, int)):
            if any(path.resolve().is_relative_to(cleared.resolve()) for cleared in (self.features, self.logs)):
                raise InputError(f"{path} is in a folder that the run clears: move it out of {self.folder}")

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """By this run alone."""
        note = self.folder / "about-this-folder.txt"
        if self.folder.is_file() or (any(self.folder.glob("*")) and not note.exists() and not self.checkpoint.exists()):
            raise InputError(f"{self.folder} is in the way of the run's own folder: move it, or rename the voice")
        self.folder.mkdir(exist_ok=True)
        note.write_text(_NOTE, encoding="utf-8")
        with locked(self.folder / "lock"):
            yield

    def resumed(self, identity: Mapping[str, Any], *, restart: bool) -> Checkpoint | None:
        """The checkpoint to go on from. Only `restart` drops one."""
        if restart or not self.checkpoint.exists():
            return None
        checkpoint = Checkpoint.load(self.checkpoint)
        before = checkpoint.identity
        # What is left of a run is fitted to these. Nothing is left of a finished one.
        free = ("pieces",) if checkpoint.position.finished else ("pieces", "budget")
        changes = [
            _change(key, before[key], identity[key])
            for key in before
            if key in identity and before[key] != identity[key] and key.rpartition(".")[2] not in free
        ]
        if changes:
            state = "finished run" if checkpoint.position.finished else "run"
            raise InputError(
                f"cannot resume the {state} in {self.folder}: {'; '.join(changes[:_NAMED_CHANGES])}. "
                "Undo that to go on, choose another output, or add --restart to drop it and begin again"
            )
        return checkpoint

    def clear_run(self) -> None:
        self.checkpoint.unlink(missing_ok=True)
        shutil.rmtree(self.logs, ignore_errors=True)


def _change(key: str, before: Any, now: Any) -> str:
    if key == "corpus":
        return "the corpus has changed"
    if key == "budget":
        before, now = (f"--steps {steps}" if steps else f"--minutes {minutes:g}" for minutes, steps in (before, now))
    return f"{key} was {before} and is now {now}"
