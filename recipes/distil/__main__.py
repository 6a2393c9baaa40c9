"""Distil Kokoro's voices into voice files. Run the same command again to resume."""

import argparse
import functools
import sys
import time
import zlib
from pathlib import Path

from parrotlet.cli.progress import timed_progress
from parrotlet.errors import InputError, ParrotletError
from parrotlet.files import read_text
from parrotlet.threads import thread_count
from parrotlet.training.budget import Budget, Clock
from parrotlet.training.distributed import ProcessGroup, SharedDirectory, launch_fabric, process_group
from parrotlet.training.log import Display, NullDisplay
from parrotlet.training.run import resource_errors, run_stages
from parrotlet.training.run_directory import RunDirectory
from parrotlet.training.settings import flattened
from parrotlet.training.trainer import seed_torch

from .examples import Reader, TeacherDataset, fingerprint, gathered
from .kokoro import Files, Kokoro
from .plan import Plan, presets, read_plan
from .sentences import Line, lines_for
from .stages import stages_of, steps_of
from .student import SCRATCH, Student
from .teacher import Kind, Teacher


def distil(options: argparse.Namespace, display: Display, group: ProcessGroup) -> None:
    plan, directory = read_plan(options.preset, options.config, options.teacher), RunDirectory(options.output)
    files, threads = Files(options.kokoro, *plan.teachers), thread_count(options.threads)
    if len(files.voices) != len(plan.teachers) and not plan.any_speaker:
        raise InputError(f"each voice has one teacher of its own, but these are {', '.join(files.voices)}")
    seed_torch(options.seed)
    lines = _lines(options, plan)
    student = Student(options.parent, plan, lines)
    student.require_places(options.output, [*options.texts, *options.leave_out, options.config])
    fabric, shared_directory = launch_fabric(options.device, options.precision), SharedDirectory(directory, group)
    shared = {"Kokoro": files.fingerprint, "seed": options.seed}
    # By the text and not by its phones, so that a run outlasts an upgrade that reads some word better.
    text = zlib.crc32(repr([list(map(read_text, paths)) for paths in (options.texts, options.leave_out)]).encode())
    identity = {**shared, "the text's checksum": text, "the start": student.origin, **flattened(plan)}
    group.agree({"device": fabric.device.type, "phones": fingerprint(lines), **identity})

    def dataset() -> TeacherDataset:
        """The teacher's memory is free again afterwards."""

        @functools.cache
        def reader(rehearsed: bool) -> Reader:
            if rehearsed:
                return student.rehearser()
            return Teacher(Kokoro(files, fabric.device), list(files.voices.values()), plan, student.symbols)

        def teacher(kind: Kind) -> Reader:
            return reader(kind == "rehearsed")

        manner = {key: identity[key] for key in (*shared, "language", "lead_in", "any_speaker")}
        return gathered(
            lines, plan, teacher, directory.features, {**manner, "symbols": student.symbols}, group, threads, display
        )

    with resource_errors(), shared_directory.held():
        resumed, read = shared_directory.resumed(identity, restart=options.restart), dataset()
        group.wait()
        display.tell(f"Learning from {read.heard_minutes:.1f} minutes of speech, and {len(read.timed)} sentences.")
        stages = stages_of(
            student.voice, student.discriminator, read, plan, options.seed, from_scratch=student.from_scratch
        )
        clock = Clock(Budget(0, steps_of(plan)), time.monotonic(), 0)
        run_stages(lambda: stages, fabric, clock, directory, identity, resumed, display)
        if group.is_first:
            display.progress("writing the voice", 1)
            student.write(options.output, lines)
            display.tell(f"Wrote {', '.join(map(str, student.voice_files(options.output)))}. {directory.about_logs}")


def _lines(options: argparse.Namespace, plan: Plan) -> list[Line]:
    lines = lines_for(plan, options.texts, options.leave_out, options.seed)[: plan.sentences + plan.rehearsed_sentences]
    if len(lines) < plan.heard_sentences:
        raise InputError(
            f"there are {len(lines)} different sentences in {plan.language}, and heard_sentences is "
            f"{plan.heard_sentences}: give more text, or lower it in a --config file"
        )
    return lines


def main() -> None:
    parser = argparse.ArgumentParser("python -m recipes.distil", description=__doc__)
    add = parser.add_argument
    add("preset", choices=presets())
    add("texts", nargs="+", type=Path, metavar="TEXT", help="plain text, Markdown or HTML")
    add("--kokoro", required=True, type=Path, metavar="FOLDER", help="with onnx/model.onnx, tokenizer.json and voices/")
    add("-o", "--output", required=True, type=Path, metavar="FILE", help="the voice file; many speakers go beside it")
    add("--teacher", metavar="NAME", help="a voice of Kokoro's, in place of the preset's")
    add("--from", dest="parent", metavar="VOICE", help=f"a fast voice, or {SCRATCH} (default: the bundled weights)")
    add("--config", type=Path, metavar="FILE.toml", help="settings that override the preset's")
    add("--leave-out", nargs="+", default=[], type=Path, metavar="TEXT", help="test sentences")
    add("--restart", action="store_true", help="drop an unfinished run, but keep what the teacher has read")
    add("--threads", type=int, metavar="N", help="sentences that the teacher reads at once")
    add("--seed", type=int, default=0, metavar="N")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto")
    add("--precision", choices=("auto", "bf16", "32"), default="auto")
    options = parser.parse_args()
    if options.seed < 0:
        parser.error("--seed must not be negative")
    try:
        with process_group() as group, timed_progress() as display:
            distil(options, display if group.is_first else NullDisplay(), group)
    except ParrotletError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("\nStopped. The same command goes on from here.")


if __name__ == "__main__":
    main()
