"""Telling how a corpus is laid out, and who its speakers are."""

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from parrotlet.corpus.entries import Metadata, Problem
from parrotlet.corpus.metadata.claims import Claim, pair_sidecars, read_sidecars, settle
from parrotlet.corpus.metadata.columns import Columns, chosen_columns
from parrotlet.corpus.metadata.files import AUDIO, Finder, Tree, base, folder_of, read_lines, suffix, walk
from parrotlet.corpus.metadata.table import Table, one_record_a_line, read_table, separator_of
from parrotlet.errors import InputError
from parrotlet.files import PathLike

MAX_TABLE_MEGABYTES = 128

_USUAL_NAMES = ("metadata.csv", "metadata.tsv", "metadata.txt", "metadata.csv.txt", "metadata.jsonl", "txt.done.data")
_TABLE_SUFFIXES = {"csv", "tsv", "tab", "psv", "txt", "list", "data", "json", "jsonl", ""}
_UNREAD = {
    **dict.fromkeys(["xlsx", "xls", "ods", "numbers"], "is a workbook: save it as CSV UTF-8, named metadata.csv"),
    **dict.fromkeys(
        ["doc", "docx", "odt", "pages", "rtf", "srt", "vtt"],
        "is not plain text: save only its words, in a .txt file with the name of their recording",
    ),
}
_SHOWN = 3

# People also sort takes by day or by chapter, so only these layouts speak for themselves.
_PLAIN_LAYOUTS = (
    r"(?i)(?:^|/)((?:speaker|spk)(?:[-_ ][^/]+|\d+))/",
    r"(?:^|/)([ps]\d+)/\1_\d{3}(?:_mic\d)?\.\w+$",  # VCTK
    r"(?:^|/)(\d+)/(\d+)/\1_\2_\d{6}_\d{6}\.\w+$",  # LibriTTS
    r"(?:^|/)(\d+)/(\d{3,})/\1-\2-\d{4}\.flac$",  # LibriSpeech
    r"(?:^|/)(S\d{4})/BAC009\1W\d{4}\.\w+$",  # AISHELL-1
)


def list_corpus(path: PathLike, *, columns: str | None = None, encoding: str | None = None) -> Metadata:
    """`path` is a folder or a metadata file. Raises InputError only if no clip can be listed.

    `columns` names a table's columns, as "name,speaker,text" or "name,-,text"; "speaker" alone takes speakers from
    folders. `encoding` is that of text files with no byte order mark, if it is not UTF-8.
    """
    by_folder = columns is not None and columns.strip().lower() == "speaker"
    chosen = None if columns is None or by_folder else chosen_columns(columns)
    path = Path(path)
    if path.is_dir():
        tree = walk(path)
        claims, layout = _Reader(tree, chosen, encoding).folder()
    else:
        _check_table(path)
        tree = walk(path.parent)
        claims, layout = _described(_Reader(tree, chosen, encoding).tables([path.name]))

    clips = [claim.clip for claim in claims if claim.match.clips]
    if by_folder or (not chosen and all(claim.speaker is None for claim in claims)):
        speakers = _plain_speakers(clips) or (_folder_speakers(clips) if by_folder else [])
        if any(speakers):
            of_clip = dict(zip(clips, speakers, strict=True))
            claims = [claim._replace(speaker=of_clip[claim.clip]) if claim.match.clips else claim for claim in claims]
            layout += ", with a folder for each speaker"
    entries, problems = settle(tree, claims)
    if not entries:
        raise InputError(_why_nothing(path, tree, claims, problems))
    return Metadata(entries, tree.problems + problems, layout)


