"""The cases that make speech. Each is compared with wren saying plain text through the same interface."""

import functools
import os
from collections.abc import Callable
from typing import NamedTuple

from . import clients
from .case import Case, Sizes
from .interfaces import TEXT, command, python, server

WORDS = Sizes.around(10, 300, "words")
FEW_WORDS = Sizes.around(3, 10, "words")
SHORT_BOOK, BOOK = Sizes.around(100, 500, "words"), Sizes.around(100, 10_000, "words")
LEXICON_ENTRIES = 10_000

LOAD = """
import parrotlet
voice, lexicon = parrotlet.load(voice_name), lexicon_path and parrotlet.Lexicon.of(lexicon_path)
"""
SAY = f"""
speech = voice.say({TEXT}, markup=markup, lexicon=lexicon, **style)
for suffix in suffixes:
    speech.save("out." + suffix)
del speech
"""
LOAD_FOR_BOOKS = f"""{LOAD}
from parrotlet.documents.books import open_book
from parrotlet.synthesis.book import record_book
from parrotlet.synthesis.delivery import Delivery
"""
RECORD = "record_book(open_book(path), 'book', voice, Delivery(), audio_format=suffixes[0], subtitles=suffixes[1:])"


class Speech(NamedTuple):
    """What is asked for, in terms that every interface has."""

    text: Callable
    markup: str = "plain"
    voice: Callable = lambda: "wren"
    style: tuple = ()
    """Pairs such as ("speed", 2)."""
    suffixes: tuple = ("wav",)
    """Of the audio, and then of the subtitles."""
    lexicon: Callable = lambda: None

    def options(self):
        """Those that `say` and `serve` share."""
        return ["--voice", self.voice(), *(["--lexicon", self.lexicon()] if self.lexicon() else [])]

    def by_command(self, *output):
        own = [f"--{name}={value}" for name, value in self.style] + [f"--subtitles={x}" for x in self.suffixes[1:]]
        output = output or ("-o", f"out.{self.suffixes[0]}")
        return command(lambda size: ["say", "-f", self.text(size), *self.options(), *own, *output])

    def by_python(self, statement=SAY, setup=LOAD):
        def names(size):
            files = {"path": self.text(size), "voice_name": self.voice(), "lexicon_path": self.lexicon()}
            return files | {"markup": self.markup, "style": dict(self.style), "suffixes": self.suffixes}

        return python(setup, statement, names)

    def by_server(self, client=clients.openai, **more):
        fixed = {"markup": self.markup, "response_format": self.suffixes[0], **dict(self.style), **more}
        return server(client, lambda size: {"input": self.text(size).read_text("utf-8"), **fixed}, options=self.options)

    def every_way(self):
        return self.by_command(), self.by_python(), self.by_server()


def plain_cases(texts):
    return {each.name: Case("plain", each, WORDS) for each in Speech(texts.plain).every_way()}


