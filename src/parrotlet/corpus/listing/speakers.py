"""Speakers by the folders that their clips are in."""

import os
import re
from collections.abc import Sequence

from parrotlet.corpus.listing.tree import folder_of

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
    folders = [folder_of(clip) for clip in clips]
    common = folder_of(os.path.commonprefix(folders))
    if all(folder == common for folder in folders):
        return [common.partition("/")[0]] * len(clips)
    return [folder.removeprefix(common).partition("/")[0] for folder in folders]
