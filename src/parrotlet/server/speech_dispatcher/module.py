"""Speech Dispatcher's protocol for output modules: commands on standard input, and events and audio in return.

The server plays the audio, which it can do since version 0.11.
"""

import contextlib
import itertools
import re
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import BinaryIO

import numpy as np

from parrotlet.audio.samples import Samples, pcm16
from parrotlet.errors import InputError, NothingToSayError
from parrotlet.server.speech_dispatcher.messages import (
    CAPITAL_MARK,
    Verbosity,
    key_script,
    text_script,
    with_nothing_skipped,
)
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.routing import LoadedEngine
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.voice import Voice
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.reader import read_script
from parrotlet.text.registry import primary_code
from parrotlet.voices.catalogue import bundled_names, bundled_voice, default_voice
from parrotlet.voices.file import VoiceFile

Settings = Mapping[str, str]

_SERVERS_MARK = "__spd_"
_START_MARK = f"{_SERVERS_MARK}-1"  # before the first that the server numbers
_BLOCK_SECONDS = 0.02  # the server reads a byte at a time, and plays nothing of a block until it has it all
_PIPE_BYTES = 4096  # after a stop, it reads all that is in the pipe before it falls silent
_QUIET = 0.003
_MOST_TRIMMED_SECONDS = 0.2
_TONE_HZ, _TONE_SECONDS, _TONE_LEVEL = 1200, 0.04, 0.15
_WARM_UP = "On May 4, Dr. Zorblatt paid $5."  # loads what is loaded only on demand


class Voices:
    """Each is opened at its first use, and stays open."""

    def __init__(self, own: Sequence[VoiceFile]) -> None:
        self._own = own
        self.files: dict[str, VoiceFile] = {}
        for file in [*own, default_voice(), *map(bundled_voice, bundled_names())]:
            self.files.setdefault(" ".join(file.manifest.name.split()), file)
        self._open: dict[str, Voice] = {}
        self._fallbacks: dict[str, LoadedEngine] = {}
        self._lock = threading.Lock()

    def chosen_by(self, settings: Settings) -> Voice:
        """By name, or else by language, then gender, then accent."""
        tag = settings.get("language", "").lower().replace("_", "-")
        kind = settings.get("voice", "male1").lower()

        def fit(name: str) -> tuple[bool, ...]:
            manifest = self.files[name].manifest
            return (
                name.lower() == settings.get("synthesis_voice", "").lower(),
                primary_code(manifest.language) == (primary_code(tag) if primary_code(tag) in languages else "en"),
                kind == "male1" and self.files[name] in self._own,  # what a client gets if it asks for nothing
                manifest.gender == ("female" if "female" in kind else "male"),
                manifest.locale.lower() == tag,
            )

        languages = {primary_code(file.manifest.language) for file in self.files.values()}
        name = max(self.files, key=fit)
        with self._lock:
            if name not in self._open:
                try:
                    self._open[name] = Voice(self.files[name], fallbacks=self._fallbacks)
                except InputError as error:  # another voice is better than silence
                    print(error, file=sys.stderr)
                    self._open[name] = Voice(default_voice(), fallbacks=self._fallbacks)
            return self._open[name]