def features(texts, hibari):
    plain, plains = Speech(texts.plain), plain_cases(texts)
    peers = hibari_cases(texts, hibari) if hibari else {}
    yield from peers.values()
    yield from (case._replace(against=peers.get(interface)) for interface, case in plains.items())
    speeches = {
        "finch": plain._replace(voice=lambda: "finch"),
        "myna, in Mandarin": Speech(texts.mandarin, voice=lambda: "myna"),
        "both languages": Speech(texts.mixed),
        "no punctuation": Speech(texts.unpunctuated),
        "tiny paragraphs": Speech(texts.tiny_paragraphs),
        "Markdown": Speech(texts.markdown, "markdown"),
        "HTML": Speech(texts.html, "html"),
        "SSML": Speech(texts.ssml, "ssml"),
        "speed 1.7": plain._replace(style=(("speed", 1.7),)),
        "speed 0.7": plain._replace(style=(("speed", 0.7),)),
        "pitch 4, volume 4": plain._replace(style=(("pitch", 4), ("volume", 4))),
        f"a lexicon of {LEXICON_ENTRIES:,}": plain._replace(lexicon=lambda: texts.lexicon(LEXICON_ENTRIES)),
        **{name: plain._replace(suffixes=(name.lower(),)) for name in ("FLAC", "MP3", "Opus")},
    }
    ways = {name: speech.every_way() for name, speech in speeches.items()}
    subtitled = plain._replace(suffixes=("wav", "srt", "vtt", "json"))
    fragments = f"for _ in voice.stream(iter(re.findall('(?s)..?.?.?', {TEXT}))): pass"
    ways |= {
        "EPUB": [Speech(texts.epub).by_command()],
        "SRT, WebVTT and JSON": [subtitled.by_command(), subtitled.by_python()],
        "streamed out": [
            plain.by_command("-o", "-"),
            plain.by_python(f"for _ in voice.stream({TEXT}): pass"),
        ],
        "streamed in and out": [
            command(lambda _: ["say", "-o", "-"], stdin=texts.plain),
            plain.by_python(fragments, f"import re{LOAD}"),
        ],
        "PCM": [plain.by_server(response_format="pcm")],
        "server-sent events": [plain.by_server(stream_format="sse")],
        "WebSocket, with subtitles": [plain.by_server(clients.websocket)],
        "Wyoming": [plain.by_server(clients.wyoming)],
        "Wyoming, streamed in": [plain.by_server(clients.wyoming_stream)],
    }
    yield from (Case(name, each, WORDS, plains[each.name]) for name, interfaces in ways.items() for each in interfaces)


def hibari_cases(texts, interpreter):
    threads = len(os.sched_getaffinity(0))  # by default it takes one
    program = [interpreter.with_name("hibari"), "--threads", threads]
    setup = f"from hibari import Hibari; voice = Hibari(threads={threads})"
    interfaces = (
        command(lambda _: ["-o", "out.wav"], stdin=texts.plain, program=program),
        python(setup, f"voice({TEXT})", lambda size: {"path": texts.plain(size)}, interpreter=interpreter),
    )
    return {each.name: Case("hibari", each, WORDS) for each in interfaces}


def books(texts):
    plains = plain_cases(texts)

    def case(name, text, sizes, *suffixes, by_python=False):
        speech = Speech(text, suffixes=suffixes)
        if by_python:
            return Case(name, speech.by_python(RECORD, LOAD_FOR_BOOKS), sizes, plains["command"])
        return Case(name, speech.by_command("-o", "book/", "--format", suffixes[0]), sizes, plains["command"])

    for kind in ("WAV", "FLAC", "MP3", "Opus"):
        yield case(f"EPUB to {kind} chapters", texts.epub, SHORT_BOOK, kind.lower())
    yield case("EPUB to MP3 chapters", texts.epub, SHORT_BOOK, "mp3", by_python=True)
    yield case("MP3 chapters of 20 words", texts.tiny_chapters, SHORT_BOOK, "mp3")
    yield case("a novel, to MP3 and SRT", texts.epub, BOOK, "mp3", "srt")._replace(against=None)


def voices(texts, own, files):
    plains = plain_cases(texts)
    makers = {
        "trained fast voice": (functools.partial(own.trained, "fast"), WORDS),
        "trained WaveFlow": (functools.partial(own.trained, "waveflow"), FEW_WORDS),
        "imported FastSpeech2 with HiFiGAN": (own.imported, FEW_WORDS),
        **{file.name: (lambda file=file: file, FEW_WORDS) for file in files},
    }
    for name, (voice, sizes) in makers.items():
        yield from (Case(name, each, sizes, plains[each.name]) for each in Speech(texts.plain, voice=voice).every_way())
    name, shifted = "the imported voice at pitch 4", Speech(texts.plain, voice=own.imported, style=(("pitch", 4),))
    yield Case(name, shifted.by_python(), FEW_WORDS, plains["Python"])
