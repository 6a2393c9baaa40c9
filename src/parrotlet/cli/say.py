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
    from parrotlet import Speech
    from parrotlet.synthesis.narration import Narration

_FORMATS = ("wav", "flac", "mp3", "opus", "m4a", "aac", "pcm", "ulaw", "alaw")
_LONG_TEXT_CHARACTERS = 500
_M_ARENA_MAX = -8  # from glibc's malloc.h


def configure(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    add = parser.add_argument
    add(
        "-o",
        "--output",
        help="a .wav, .flac, .mp3, .opus or .m4a file; - for standard output; .m4b or FOLDER/ for a book",
    )
    add("--subtitles", type=str.lower, choices=SUBTITLE_FORMATS, action="append", default=[], help="beside the audio")
    add("--format", type=str.lower, choices=_FORMATS, help="of a book's chapters (default: mp3), a batch or -o - (wav)")
    add("--sample-rate", type=int, metavar="HZ", help="default: the voice's own, and 8000 for ulaw and alaw")
    add("--batch", metavar="TABLE", help="a file for each row of a CSV table (name, text, voice), into -o FOLDER")
    add("--voice", metavar="NAME|FILE", help="see `parrotlet voices` (default: wren, and myna for Mandarin)")
    add("--dialogue-voice", metavar="NAME|FILE", help="another voice, for quoted speech")
    add("--speaker", metavar="NAME", help="a name or number, in a voice that has several")
    add("--speed", type=float, default=1.0, help="a factor from 0.25 to 4")
    add("--pitch", type=float, default=0.0, help="semitones, from -12 to 12")
    add("--volume", type=float, default=1.0, help="a factor from 0 to 4")
    add("--seed", type=int, help="makes the audio repeatable")
    add("--threads", type=int, metavar="N", help="default: one for each core, up to 8")
    add("--device", default="cpu", help="cuda, or cuda:1, speaks on a GPU (default: cpu)")


def run(arguments: argparse.Namespace) -> None:
    if arguments.batch is not None:
        from parrotlet.cli.batch import run as run_batch

        run_batch(arguments)
        return
    from parrotlet.audio.files import codec_name

    output: str | None = arguments.output
    if output == "":
        raise InputError("the name after -o is empty")
    is_folder = output is not None and output != "-" and (output.endswith(("/", os.sep)) or Path(output).is_dir())
    if arguments.subtitles and output in (None, "-"):
        raise InputError("subtitles are written beside an audio file: add -o FILE")
    kind = _format(output, arguments.format, is_folder=is_folder)
    codec = codec_name(kind)
    source = Source(arguments)
    _share_heaps()
    narration = _narration(source, codec, arguments)
    if output is None or output == "-":
        _stream(source, narration, kind, to_speaker=output is None)
    elif is_folder or kind == "m4b":
        _record_book(source, narration, kind, arguments)
    else:
        _record(source, narration, arguments)


def _format(output: str | None, asked: str | None, *, is_folder: bool) -> str:
    from parrotlet.audio.files import BARE_FORMATS, audio_format

    if is_folder and asked in BARE_FORMATS:
        raise InputError(f"a book's chapters cannot be {asked}, which tells no rate or title: choose wav")
    if output == "-" and asked == "m4a":
        raise InputError("m4a cannot be written to a pipe: choose aac")
    if is_folder or output == "-":
        return asked or ("mp3" if is_folder else "wav")
    if asked:
        raise InputError("--format is for a book (-o FOLDER/) or for -o -: a single file's format comes from its name")
    return "wav" if output is None else audio_format(output)


def _narration(source: Source, codec: str, arguments: argparse.Namespace) -> Narration:
    from parrotlet.audio.encoding import default_rate, requested_rate
    from parrotlet.synthesis.narration import Narration
    from parrotlet.voices.catalogue import default_voice

    name = default_voice(source.language).path if source.language and arguments.voice is None else arguments.voice
    voice = parrotlet.load(name, threads=arguments.threads, device=arguments.device)
    delivery = Delivery(arguments.speed, arguments.pitch, arguments.volume, arguments.seed, arguments.speaker)
    delivery.check(voice.speakers)
    asked = arguments.sample_rate
    rate = default_rate(codec, voice.rate) if asked is None else requested_rate(codec, asked)
    return Narration(voice, delivery, rate, source.language, source.lexicon, voice.router.add(arguments.dialogue_voice))


def _share_heaps() -> None:
    """glibc gives each thread a heap, which stays as large as it ever was. On eight cores a book would pass 300 MB."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)


def _return_free_memory() -> None:
    """To join a day of audio, ffmpeg needs over 100 MB, while ours is idle."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)


def _chunks(source: Source, narration: Narration, *, low_latency: bool, dubs: bool = True) -> Iterator[Speech]:
    if dubs and source.markup == "subtitles":
        from parrotlet.documents.subtitles import read_subtitles
        from parrotlet.synthesis.dubbing import dub

        return dub(read_subtitles(source.text), narration, source.text)
    voice, live = narration.voice, low_latency and source.is_live
    return voice.synthesize(
        source.sentences(voice.language, live=live, dialogue_voice=narration.dialogue_voice),
        narration.delivery,
        low_latency=low_latency,
        read_ahead=not live,
        source="" if live else source.places,
        rate=narration.rate,
    )


def _stream(source: Source, narration: Narration, kind: str, *, to_speaker: bool) -> None:
    if not to_speaker and sys.stdout.isatty():
        raise OutputError("will not write audio to a terminal: pipe it to a player, or give -o FILE")
    chunks = _chunks(source, narration, low_latency=True, dubs=not to_speaker)
    length = 0 if source.is_live else len(source.text)
    with progress_bar(wanted=length > _LONG_TEXT_CHARACTERS) as report:
        pieces = (chunk.samples for chunk in _reported(chunks, length, report))
        if to_speaker:
            from parrotlet.audio.speaker import play

            play(pieces, narration.rate)
        else:
            from parrotlet.audio.files import write_audio

            write_audio(sys.stdout.buffer, pieces, narration.rate, kind, {}, rewind=False)


def _record(source: Source, narration: Narration, arguments: argparse.Namespace) -> None:
    from parrotlet.synthesis.speech import record

    book = source.book if source.is_book else None
    chunks = _chunks(source, narration, low_latency=False)
    with progress_bar(wanted=len(source.text) > _LONG_TEXT_CHARACTERS) as report:
        record(
            arguments.output,
            _reported(chunks, len(source.text), report),
            narration.rate,
            tags={"title": book.title, "artist": book.author} if book else None,
            cover=book.cover.data if book and book.cover else None,
            subtitles=arguments.subtitles,
            source=source.text,
            inputs=[*source.files, narration.voice.file.path, arguments.dialogue_voice],
        )


def _record_book(source: Source, narration: Narration, kind: str, arguments: argparse.Namespace) -> None:
    from parrotlet.synthesis.book import Progress, record_book

    def show(progress: Progress) -> None:
        if progress.stage == "joining":
            _return_free_memory()
        report(progress.done, progress.total, progress.title if progress.stage == "recording" else progress.stage)

    book, output = source.book, arguments.output
    options = {"subtitles": arguments.subtitles, "inputs": source.files, "progress": show}
    with progress_bar() as report:
        if kind == "m4b":
            from parrotlet.synthesis.m4b import record_m4b

            recorded = record_m4b(book, output, narration, **options)
        else:
            recorded = record_book(
                book, output, audio_format=kind, origin=source.path, **narration._asdict(), **options
            )
    print(f"{recorded.playlist}: {len(recorded.written)} recorded, {len(recorded.kept)} already up to date")


def _reported(chunks: Iterable[Speech], length: int, report: Report) -> Iterator[Speech]:
    for chunk in chunks:
        yield chunk
        if chunk.words:
            report(chunk.words[-1].span[1], length, "speaking")
