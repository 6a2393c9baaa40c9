"""Recording a table of prompts: a file for each row, in a folder that remembers what is done."""

import contextlib
import functools
import hashlib
import itertools
import multiprocessing
import os
import re
import signal
import threading
import unicodedata
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any, NamedTuple

from parrotlet.audio.encoding import default_rate
from parrotlet.audio.files import FILE_FORMATS, codec_name, save_audio
from parrotlet.documents import read_sentences
from parrotlet.documents.prompts import Prompt
from parrotlet.errors import InputError, OutputError, ParrotletError, ParrotletWarning
from parrotlet.files import Inputs, digest_of
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.engine import Backend
from parrotlet.synthesis.families import engine_kind
from parrotlet.synthesis.output_folder import OutputFolder
from parrotlet.synthesis.routing import VoiceRouter
from parrotlet.synthesis.speech import Speech
from parrotlet.synthesis.subtitles import save_subtitles
from parrotlet.synthesis.voice import Voice
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.skipped import reporting_skipped
from parrotlet.text.words import Sentence
from parrotlet.voices.catalogue import find_voice
from parrotlet.voices.file import VoiceFile

_LONGEST_NAME_BYTES = 240
_GROUP_CHARACTERS = 400  # of text that a process is sent at once
_CHARACTERS_FOR_A_PROCESS = 1500  # less is spoken sooner than a process opens its voice
_ROWS_TOGETHER = 256  # on a GPU
_DIALOGUE = "\0dialogue"  # stands for that voice until it is opened
_MOST_SAVES = 20  # of the state, which is written whole


class BatchSettings(NamedTuple):
    voice: VoiceFile
    """For the rows that name none."""
    delivery: Delivery = Delivery()
    audio_format: str = "wav"
    sample_rate: int | None = None
    subtitles: Sequence[str] = ()
    language: str | None = None
    markup: str = "plain"
    lexicon: Lexicon | None = None
    dialogue_voice: VoiceFile | None = None
    threads: int = 1
    backend: Backend | None = None


class BadRowsError(InputError):
    def __init__(self, faults: list[str]) -> None:
        super().__init__(
            f"nothing was recorded: mend {f'these {len(faults):,} faults' if faults[1:] else 'this fault'}"
        )
        self.faults = faults


class _Job(NamedTuple):
    line: int
    stem: str
    suffixes: Sequence[str]
    """The audio's is first."""
    text: str
    sentences: list[Sentence]
    voice: VoiceFile
    dialogue_voice: VoiceFile | None
    delivery: Delivery
    rate: int
    speech: str
    """A digest of what is heard, in any format and at any rate."""

    @property
    def recipes(self) -> dict[str, str]:
        return {f"{self.stem}.{suffix}": f"{self.speech} {self.rate}" for suffix in self.suffixes}


class BatchFolder(OutputFolder):
    """Several tables may share one, so it knows which of them each name came from."""

    state_name, state_format = ".parrotlet-batch.json", 1

    def __init__(self, path: Path, inputs: Inputs) -> None:
        super().__init__(path, inputs)
        self.tables: dict[str, str] = {}

    def _notes(self) -> dict[str, Any]:
        return {"tables": {stem: self.tables.get(stem, "") for stem in map(_stem, self.names)}}

    def _read_notes(self, state: dict[str, Any]) -> None:
        self.tables = dict(state["tables"])

    def claim(self, stems: Sequence[str], table: str) -> None:
        is_moved = any(self.tables.get(stem, table) != table for stem in stems)
        self.tables |= dict.fromkeys(stems, table)
        if is_moved:
            self._save()


