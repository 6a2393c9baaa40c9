"""Reads the two public dictionaries, and says which words are held out from the model for unknown words."""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("misaki", type=Path, help="the folder that holds misaki's us_gold.json and us_silver.json")
    parser.add_argument("cmudict", type=Path, help="cmudict.dict from cmusphinx/cmudict")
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


def read_cmudict(path: Path) -> dict[str, list[list[str]]]:
    """Each word's pronunciations in ARPAbet, the usual one first."""
    entries = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        word, *symbols = line.partition("#")[0].split()
        word = word.partition("(")[0]
        if re.fullmatch(r"[a-z]+(?:['-][a-z]+)*", word):
            entries[word].append(symbols)
    return dict(entries)
