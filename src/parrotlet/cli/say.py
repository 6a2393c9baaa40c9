"""Speak a text, or write it to an audio file."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import parrotlet
from parrotlet.cli.progress import Report, progress_bar
from parrotlet.cli.source import Source, add_source_options
from parrotlet.errors import InputError, OutputError
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.subtitles import SUBTITLE_FORMATS

if TYPE_CHECKING:
    from parrotlet import Speech, Voice

_LONG_TEXT_CHARACTERS = 500
_M_ARENA_MAX = -8  # from glibc's malloc.h


def configure(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    add = parser.add_argument
    add("-o", "--output", help="a .wav, .flac, .mp3 or .opus file; - for WAV on standard output; FOLDER/ for a book")
    add("--subtitles", type=str.lower, choices=SUBTITLE_FORMATS, action="append", default=[], help="beside the audio")
    add("--format", type=str.lower, choices=("wav", "flac", "mp3", "opus"), help="of a book's chapters (default: mp3)")
    add("--voice", metavar="NAME|FILE", help="see `parrotlet voices` (default: wren, and myna for Mandarin)")
    add("--speaker", metavar="NAME", help="a name or number, in a voice that has several")
    add("--speed", type=float, default=1.0, help="a factor from 0.25 to 4")
    add("--pitch", type=float, default=0.0, help="semitones, from -12 to 12")
    add("--volume", type=float, default=1.0, help="a factor from 0 to 4")
    add("--seed", type=int, help="makes the audio repeatable")
    add("--threads", type=int, metavar="N", help="default: one for each core, up to 8")
    add("--device", default="cpu", help="cuda, or cuda:1, speaks on a GPU (default: cpu)")


def run(arguments: argparse.Namespace) -> None:
    from parrotlet.voices.catalogue import default_voice

    output: str | None = arguments.output
    if output == "":
        raise InputError("the name after -o is empty")
    is_book = output is not None and output != "-" and (output.endswith(("/", os.sep)) or Path(output).is_dir())
    if arguments.subtitles and output in (None, "-"):
        raise InputError("subtitles are written beside an audio file: add -o FILE")
    if arguments.format and not is_book:
        raise InputError("--format is for a book (-o FOLDER/): a single file's format comes from its name")
    source = Source(arguments)
    _share_heaps()
    name = default_voice(source.language).path if source.language and arguments.voice is None else arguments.voice
    voice = parrotlet.load(name, threads=arguments.threads, device=arguments.device)
    delivery = Delivery(arguments.speed, arguments.pitch, arguments.volume, arguments.seed, arguments.speaker)
    delivery.check(voice.speakers)
    if output is None or output == "-":
        _stream(source, voice, delivery, to_speaker=output is None)
    elif is_book:
        _record_book(source, voice, delivery, arguments)
    else:
        _record(source, voice, delivery, arguments)


def _share_heaps() -> None:
    """glibc gives each thread a heap, which stays as large as it ever was. On eight cores a book would pass 300 MB."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)


def _stream(source: Source, voice: Voice, delivery: Delivery, *, to_speaker: bool) -> None:
    if not to_speaker and sys.stdout.isatty():
        raise OutputError("will not write audio to a terminal: pipe it to a player, or give -o FILE")
    live = source.is_live
    chunks = voice.synthesize(
        source.sentences(voice.language, live=live),
        delivery,
        low_latency=True,
        read_ahead=not live,
        source="" if live else source.places,
    )
    length = 0 if live else len(source.text)
    with progress_bar(wanted=length > _LONG_TEXT_CHARACTERS) as report:
        pieces = (chunk.samples for chunk in _reported(chunks, length, report))
        if to_speaker:
            from parrotlet.audio.speaker import play

            play(pieces, voice.rate)
        else:
            from parrotlet.audio.files import write_audio

            write_audio(sys.stdout.buffer, pieces, voice.rate, "wav", {}, rewind=False)


def _record(source: Source, voice: Voice, delivery: Delivery, arguments: argparse.Namespace) -> None:
    from parrotlet.synthesis.speech import record

    tags = {"title": source.book.title, "artist": source.book.author} if source.is_book else None
    chunks = voice.synthesize(source.sentences(voice.language), delivery, source=source.places)
    with progress_bar(wanted=len(source.text) > _LONG_TEXT_CHARACTERS) as report:
        chunks = _reported(chunks, len(source.text), report)
        record(
            arguments.output,
            chunks,
            voice.rate,
            tags=tags,
            subtitles=arguments.subtitles,
            source=source.text,
            inputs=[*source.files, voice.file.path],
        )


def _record_book(source: Source, voice: Voice, delivery: Delivery, arguments: argparse.Namespace) -> None:
    from parrotlet.synthesis.book import Progress, record_book

    def show(progress: Progress) -> None:
        report(progress.done, progress.total, progress.title if progress.stage == "recording" else progress.stage)

    with progress_bar() as report:
        recorded = record_book(
            source.book,
            arguments.output,
            voice,
            delivery,
            audio_format=arguments.format or "mp3",
            subtitles=arguments.subtitles,
            language=source.language,
            lexicon=source.lexicon,
            origin=source.path,
            inputs=source.files,
            progress=show,
        )
    print(f"{recorded.playlist}: {len(recorded.written)} recorded, {len(recorded.kept)} already up to date")


def _reported(chunks: Iterable[Speech], length: int, report: Report) -> Iterator[Speech]:
    for chunk in chunks:
        yield chunk
        if chunk.words:
            report(chunk.words[-1].span[1], length, "speaking")