def record_batch(
    prompts: Sequence[Prompt],
    table: Path,
    folder: Path,
    settings: BatchSettings,
    inputs: Inputs = (),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> int:
    """Record the rows that `folder` lacks or that have changed, and return how many those were."""
    jobs = _jobs(prompts, table, settings)
    with BatchFolder(folder, [table, *inputs, *{job.voice.path for job in jobs}]).held() as output:
        due = [job for job in jobs if not all(itertools.starmap(output.holds, job.recipes.items()))]
        origin = hashlib.sha256(os.fsencode(_place_of(table, folder))).hexdigest()[:8]
        kept = _names_to_keep(jobs, output, origin)
        _check_free(due, output, kept)
        output.claim([job.stem for job in jobs], origin)
        output.remove_own_except(kept)
        with output.drafts() as drafts, contextlib.closing(_recorded(due, drafts, settings)) as groups:
            ready: dict[str, str] = {}
            try:
                for done, job in enumerate(itertools.chain.from_iterable(groups), 1):
                    progress(done, len(due))
                    ready |= job.recipes
                    if done % (1 + len(due) // _MOST_SAVES) == 0:
                        taken, ready = ready, {}
                        output.take(drafts, taken)
            finally:  # what was finished outlasts Ctrl-C
                if ready:
                    output.take(drafts, ready)
    return len(due)


def _jobs(prompts: Sequence[Prompt], table: Path, settings: BatchSettings) -> list[_Job]:
    codec, dialogue = codec_name(settings.audio_format), settings.dialogue_voice
    second = dialogue and (digest_of(dialogue.path), dialogue.manifest.name)

    @functools.cache
    def voice_of(name: str) -> tuple[VoiceFile, Delivery, str]:
        file, delivery = settings.voice, settings.delivery
        if name in file.manifest.speakers:
            delivery = delivery._replace(speaker=name)
        elif name:
            beside = table.parent / name
            is_beside = beside.suffix and os.path.isfile(beside)  # noqa: PTH113 (never raises)
            file, delivery = find_voice(beside if is_beside else name), delivery._replace(speaker=None)
        return file, delivery, ascii((digest_of(file.path), file.manifest.name, tuple(delivery)))

    def job_of(prompt: Prompt, stem: str) -> _Job:
        file, delivery, sound = voice_of(prompt.voice)
        sentences = _sentences(prompt, file, settings)
        # A lexicon entry that this row does not use leaves it as it was.
        heard = [(word.phones, word.punctuation, word.style) for sentence in sentences for word in sentence.words]
        quoted = dialogue if any(sentence.voice == _DIALOGUE for sentence in sentences) else None
        recipe = sound, quoted and second, prompt.text, settings.markup, heard
        speech = hashlib.sha256(ascii(recipe).encode()).hexdigest()[:32]
        suffixes = [settings.audio_format, *settings.subtitles]
        rate = settings.sample_rate or default_rate(codec, file.manifest.rate)
        return _Job(prompt.line, stem, suffixes, prompt.text, sentences, file, quoted, delivery, rate, speech)

    jobs, faults = [], []
    lines: dict[str, int] = {}
    for prompt in prompts:
        is_suffixed = prompt.name.rpartition(".")[2].lower() in FILE_FORMATS and "." in prompt.name
        stem = _stem(prompt.name) if is_suffixed else prompt.name
        causes = [prompt.fault, _fault_of_name(stem)]
        if stem and (first := lines.setdefault(_folded(stem), prompt.line)) != prompt.line:
            causes.append(f"the name {stem[:60]!r} is taken by line {first} (capitals make no difference)")
        try:
            jobs.append(job_of(prompt, stem))
        except InputError as error:
            causes.append(str(error))
        faults += [f"line {prompt.line}: {cause}" for cause in causes if cause]
    if faults:
        raise BadRowsError(faults)
    return jobs


def _sentences(prompt: Prompt, voice: VoiceFile, settings: BatchSettings) -> list[Sentence]:
    language, prefer, markup, lexicon = settings.language, voice.manifest.language, settings.markup, settings.lexicon
    with warnings.catch_warnings(record=True, action="always", category=ParrotletWarning) as caught:
        read = read_sentences(
            prompt.text,
            language=language,
            prefer=prefer,
            markup=markup,
            lexicon=lexicon,
            dialogue_voice=_DIALOGUE if settings.dialogue_voice else None,
        )
        sentences = list(reporting_skipped(read, need_words=True, source=lambda at: f"character {at + 1}"))
    for warning in caught:
        warnings.warn(f"line {prompt.line}: {warning.message}", warning.category, stacklevel=1)
    for sentence in sentences:
        sentence.skipped = []  # or the voice would report it again
    return sentences


def _fault_of_name(name: str) -> str:
    """The rules are those of every system at once, since the folder may be copied."""
    if not name:
        return "the row has no name"
    if len(name.encode(errors="replace")) > _LONGEST_NAME_BYTES:
        return f"the name {name[:60]!r}… has more than {_LONGEST_NAME_BYTES} bytes"
    if found := re.search(r'[\x00-\x1f<>:"/\\|?*]', name):
        return f"the name {name!r} has a {found[0]!r}, which a file's name cannot"
    if name.startswith("."):
        return f"the name {name!r} starts with a dot"
    if re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", name):
        return f"the name {name!r} is that of a device on Windows"
    return ""


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name.casefold())


def _stem(name: str) -> str:
    return name.rpartition(".")[0]


def _place_of(table: Path, folder: Path) -> str:
    """The same after both are moved together."""
    try:
        return Path(os.path.relpath(table.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return str(table.resolve())


def _names_to_keep(jobs: Sequence[_Job], output: BatchFolder, origin: str) -> set[str]:
    """Those that the rows ask for, other formats of the same speech, and other tables' files."""
    by_stem = {_folded(job.stem): job for job in jobs}
    kept, others = {name for job in jobs for name in job.recipes}, []
    for name in output.names:
        job = by_stem.get(_folded(_stem(name)))
        if job is None and output.tables.get(_stem(name)) != origin:
            others.append(name)
        elif (
            job
            and job.stem == _stem(name)
            and all(str(each).startswith(job.speech) for each in output.recipes_of(name))
        ):
            kept.add(name)
    if present := [name for name in others if (output.path / name).exists()]:
        problem = f"{output.path} also holds {len(present):,} from another table, such as {present[0]}: they are kept"
        warnings.warn(problem, ParrotletWarning, stacklevel=1)
    return kept.union(present)


def _check_free(jobs: Sequence[_Job], output: BatchFolder, kept: set[str]) -> None:
    # On a disk that ignores case, a row whose capitals have changed finds its old file.
    leaving = {_folded(name): name for name in output.names if name not in kept}
    faults = []
    for job in jobs:
        for name in job.recipes:
            try:
                output.check_free(leaving.get(_folded(name), name))
            except OutputError as error:
                faults.append(f"line {job.line}: {error}")
    if faults:
        raise BadRowsError(faults)


def _recorded(jobs: Sequence[_Job], drafts: Path, settings: BatchSettings) -> Generator[Sequence[_Job], None, None]:
    """Writes the drafts, and yields the jobs as they end."""
    is_light = all(engine_kind(job.voice).is_light for job in jobs)
    processes = min(settings.threads, len(jobs), sum(len(job.text) for job in jobs) // _CHARACTERS_FOR_A_PROCESS)
    if is_light and processes > 1 and not settings.backend:
        yield from _in_processes(jobs, drafts, processes, settings.threads // processes)
        return
    recorder, count = _Recorder(drafts, settings.threads, settings.backend), _ROWS_TOGETHER if settings.backend else 1
    for start in range(0, len(jobs), count):
        recorder.record(group := jobs[start : start + count])
        yield group


class _Recorder:
    def __init__(self, drafts: Path, threads: int, backend: Backend | None = None) -> None:
        self._drafts, self._threads, self._backend = drafts, threads, backend
        self._voices: dict[tuple[Path, str], Voice] = {}
        self._added = functools.cache(VoiceRouter.add)

    def record(self, jobs: Sequence[_Job]) -> None:
        work = [(job, self._voice(job.voice)) for job in jobs]
        if self._backend:
            self._backend.together(self._record, work)
        else:
            for each in work:
                self._record(each)

    def _voice(self, file: VoiceFile) -> Voice:
        if (key := (file.path, file.manifest.name)) not in self._voices:
            self._voices[key] = Voice(file, self._threads, self._backend)
        return self._voices[key]

    def _record(self, work: tuple[_Job, Voice]) -> None:
        job, voice = work
        audio, *subtitles = (self._drafts / name for name in job.recipes)
        for sentence in job.sentences:
            if job.dialogue_voice and sentence.voice == _DIALOGUE:
                sentence.voice = self._added(voice.router, job.dialogue_voice.path)
        chunks = voice.synthesize(job.sentences, job.delivery, read_ahead=not self._backend, rate=job.rate)
        if subtitles:
            speech = Speech.joined(chunks)
            chunks = iter([speech])
            for path in subtitles:
                save_subtitles(path, speech.words, speech.marks, job.text)
        save_audio(audio, (chunk.samples for chunk in chunks), job.rate)


def _in_processes(jobs: Sequence[_Job], drafts: Path, processes: int, threads: int) -> Iterator[Sequence[_Job]]:
    """A short prompt spends much of its time in Python, so threads would wait for each other."""
    starts = itertools.accumulate((len(job.text) for job in jobs), initial=0)
    runs = itertools.groupby(zip(starts, jobs, strict=False), lambda each: each[0] // _GROUP_CHARACTERS)
    groups = [[job for _, job in run] for _, run in runs]
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(processes, initializer=_follow_parent) as pool:
        try:
            running = {pool.submit(_record_in_worker, group, drafts, threads): group for group in groups}
            for ended in as_completed(running):
                ended.result()
                yield running[ended]
        except BaseException as error:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            if isinstance(error, BrokenExecutor):
                raise ParrotletError("a process was killed, perhaps for lack of memory: try fewer --threads") from error
            raise


def _follow_parent() -> None:
    """The parent answers Ctrl-C. If it is killed, its workers must not stay behind and hold the folder."""

    def exit_after_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=exit_after_parent, daemon=True).start()


_workers_recorder = functools.cache(_Recorder)


def _record_in_worker(jobs: Sequence[_Job], drafts: Path, threads: int) -> None:
    _workers_recorder(drafts, threads).record(jobs)