class Module:
    """One thread reads commands, so that a stop never waits for speech to be made."""

    def __init__(self, commands: BinaryIO, replies: BinaryIO, voices: Voices, lexicon: Lexicon | None = None) -> None:
        self._lines = (line.decode(errors="replace").removesuffix("\n") for line in commands)
        self._replies, self._voices, self._lexicon = replies, voices, lexicon
        self._settings: dict[str, str] = {}
        self._lock = threading.Lock()
        self._cancelled = threading.Event()  # of the latest message
        self._is_speaking = False
        self._resume_mark = _START_MARK
        self._may_restart = False
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):  # not a pipe
                fcntl.fcntl(replies, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def run(self) -> None:
        for line in self._lines:
            match line.split()[:2]:
                case ["INIT"]:
                    threading.Thread(target=self._warm_up, daemon=True).start()
                    self._reply("299-parrotlet is ready", "299 OK LOADED SUCCESSFULLY")
                case ["AUDIO"]:
                    if self._receive_settings("207 OK RECEIVING AUDIO SETTINGS").get("audio_output_method") == "server":
                        self._reply("203 OK AUDIO INITIALIZED")
                    else:
                        self._reply("300-parrotlet needs Speech Dispatcher 0.11 or later", "300 MODULE ERROR")
                case ["SET" | "LOGLEVEL"]:
                    self._settings = self._settings | self._receive_settings("203 OK RECEIVING SETTINGS")
                    self._reply("203 OK SETTINGS RECEIVED")
                case ["LIST", "VOICES"]:
                    self._list_voices(*line.lower().split()[2:3])
                case ["SPEAK" | "CHAR" | "KEY" | "SOUND_ICON" as kind]:
                    self._start(kind, "\n".join(self._receive("202 OK RECEIVING MESSAGE")))
                case ["STOP"]:
                    self._interrupt(pause=False)
                case ["PAUSE"]:
                    self._interrupt(pause=True)
                case ["DEBUG", *_]:
                    self._reply("200 OK DEBUGGING")
                case ["QUIT"]:
                    self._interrupt(pause=False)
                    self._reply("210 OK QUIT")
                    return
                case _:
                    self._reply("300 ERR UNKNOWN COMMAND")

    def _reply(self, *lines: str) -> None:
        with self._lock:
            self._write(_encoded(*lines))

    def _write(self, data: bytes) -> None:
        self._replies.write(data)
        self._replies.flush()

    def _receive(self, reply: str) -> list[str]:
        self._reply(reply)
        return [line.removeprefix(".") for line in itertools.takewhile(".".__ne__, self._lines)]

    def _receive_settings(self, reply: str) -> dict[str, str]:
        return dict(line.partition("=")[::2] for line in self._receive(reply))

    def _list_voices(self, language: str = "") -> None:
        locales = {name: file.manifest.locale for name, file in self._voices.files.items()}
        listed = [name for name, locale in locales.items() if f"{locale.lower()}-".startswith(language)]
        self._reply(*(f"200-{name}\t{locales[name]}\tnone" for name in listed), "200 OK VOICE LIST SENT")

    def _warm_up(self) -> None:
        self._voices.chosen_by({}).say(_WARM_UP)

    def _start(self, kind: str, text: str) -> None:
        self._interrupt(pause=False)
        # A server that resumes a message from its start takes its own opening tag for text.
        if self._may_restart and (tag := re.match(r"<speak>(?:&lt;|\W|less\b)+speak(?:&gt;| greater)?", text)):
            text, self._may_restart = f"<speak>{text[tag.end() :]}", False
        self._cancelled, self._is_speaking, self._resume_mark = threading.Event(), True, _START_MARK
        self._reply("200 OK SPEAKING", "701 BEGIN")
        threading.Thread(target=self._speak, args=(kind, text, self._settings, self._cancelled), daemon=True).start()

    def _interrupt(self, *, pause: bool) -> None:
        self._cancelled.set()
        with self._lock:
            if self._is_speaking:
                self._is_speaking = False
                self._write(_mark(self._resume_mark) + b"704 PAUSE\n" if pause else b"703 STOP\n")
        self._may_restart |= pause and self._resume_mark == _START_MARK

    def _speak(self, kind: str, text: str, settings: Settings, cancelled: threading.Event) -> None:
        try:
            for event in self._events(kind, text, settings):
                with self._lock:
                    if cancelled.is_set():
                        return
                    if isinstance(event, str):
                        self._resume_mark = event if event.startswith(_SERVERS_MARK) else self._resume_mark
                        self._write(_mark(event))
                    else:
                        # The server pauses only at one of its own marks, so the last is repeated after each block.
                        self._write(event + _mark(self._resume_mark))
        except (NothingToSayError, BrokenPipeError):
            pass
        except Exception:  # the next message must still be heard
            traceback.print_exc()
        with self._lock, contextlib.suppress(BrokenPipeError):
            if not cancelled.is_set():
                self._is_speaking = False
                self._write(_mark(self._resume_mark) + b"702 END\n")

    def _events(self, kind: str, text: str, settings: Settings) -> Iterator[bytes | str]:
        """Blocks of audio, and the names of the marks between them."""
        voice = self._voices.chosen_by(settings)
        verbosity = Verbosity(
            settings.get("punctuation_mode", "none"),
            settings.get("spelling_mode") == "on",
            settings.get("cap_let_recogn", "none"),
        )
        script = text_script(text, verbosity) if kind == "SPEAK" else key_script(text, verbosity)
        sentences = with_nothing_skipped(read_script(script, None, voice.language, self._lexicon), voice.language)
        rate, pitch, volume = (_share(settings.get(name, "0")) for name in ("rate", "pitch", "volume"))
        delivery = Delivery(speed=4**rate, pitch=12 * pitch, volume=(1 + volume) / 2)
        chunks = voice.synthesize(sentences, delivery, low_latency=True, read_ahead=not voice.is_light)
        for each in _between_marks(chunks):
            if isinstance(each, str) and each == CAPITAL_MARK:
                each = _tone(voice.rate, delivery.volume)
            if isinstance(each, str):
                yield each
            else:
                size = int(_BLOCK_SECONDS * voice.rate)
                yield from (_audio(each[start : start + size], voice.rate) for start in range(0, len(each), size))


def _share(setting: str) -> float:
    """From -1 to 1."""
    return min(max(int(setting), -100), 100) / 100 if re.fullmatch(r"-?\d{1,9}", setting) else 0.0


def _between_marks(chunks: Iterable[Speech]) -> Iterator[Samples | str]:
    """The audio, cut at its marks, and without the silence that a voice leaves before it speaks."""
    marks: list[tuple[int, str]] = []
    start, has_sounded = 0, False
    for chunk in chunks:
        marks += [(round(mark.time * chunk.rate), mark.name) for mark in chunk.marks]
        samples, done = chunk.samples, 0
        if not has_sounded:
            opening = samples[: max(0, int(_MOST_TRIMMED_SECONDS * chunk.rate) - start)]
            loud = np.flatnonzero(np.abs(opening) > _QUIET)
            done, has_sounded = (int(loud[0]), True) if len(loud) else (len(opening), False)
        while marks and marks[0][0] <= start + len(samples):
            at, name = marks.pop(0)
            yield samples[done : (done := max(done, at - start))]
            yield name
        yield samples[done:]
        start += len(samples)
    yield from (name for _, name in marks)


def _tone(rate: int, volume: float) -> Samples:
    count = int(_TONE_SECONDS * rate)
    wave = np.sin(2 * np.pi * _TONE_HZ / rate * np.arange(count))
    return (_TONE_LEVEL * volume * np.hanning(count) * wave).astype(np.float32)


def _encoded(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def _mark(name: str) -> bytes:
    return _encoded("700-" + name.replace("\n", " "), "700 INDEX MARK")


def _audio(samples: Samples, rate: int) -> bytes:
    fields = {"bits": 16, "num_channels": 1, "sample_rate": rate, "num_samples": len(samples), "big_endian": 0}
    data = pcm16(samples).replace(b"\x7d", b"\x7d\x5d").replace(b"\n", b"\x7d\x2a")  # as in HDLC
    header = _encoded(*(f"705-{name}={value}" for name, value in fields.items()))
    return b"%b705-AUDIO\0%b\n705 AUDIO\n" % (header, data)
