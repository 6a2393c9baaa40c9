"""Speakers by the folders that their clips are in."""

import itertools
import re
from collections.abc import Sequence

# People also sort takes by day or by chapter, so only these layouts speak for themselves.
_PLAIN_LAYOUTS = (
    r"(?i)(?:^|/)((?:speaker|spk)(?:[-_ ][^/]+|\d+))/",
    r"(?:^|/)([ps]\d+)/\1_\d{3}(?:_mic\d)?\.\w+$",  # VCTK
    r"(?:^|/)(\d+)/(\d+)/\1_\2_\d{6}_\d{6}\.\w+$",  # LibriTTS
    r"(?:^|/)(\d+)/(\d{3,})/\1-\2-\d{4}\.flac$",  # LibriSpeech
    r"(?:^|/)(S\d{4})/BAC009\1W\d{4}\.\w+$",  # AISHELL-1
)


def plain_speakers(clips: Sequence[str]) -> list[str] | None:
    for layout in map(re.compile, _PLAIN_LAYOUTS):
        if all(map(layout.search, clips)):
            return [found[1] for found in map(layout.search, clips) if found]
    return None


def folder_speakers(clips: Sequence[str]) -> list[str]:
    """By the first folder in which the clips' paths differ. Empty for a clip that lies above those folders."""
    folders = [clip.split("/")[:-1] for clip in clips]
    depth = next((depth for depth, names in enumerate(itertools.zip_longest(*folders)) if len(set(names)) > 1), 0)
    return ["".join(parts[depth : depth + 1]) for parts in folders]
