"""Rebuild a recording through a voice's vocoder."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from parrotlet.cli.progress import Report, progress_bar

if TYPE_CHECKING:
    from parrotlet.audio.samples import Samples


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("recording", metavar="IN", type=Path, help="an audio file of any rate and length")
    add("-o", "--output", required=True, metavar="OUT", type=Path, help="a .wav, .flac, .mp3 or .opus file")
    add("--voice", metavar="NAME|FILE", help="whose vocoder to use (default: wren)")
    add("--seed", type=int, default=0, help="of the vocoder's noise (default: 0)")
    add("--threads", type=int, metavar="N", help="default: one for each core, up to 8")


def run(arguments: argparse.Namespace) -> None:
    import parrotlet
    from parrotlet.audio.files import audio_format, save_audio
    from parrotlet.audio.limiter import limited
    from parrotlet.synthesis.subtitles import replacing_audio

    audio_format(arguments.output)
    voice = parrotlet.load(arguments.voice, threads=arguments.threads)
    from parrotlet.corpus.recording import streamed
    from parrotlet.evaluation.copy_synthesis import CopySynthesizer

    place = replacing_audio(arguments.output, inputs=[arguments.recording, voice.file.path])
    with place, streamed(arguments.recording) as recording, progress_bar() as report:
        pieces = CopySynthesizer(voice.file, voice.threads)(recording.pieces, recording.rate, arguments.seed)
        total = round(recording.seconds * voice.rate)
        save_audio(arguments.output, limited(_reported(pieces, total, report)), voice.rate)


def _reported(pieces: Iterable[Samples], total: int, report: Report) -> Iterator[Samples]:
    done = 0
    for piece in pieces:
        yield piece
        report(done := done + len(piece), max(total, done), "vocoding")
