"""Reads the public dictionaries."""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

from parrotlet.errors import InputError
from parrotlet.text.english.g2p.arpabet import symbols_of
from parrotlet.text.english.g2p.ipa import parse_ipa
from parrotlet.text.english.g2p.transcription import from_phones

Pronunciations = dict[str, list[list[str]]]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("misaki", type=Path, help="the folder that holds misaki's us_gold.json and us_silver.json")
    parser.add_argument("cmudict", type=Path, help="cmudict.dict from cmusphinx/cmudict")
    return parser


def wider_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = arguments(description)
    parser.add_argument("isle", type=Path, help="ISLEdict.txt")
    parser.add_argument("wikipron", type=Path, help="the folder that holds WikiPron's eng_latn_{us,uk}_broad.tsv")
    return parser


def read_misaki(folder: Path, grade: str) -> dict[str, dict[str, str | None]]:
    """Each word's transcriptions by part of speech, in the voices' symbols. All have one under "DEFAULT"."""
    voices_symbols = str.maketrans("ɾʔ", "Tt")
    entries = json.loads((folder / f"us_{grade}.json").read_text(encoding="utf-8"))
    return {
        word: {
            part: sounds and sounds.translate(voices_symbols)
            for part, sounds in (entry if isinstance(entry, dict) else {"DEFAULT": entry}).items()
        }
        for word, entry in entries.items()
        if re.fullmatch(r"'?[A-Za-z]+(?:['-][A-Za-z]+)*'?", word)
    }


def read_cmudict(path: Path) -> Pronunciations:
    """Each word's pronunciations in ARPAbet, the usual one first."""
    entries = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        word, *symbols = line.partition("#")[0].split()
        word = word.partition("(")[0]
        if re.fullmatch(r"[a-z]+(?:['-][a-z]+)*", word):
            entries[word].append(symbols)
    return dict(entries)


def _from_ipa(notation: str) -> list[str]:
    """One word in ARPAbet, or nothing if it has a sound that English lacks."""
    try:
        return symbols_of(from_phones(parse_ipa(notation)[0]))
    except InputError:
        return []


def read_isle(path: Path) -> Pronunciations:
    """Words and phrases, all in lower case. "|" parts the sounds of a phrase's words. AA often stands for AO."""
    entries = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        words, sounds = line.partition("(")[0].replace("_", " "), line.partition("#")[2]
        sounds = re.sub("([ˈˌ])([lmn])\u0329 . ", r"ə \2 \1", sounds)  # the mark belongs to the next vowel
        sounds = sounds.replace("ɵ", "θ").replace("oʊ ɹ", "ɔ ɹ").replace("ɚ ɹ", "ɚ").replace(" ", "")
        parts = [_from_ipa(part) for part in sounds.strip("#").split("#")]
        if all(parts) and re.fullmatch(r"[a-z]+(?:[' -][a-z]+)*", words):
            entries[words].append((" | " if " " in words else " ").join(map(" ".join, parts)).split())
    return dict(entries)


def read_wikipron(folder: Path, accent: str) -> Pronunciations:
    """Wiktionary's words for "us" or "uk". They have no stress, so only the weak AH0 and ER0 have a digit."""
    entries = defaultdict(list)
    for line in (folder / f"eng_latn_{accent}_broad.tsv").read_text(encoding="utf-8").splitlines():
        word, sounds = line.split("\t")
        sounds = re.sub("(?=[ʌɜɝ])(?!ʌɪ)", "ˈ", sounds.replace(" ", "").replace("ɛː", "ɛə"))
        sounds = re.sub("a(?![ɪʊːiu])", "æ", sounds)  # as British dictionaries now write it
        # A tap is written for both t and r.
        if (
            "ɾ" not in sounds
            and re.fullmatch(r"'?[^\W\d]+(?:['-][^\W\d]+)*'?", word)
            and (symbols := _from_ipa(sounds))
        ):
            entries[word].append([s if s in ("AH0", "ER0") else s.rstrip("012") for s in symbols])
    return dict(entries)
