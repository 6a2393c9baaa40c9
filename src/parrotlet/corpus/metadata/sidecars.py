"""Transcripts in a text file for each clip: beside it, or in a parallel folder."""

import re
from collections import defaultdict
from collections.abc import Iterable

from parrotlet.corpus.metadata.claims import Claim
from parrotlet.corpus.metadata.names import MOST_MATCHES, Match
from parrotlet.corpus.metadata.tree import Tree, bare, base, folded, folder_of, read_lines
from parrotlet.errors import InputError

MAX_MEGABYTES = 1

_ENDINGS = (".normalized.txt", ".txt", ".lab", ".original.txt")  # of several for one clip, the first is taken
_NOT_TRANSCRIPTS = ("readme", "license", "licence", "copying", "notes")


def pair_sidecars(tree: Tree) -> dict[str, list[str]]:
    """Each text file, with the clips that it may belong to."""
    texts: dict[str, list[str]] = defaultdict(list)
    for file in sorted(filter(_ending, tree.others), key=lambda file: _ENDINGS.index(_ending(file))):
        texts[bare(file[: -len(_ending(file))])].append(file)
    clips: dict[str, list[str]] = defaultdict(list)
    for clip in tree.clips:
        clips[_clip_key(clip)].append(clip)

    # Folders that only one side has, such as txt and wav48, say nothing of which clip a text belongs to.
    stems = set(map(base, clips))
    apart = [key for key in map(folded, texts) if key not in clips and base(key) in stems]
    shared = _folders(apart) & _folders(clips)

    def parallel_key(key: str) -> tuple[str, ...]:
        return (*(part for part in key.split("/")[:-1] if part in shared), base(key))

    parallel: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for key in sorted(clips.keys() - set(map(folded, texts))):
        parallel[parallel_key(key)] += clips[key]
    pairs = {}
    for stem, files in texts.items():
        found = (clips.get(folded(stem)) or parallel.get(parallel_key(folded(stem)), []))[:MOST_MATCHES]
        pairs[files[0]] = [clip for clip in found if base(bare(clip)) == base(stem)] or found
    return dict(sorted(pairs.items()))


def read_sidecars(tree: Tree, pairs: dict[str, list[str]], encoding: str | None) -> list[Claim]:
    claims = []
    kinds = {_kind(file) for file, clips in pairs.items() if clips}
    for file, clips in pairs.items():
        if not clips and (_kind(file) not in kinds or base(file).lower().startswith(_NOT_TRANSCRIPTS)):
            continue
        try:
            text, fault = _transcript(read_lines(tree.root / file, encoding, MAX_MEGABYTES)) if clips else "", ""
        except InputError as error:
            text, fault = "", str(error)
        missing = f"has no clip: tried {file[: -len(_ending(file))]}.* and parallel folders"
        claims.append(Claim(file, Match(clips), text, None, missing, fault))
    return claims


def _transcript(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip() not in ("", "#")]
    timed = filled and all(re.match(r"\s*[\d.]+\s+[\d.]+\s+\S", line) for line in filled)
    if timed and (len(filled) > 1 or "\t" in filled[0]):
        raise InputError("holds timed labels: write only the words that are said")
    return " ".join(filled)


def _ending(file: str) -> str:
    return max((ending for ending in _ENDINGS if file.lower().endswith(ending)), key=len, default="")


def _clip_key(clip: str) -> str:
    return folded(bare(clip)).removesuffix("_mic1")  # VCTK's first microphone


def _folders(paths: Iterable[str]) -> set[str]:
    return {part for folder in set(map(folder_of, paths)) for part in folder.split("/")}


def _kind(file: str) -> tuple[int, str]:
    """A text file with no clip is missed only if transcripts are kept at its depth, with its ending."""
    return file.count("/"), _ending(file)
