"""The folder beside a voice that holds its run: features, the checkpoint and logs."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock

from parrotlet.errors import InputError, OutputError
from parrotlet.files import require_place_for
from parrotlet.training.checkpoint import Checkpoint
from parrotlet.voices.file import VoiceFile

SUFFIX = ".training"
_NAMED_CHANGES = 3
_NOTE = "parrotlet train keeps its work here. Once the voice is written, this folder can be deleted.\n"


class Workplace:
    def __init__(self, output: Path) -> None:
        """Refuses now an output that could not be written at the end."""
        require_place_for(output)
        if not all(os.access(path, os.W_OK) for path in (output, output.resolve().parent) if path.exists()):
            raise OutputError(f"cannot write {output}: it or its folder is read-only, so choose another place")
        if output.suffix == SUFFIX:
            raise InputError(f"{SUFFIX} is for the run's own folder: end the voice's name in .voice")
        if output.exists() and output.suffix != ".voice":
            try:
                VoiceFile(output)
            except InputError as error:
                raise InputError(f"{output} exists and is not a voice: choose another name") from error
        self.folder = output.with_suffix(SUFFIX)
        self.features, self.logs = self.folder / "features", self.folder / "logs"
        self.checkpoint = self.folder / "checkpoint.safetensors"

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
            if key != "budget"  # what is left of the run is fitted to the new one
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
