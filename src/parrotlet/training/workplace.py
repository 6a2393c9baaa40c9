"""The folder beside a voice that holds its run: features, the checkpoint and logs."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock

from parrotlet.convert.importing import require_place_for_voice
from parrotlet.errors import InputError
from parrotlet.training.checkpoint import Checkpoint

SUFFIX = ".training"
_NAMED_CHANGES = 3
_FREE_TO_CHANGE = ("budget", "pieces")  # what is left of a run is fitted to them
_NOTE = "parrotlet train keeps its work here. Once the voice is written, this folder can be deleted.\n"


def name_of(voice: Path) -> str:
    """Only `.voice` is dropped, so that `me.v1` and `me.v2` are two voices."""
    return voice.stem if voice.suffix.lower() == ".voice" else voice.name


class Workplace:
    def __init__(self, output: Path) -> None:
        """Refuses now an output that could not be written at the end."""
        require_place_for_voice(output)
        if output.suffix == SUFFIX:
            raise InputError(f"{SUFFIX} is for the run's own folder: end the voice's name in .voice")
        self.folder = output.with_name(name_of(output) + SUFFIX)
        self.features, self.logs = self.folder / "features", self.folder / "logs"
        self.checkpoint = self.folder / "checkpoint.safetensors"
        self.about_logs = f"Its losses and samples are in {self.logs}, for TensorBoard."

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """By this run alone."""
        note = self.folder / "about-this-folder.txt"
        if self.folder.is_file() or (any(self.folder.glob("*")) and not note.exists() and not self.checkpoint.exists()):
            raise InputError(f"{self.folder} is in the way of the run's own folder: move it, or rename the voice")
        self.folder.mkdir(exist_ok=True)
        note.write_text(_NOTE, encoding="utf-8")
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(filelock.FileLock(self.folder / "lock", blocking=False))
            except filelock.Timeout as error:
                raise InputError(f"another run is using {self.folder}: stop it, or choose another output") from error
            for draft in self.folder.glob(".parrotlet-*.part"):  # of a run that was killed as it wrote
                draft.unlink()
            yield

    def resumed(self, identity: Mapping[str, Any], *, restart: bool) -> Checkpoint | None:
        """The checkpoint to go on from. A finished run is no obstacle to another one."""
        if restart or not self.checkpoint.exists():
            return None
        checkpoint = Checkpoint.load(self.checkpoint)
        before = checkpoint.identity
        changed = [key for key in before if key in identity and before[key] != identity[key]]
        if checkpoint.position.finished:
            return None if changed else checkpoint
        changes = [
            "the corpus has changed" if key == "corpus" else f"{key} was {before[key]} and is now {identity[key]}"
            for key in changed
            if key.rpartition(".")[2] not in _FREE_TO_CHANGE
        ]
        if changes:
            raise InputError(
                f"cannot resume the run in {self.folder}: {'; '.join(changes[:_NAMED_CHANGES])}. "
                "Undo that to go on, or add --restart to begin again"
            )
        return checkpoint

    def clear_run(self) -> None:
        self.checkpoint.unlink(missing_ok=True)
        shutil.rmtree(self.logs, ignore_errors=True)
