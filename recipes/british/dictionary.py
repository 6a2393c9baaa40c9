"""Compiles the British dictionary from misaki's checked ("gold") British entries, and `additions.tsv`.

A word is left out if the package says it rightly from its American sounds, or from a shorter word that is listed.
"""

import argparse
import itertools
import json
import re
from collections import defaultdict
from pathlib import Path

from parrotlet.files import replacing
from parrotlet.text.british import parse
from parrotlet.text.british.accent import in_british_accent, without_american_sounds
from parrotlet.text.british.dictionary import PATH, STORED, distance, say
from parrotlet.text.british.notation import SYMBOLS, to_phones
from parrotlet.text.english.g2p import homographs
from parrotlet.text.english.g2p.derivation import look_up
from parrotlet.text.english.g2p.dictionary import dictionary
from parrotlet.text.english.g2p.table import Table, pack
from parrotlet.text.english.g2p.transcription import from_phones

ADDITIONS = Path(__file__).with_name("additions.tsv")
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
    """Each way that the American front end may say a word in lower case. Empty if it would guess."""
    if word in HOMOGRAPHS:
        return HOMOGRAPHS[word].split()[1:]
    found = [look_up(dictionary(), form) for form in (word, word.capitalize())]
    return list(dict.fromkeys(filter(None, found)))


def paired(word: str, american: list[str], listed: list[str]) -> list[str]:
    """The British form of each American sense. Where misaki lacks a sense, the rules say it."""
    plain = [without_american_sounds(sounds, word) for sounds in american]

    def cost(order: tuple[str | None, ...]) -> int:
        return sum(distance(own, sense) for own, sense in zip(plain, order, strict=True) if sense)

    choices = [*dict.fromkeys(listed)]
    best = min(itertools.permutations(choices + [None] * (len(plain) - len(choices)), len(plain)), key=cost)
    return [sense or in_british_accent(sounds, word) for sense, sounds in zip(best, american, strict=True)]


def compiled(gold: dict[str, list[str]]) -> dict[str, str]:
    british = defaultdict(list)
    for word in sorted(gold, reverse=True):  # the ordinary word before the name
        if not word.isupper():
            british[word.lower()] += gold[word]
    for line in ADDITIONS.read_text(encoding="utf-8").splitlines()[1:]:
        word, notation = line.split("\t")
        british[word] = [from_phones(*parse(notation))]
    entries: dict[str, str] = {}
    for word in sorted(british, key=len):
        listed, american = british[word], american_senses(word)
        wanted = paired(word, american, listed) if len(american) > 1 else listed[:1]
        if [say(word, sounds, entries.get) for sounds in american] != wanted:
            senses = itertools.chain(*zip(american, wanted, strict=True)) if len(wanted) > 1 else wanted
            entries[word] = " ".join(senses).translate(STORED)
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
