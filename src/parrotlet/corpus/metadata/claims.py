"""Pairing transcripts with clips, from a table or from a text file for each, and what is wrong with the rest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from parrotlet.audio.ffmpeg import has_ffmpeg
from parrotlet.corpus.entries import Entry, Problem
from parrotlet.corpus.metadata.files import (
    MOST_MATCHES,
    NEEDS_FFMPEG,
    Match,
    Tree,
    bare,
    base,
    folded,
    folder_of,
    read_lines,
    suffix,
)
from parrotlet.errors import InputError

MAX_MEGABYTES = 1

_ENDINGS = (".normalized.txt", ".txt", ".lab", ".original.txt")  # of several for one clip, the first is taken
_NOT_TRANSCRIPTS = ("readme", "license", "licence", "copying", "notes")


class Claim(NamedTuple):
    """What a row or a text file says of a clip."""

    place: str
    match: Match
    text: str
    speaker: str | None
    """Empty if there should be one."""
    if_missing: str
    fault: str

    @property
    def clip(self) -> str:
        return self.match.clips[0]


def settle(tree: Tree, claims: Sequence[Claim]) -> tuple[list[Entry], list[Problem]]:
    taken = {claim.clip for claim in claims if claim.match.firm and len(claim.match.clips) == 1}
    claims = [_tidied(claim, taken) for claim in claims]
    speakers = {folded(claim.speaker): claim.speaker for claim in reversed(claims) if claim.speaker}
    faults = [_fault(claim, len(speakers)) for claim in claims]
    rivals = defaultdict(list)
    for claim, fault in zip(claims, faults, strict=True):
        if not fault:
            rivals[claim.clip].append(claim)
    disputed = {
        clip
        for clip, group in rivals.items()
        if len(group) > 1 and len({(claim.text, folded(claim.speaker or "")) for claim in group}) > 1
    }

    kept, problems = [], []
    for claim, fault in zip(claims, faults, strict=True):
        if fault:
            problems.append(Problem(claim.place, fault))
            continue
        first, *second = rivals[claim.clip][:2]
        if claim.clip in disputed:
            other = second[0] if claim is first else first
            problems.append(Problem(claim.place, f"{claim.clip} is also listed at {other.place}, and they differ"))
        elif claim is first:
            kept.append(claim)
        else:
            problems.append(Problem(claim.place, f"repeats {first.place}: {claim.clip} is used once", left_out=False))
    if loose := sum(not claim.match.firm for claim in kept):
        note = f"{loose} of the names matched a clip only in another folder, or with other leading zeros"
        problems.append(Problem("", note, left_out=False))

    only = next(iter(speakers.values()), None)
    entries = [
        Entry(name, tree.root / claim.clip, claim.text, speakers.get(folded(claim.speaker or ""), only), claim.place)
        for name, claim in zip(_unique_names([claim.clip for claim in kept]), kept, strict=True)
    ]
    return entries, problems + _unclaimed(tree, claims)


def _tidied(claim: Claim, taken: set[str]) -> Claim:
    """A name that is only near to a clip's gives way to one that is exact."""
    match = claim.match
    if not match.firm:
        match = Match([clip for clip in match.clips if clip not in taken], firm=False)
    return claim._replace(match=match, text=" ".join(claim.text.split()))


def _fault(claim: Claim, speaker_count: int) -> str:
    if claim.fault or not claim.match.clips:
        return claim.fault or claim.if_missing
    if len(claim.match.clips) > 1:
        return f"could belong to {' or '.join(claim.match.clips[:3])}: give the folder and extension, or keep one"
    if _is_unreadable(claim.clip):
        return f"{claim.clip} {_cannot_decode(claim.clip)}"
    if re.fullmatch(r"#(NAME\?|N/A|REF!|VALUE!|DIV/0!|NUM!|NULL!|ERROR!)|Err:\d+", claim.text):
        return f"the transcript of {claim.clip} is a spreadsheet's error, {claim.text}: format that column as text"
    if not any(map(str.isalnum, claim.text)):
        return f"the transcript of {claim.clip} {'has no words' if claim.text else 'is empty'}"
    if not claim.speaker and speaker_count > 1:
        return f"{claim.clip} has no speaker, and the corpus has {speaker_count}"
    return ""


def _is_unreadable(clip: str) -> bool:
    return suffix(clip) == "pcm" or (suffix(clip) in NEEDS_FFMPEG and not has_ffmpeg())


def _cannot_decode(clip: str) -> str:
    other_way = ", or install ffmpeg" if suffix(clip) in NEEDS_FFMPEG else ""
    return f"is in a format that cannot be read: convert it to WAV or FLAC{other_way}"


def _unclaimed(tree: Tree, claims: Sequence[Claim]) -> list[Problem]:
    named = {clip for claim in claims for clip in claim.match.clips}
    left = [clip for clip in tree.clips if clip not in named]
    twins = {clip for clip in left if clip.replace("_mic2.", "_mic1.") in named}
    problems = [
        Problem(clip, "has no transcript" + (f", and {_cannot_decode(clip)}" if _is_unreadable(clip) else ""))
        for clip in left
        if clip not in twins
    ]
    if twins:
        problems.append(Problem("", f"the second microphone's {len(twins)} clips are not used", left_out=False))
    return problems


def _unique_names(clips: list[str]) -> list[str]:
    names = [base(bare(clip)) for clip in clips]
    paths = [re.sub(r"^(\w:)?/+", "", clip) for clip in clips]  # a clip outside the corpus has a root
    for longer in (map(bare, paths), paths):
        counts = Counter(map(folded, names))
        if len(counts) < len(names):
            names = [name if counts[folded(name)] == 1 else new for name, new in zip(names, longer, strict=True)]
    return names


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