class _Reader:
    """Finds the transcripts of a tree. A table that cannot be read is added to the tree's problems."""

    def __init__(self, tree: Tree, chosen: Columns | None, encoding: str | None) -> None:
        self._tree, self._chosen, self._encoding = tree, chosen, encoding
        self._clips_under = defaultdict(list)
        for clip in tree.clips:
            folder = clip
            while folder := folder_of(folder[:-1]):
                self._clips_under[folder].append(clip)
        self._finder = functools.cache(
            lambda folder: Finder(tree.root, folder, self._clips_under.get(folder, tree.clips))
        )

    def folder(self) -> tuple[list[Claim], str]:
        if usual := self._usual_tables():
            return _described(self.tables(usual))
        pairs = pair_sidecars(self._tree)
        paired = sum(map(bool, pairs.values()))
        if 3 * paired < len(self._tree.clips) and (tables := self._other_tables(pairs)):
            return _described(tables)
        return read_sidecars(self._tree, pairs, self._encoding), "a text file for each clip"

    def tables(self, files: Sequence[str], *, only_if_naming_clips: bool = False) -> list[Table]:
        tables = []
        for file in files:
            finder = self._finder(folder_of(file) if folder_of(file) in self._clips_under else "")
            try:
                lines = one_record_a_line(read_lines(self._tree.root / file, self._encoding, MAX_TABLE_MEGABYTES))
                if not only_if_naming_clips or suffix(file) in ("csv", "tsv") or separator_of(lines, finder):
                    tables.append(read_table(file, lines, finder, self._chosen))
            except InputError as error:
                self._tree.problems.append(Problem(file, str(error), left_out=False))  # its clips are each named
        return tables

    def _usual_tables(self) -> list[str]:
        """One for the whole corpus, or one for each of its folders."""
        files = [file for file in self._tree.others if base(file).lower() in _USUAL_NAMES]
        by_folder: dict[str, str] = {}
        for file in sorted(files, key=lambda file: (file.count("/"), _USUAL_NAMES.index(base(file).lower()))):
            folder = folder_of(file)
            above = (folder[: index + 1] for index, mark in enumerate(folder) if mark == "/")
            if used := next((by_folder[outer] for outer in ("", *above) if outer in by_folder), None):
                note = f"is not read, since {used} is: to use it, give it in place of the folder"
                self._tree.problems.append(Problem(file, note, left_out=False))
            else:
                by_folder[folder] = file
        return sorted(by_folder.values())

    def _other_tables(self, pairs: dict[str, list[str]]) -> list[Table]:
        """Files of any name that list clips: a lone table, or parts of one, as train.txt and val.txt are."""
        files = [file for file in self._tree.others if suffix(file) in _TABLE_SUFFIXES and not pairs.get(file)]
        files = [file for file in files if suffix(file) or base(file).lower() in ("text", "metadata")]
        tables = self.tables(files, only_if_naming_clips=True)
        naming = [table for table in tables if any(claim.match.clips for claim in table.claims)]
        listed_in: dict[str, str] = {}
        for table in naming:
            for claim in table.claims:
                if claim.match.clips and (other := listed_in.setdefault(claim.clip, table.file)) != table.file:
                    raise InputError(
                        f"both {other} and {table.file} list {claim.clip}: give the one to use in place of the folder"
                    )
        return naming or ([] if any(pairs.values()) else tables)


def _described(tables: list[Table]) -> tuple[list[Claim], str]:
    forms = " or ".join(dict.fromkeys(table.form for table in tables))
    return [claim for table in tables for claim in table.claims], f"{_some([t.file for t in tables], ', ')}, as {forms}"


def _check_table(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path} does not exist: give a folder of recordings, or its metadata file")
    if suffix(path.name) in _UNREAD:
        raise InputError(f"{path} {_UNREAD[suffix(path.name)]}")
    if suffix(path.name) in ("zip", "tar", "gz", "tgz", "bz2", "xz", "7z", "rar"):
        raise InputError(f"{path} is an archive: unpack it, and give the folder")
    if suffix(path.name) in AUDIO or not path.is_file():
        raise InputError(f"{path} is not a corpus: give a folder of recordings, or its metadata file")


def _why_nothing(path: Path, tree: Tree, claims: list[Claim], problems: list[Problem]) -> str:
    causes = [str(problem) for problem in reversed(tree.problems)]
    if claims:
        causes += [str(problem) for problem in problems[: len(claims)]]
    else:
        causes += [f"{file} {_UNREAD[suffix(file)]}" for file in tree.others if suffix(file) in _UNREAD]
    if not tree.clips and not any(claim.match.clips for claim in claims):
        advice = "it has no audio files: give the folder that holds both the recordings and their transcripts"
        return f"no clip can be listed in {path}: {'; '.join([advice, *causes[:1]])}"
    if not causes:
        above = tree.root.resolve().parent
        if table := next((name for name in _USUAL_NAMES if (above / name).is_file()), None):
            return f"{path} has recordings but no transcripts: give the folder above, {above}, which has {table}"
        return (
            f"{path} has recordings but no transcripts: write what is said in {tree.clips[0]} in a .txt file of the "
            "same name, or list the clips in metadata.csv as name|text"
        )
    unmatched = claims and not any(claim.match.clips for claim in claims)
    hint = f"; the clips that are there have names like {tree.clips[0]}" if unmatched else ""
    return f"no clip can be listed in {path}: {_some(causes, '; ')}{hint}"


def _some(items: list[str], separator: str) -> str:
    return separator.join(items[:_SHOWN]) + (f" (and {len(items) - _SHOWN} more)" if len(items) > _SHOWN else "")


def _plain_speakers(clips: Sequence[str]) -> list[str] | None:
    for layout in map(re.compile, _PLAIN_LAYOUTS):
        if all(map(layout.search, clips)):
            return [found[1] for found in map(layout.search, clips) if found]
    return None


def _folder_speakers(clips: Sequence[str]) -> list[str]:
    """By the first folder in which the clips' paths differ. Empty for a clip that lies above those folders."""
    folders = [clip.split("/")[:-1] for clip in clips]
    depth = next((depth for depth, names in enumerate(itertools.zip_longest(*folders)) if len(set(names)) > 1), 0)
    return ["".join(parts[depth : depth + 1]) for parts in folders]
