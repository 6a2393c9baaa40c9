"""An alignment as files: JSON, and Praat's TextGrid in the full text format of its manual."""

import itertools
import json
import os
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from parrotlet.corpus.alignment.aligner import FRAME_SECONDS, Aligned
from parrotlet.corpus.alignment.corpus_aligner import CorpusAligner
from parrotlet.corpus.alignment.phones import fitted_phone_model
from parrotlet.corpus.entries import Entry, legible
from parrotlet.corpus.transcript import phone_name
from parrotlet.corpus.validation import verdict_of
from parrotlet.errors import OutputError
from parrotlet.files import replacing
from parrotlet.text.tokens import is_sound

FORMAT_VERSION = 1

Interval = tuple[float, float, str]
"""Start and end in seconds, and a label."""

_DECIMALS = 6  # finer than a sample, and coarse enough that a rounding error leaves no sliver between neighbours


def files_of(aligned: Aligned) -> dict[str, str]:
    """The text of each, by its suffix."""
    utterance, seconds = aligned.utterance, aligned.utterance.recording.seconds
    edges = (aligned.alignment.heard_starts * FRAME_SECONDS).clip(0, seconds).round(4).tolist()
    words: list[Interval] = []
    phones: list[list[Interval]] = []
    for word, (first, stop) in zip(utterance.words, utterance.tokens.words, strict=True):
        words.append((edges[first], edges[stop], word.written))
        sounds = [index for index in range(first, stop) if is_sound(utterance.tokens.phones[index])]
        names = {at: phone_name(utterance.tokens.phones[at], word.language) for at in sounds}
        phones.append([(edges[at], edges[at + 1], name) for at, name in names.items()])
    grid = textgrid({"words": words, "phones": list(itertools.chain(*phones))}, seconds)
    described: dict[str, Any] = {
        "format": FORMAT_VERSION,
        "name": legible(utterance.entry.name),
        "text": utterance.entry.text,
        "seconds": seconds,
        "textgrid_crc32": zlib.crc32(grid.encode()),
        "words": [
            {
                "written": word.written,
                "spoken": word.spoken,
                "start": start,
                "end": end,
                "phones": [{"phone": label, "start": first, "end": last} for first, last, label in own],
            }
            for word, (start, end, _), own in zip(utterance.words, words, phones, strict=True)
        ],
    }
    return {".json": json.dumps(described, ensure_ascii=False, indent=1) + "\n", ".TextGrid": grid}


class AlignmentFolder:
    def __init__(self, folder: Path, entries: Sequence[Entry]) -> None:
        """Refuses a folder in which a file would be replaced that is not an untouched one of ours.

        People correct TextGrids by hand, so each JSON file has the checksum of the TextGrid beside it.
        """
        self._folder, self._unwritten = folder, set(entries)
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise OutputError(f"cannot write in {folder}: {nearest} is a file, or is read-only")
        for entry in entries:
            grid, described = self._path(entry, ".TextGrid"), self._path(entry, ".json")
            if (grid.exists() or described.exists()) and not _is_untouched(grid, described):
                path = grid if grid.exists() else described
                raise OutputError(f"{path} was edited, or is not from parrotlet align: choose another folder")

    def writer(self, aligner: CorpusAligner) -> Callable[[Aligned, object], None]:
        """For `Validation.usable`. It writes the whole recording, whichever of its segments are usable."""
        sample = [each for each in aligner.sample() if not verdict_of(each).suspects]
        model = fitted_phone_model(sample) if sample else None

        def write(aligned: Aligned, segments: object) -> None:
            files = files_of(model.refined(aligned) if model else aligned)
            # If it stopped between the two, an old TextGrid beside a new checksum would seem to have been edited.
            self._path(aligned.utterance.entry, ".TextGrid").unlink(missing_ok=True)
            for suffix, text in files.items():
                path = self._path(aligned.utterance.entry, suffix)
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as file:
                    file.write(text.encode())
            self._unwritten.discard(aligned.utterance.entry)

        return write

    def remove_stale(self) -> None:
        """The times from an earlier run of recordings that this one could not align."""
        for entry, suffix in itertools.product(self._unwritten, (".TextGrid", ".json")):
            self._path(entry, suffix).unlink(missing_ok=True)

    def _path(self, entry: Entry, suffix: str) -> Path:
        return self._folder / f"{entry.name}{suffix}"


def _is_untouched(grid: Path, described: Path) -> bool:
    try:
        checksum = json.loads(described.read_bytes())["textgrid_crc32"]
        return not grid.exists() or zlib.crc32(grid.read_bytes()) == checksum
    except (OSError, ValueError, LookupError, TypeError):
        return False


def textgrid(tiers: Mapping[str, Sequence[Interval]], seconds: float) -> str:
    """Interval tiers from 0 to `seconds`, to be saved as UTF-8. Each tier's intervals come in order of time.

    Praat wants intervals that touch and have a length. So gaps are filled with empty ones, each is cut to what its
    predecessor and `seconds` leave, and the label of one with no length joins its neighbour's.
    """
    seconds = round(seconds, _DECIMALS)
    if not seconds > 0:
        raise ValueError(f"a TextGrid cannot last {seconds} seconds")
    whole = ["xmin = 0", f"xmax = {_number(seconds)}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *whole]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for tier_number, (name, given) in enumerate(tiers.items(), 1):
        intervals = _touching(given, seconds)
        tier = ['class = "IntervalTier"', f"name = {_string(name)}", *whole, f"intervals: size = {len(intervals)}"]
        for number, (start, end, label) in enumerate(intervals, 1):
            fields = [f"xmin = {_number(start)}", f"xmax = {_number(end)}", f"text = {_string(label)}"]
            tier += [f"intervals [{number}]:", *_indented(fields)]
        lines += _indented([f"item [{tier_number}]:", *_indented(tier)])
    return "\n".join(lines) + "\n"


def _touching(given: Sequence[Interval], seconds: float) -> list[Interval]:
    spans: list[tuple[float, float, list[str]]] = []
    waiting: list[str] = []
    reached = 0.0
    for start, end, label in given:
        start, end = max(round(start, _DECIMALS), reached), min(round(end, _DECIMALS), seconds)
        waiting.append(label)
        if start < end:
            if reached < start:
                spans.append((reached, start, []))
            spans.append((start, end, waiting))
            reached, waiting = end, []
    if reached < seconds:
        spans.append((reached, seconds, []))
    next((labels for *_, labels in reversed(spans) if labels), spans[-1][2]).extend(waiting)
    return [(start, end, " ".join(filter(None, labels))) for start, end, labels in spans]


def _number(seconds: float) -> str:
    return f"{seconds:.{_DECIMALS}f}".rstrip("0").removesuffix(".")  # some readers know no exponent


def _string(text: str) -> str:
    return '"' + " ".join(text.splitlines()).replace('"', '""') + '"'  # most readers go line by line


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
