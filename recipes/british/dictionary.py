"""Compiles the British dictionary from misaki's checked ("gold") British entries.

A word is left out if the package says it rightly from its American sounds, or from a shorter word that is listed.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

from parrotlet.files import replacing
from parrotlet.text.british.accent import in_british_accent
from parrotlet.text.british.dictionary import PATH, STORED, nearest, say
from parrotlet.text.british.transcription import SYMBOLS, to_phones
from parrotlet.text.english.sounds import homographs
from parrotlet.text.english.sounds.derivation import look_up
from parrotlet.text.english.sounds.dictionary import dictionary
from parrotlet.text.english.sounds.table import Table, pack

HOMOGRAPHS = dict(Table(homographs.PATH).items())


def read_misaki(path: Path) -> dict[str, list[str]]:
    """The transcriptions of each word as written, in the voices' symbols, the usual one first."""
    entries = {}
    for word, entry in json.loads(path.read_text(encoding="utf-8")).items():
        parts = entry if isinstance(entry, dict) else {"DEFAULT": entry}
        listed = [parts["DEFAULT"], *(sounds for part, sounds in parts.items() if sounds and part != "None")]
        senses = [re.sub("([ɑɔɜ])(?!ː)", r"\1ː", sounds.replace("əː", "ɜː")) for sounds in dict.fromkeys(listed)]
        is_sound = all(p.symbol in SYMBOLS for sounds in senses for p in to_phones(sounds))
        if (
            is_sound
            and not re.search("[ˈˌ][hj]", "".join(senses))
            and re.fullmatch(r"[A-Za-z]+(?:['-][A-Za-z]+)*", word)
        ):
            entries[word] = senses
    return entries


def american_senses(word: str) -> list[str]:
    """Each way that the American front end may say a word in lower case. None if it would guess."""
    if word in HOMOGRAPHS:
        return HOMOGRAPHS[word].split()[1:]
    found = [look_up(dictionary(), form) for form in (word, word.capitalize())]
    return list(dict.fromkeys(filter(None, found)))


def compiled(gold: dict[str, list[str]]) -> dict[str, str]:
    british = defaultdict(list)
    for word in sorted(gold, reverse=True):
        if not word.isupper():
            british[word.lower()] += gold[word]
    entries: dict[str, str] = {}
    for word in sorted(british, key=len):
        listed, american = british[word], american_senses(word)
        regular = [in_british_accent(sounds, word) for sounds in american]
        if len(american) > 1:
            wanted = [nearest(sounds, listed) for sounds in regular]
            # Where misaki lacks a sense, the rules say it.
            wanted = [
                sense if nearest(sense, regular) == own or len(listed) >= len(regular) else own
                for sense, own in zip(wanted, regular, strict=True)
            ]
        else:
            wanted = listed[:1]
        if not american or [say(word, sounds, entries.get) for sounds in american] != wanted:
            entries[word] = " ".join(dict.fromkeys(wanted)).translate(STORED)
    return entries


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("misaki", type=Path, help="the folder that holds misaki's gb_gold.json")
    gold = read_misaki(parser.parse_args().misaki / "gb_gold.json")
    entries = compiled(gold)
    with replacing(PATH) as file:
        file.write(pack(entries))
    print(f"{len(gold)} words, {len(entries)} stored in {PATH.stat().st_size} bytes")


if __name__ == "__main__":
    main()
