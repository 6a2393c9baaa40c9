"""The text from which the homograph model learns grammar, with whatever its sources say of parts of speech."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from written import cut

from parrotlet.text.english.rule import words

# The Penn Treebank's tags, by the letters of senses.tsv. The others are learned too, since they sharpen the reading.
KINDS = {"N": "NN NNS", "P": "NNP NNPS", "J": "JJ JJR JJS RB RBR", "V": "VB VBP VBZ VBG", "D": "VBD VBN"}
TAGS = [*" ".join(KINDS.values()).split(), *words("IN DT PRP PRP$ CC TO MD CD RP WDT WP WRB POS , . HYPH other")]
LONGEST = 70


class Passage(NamedTuple):
    pieces: list[str]
    known: dict[int, list[str]]
    """For some of the pieces, the tags of which one is right."""


def tags_of(kinds: str) -> list[str]:
    return [tag for kind in kinds for tag in KINDS[kind].split()]


Annotated = Iterator[tuple[str, dict[int, list[str]]]]


def _plain(path: Path) -> Annotated:
    for line in path.read_text(encoding="utf-8").splitlines():
        for sentence in re.split(r"(?:(?<=[a-z]{3}[.!?])|(?<=[.!?][”\"]))\s+(?=[“\"]?[A-Z])", line):
            yield sentence, {}


def _conll(path: Path) -> Annotated:
    """A Universal Dependencies treebank, or Google's noun-verb set, which labels one word a sentence."""
    meanings = {tag: [tag] for tag in TAGS} | {"VERB": tags_of("VD"), "NON-VERB": tags_of("NPJ")}
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        text, known = "", {}
        for row in (line.split("\t") for line in block.splitlines()):
            if row[0].isdigit():
                is_clitic = re.fullmatch(r"['’](s|d|m|ll|re|ve)|n['’]t", row[1])
                text += "" if is_clitic or "-" in (row[1], text[-1:]) else " "
                if row[4] != "_":
                    known[len(text)] = meanings.get(row[4], ["other"])
                text += row[1]
        yield text, known


def _wordnet(folder: Path) -> Annotated:
    """The examples of WordNet's senses: short, everyday, and with one word of a known part of speech."""
    for part, kinds in {"noun": "NP", "verb": "VD", "adj": "J", "adv": ""}.items():
        for line in (folder / f"data.{part}").read_text(encoding="utf-8").splitlines():
            entry, _, gloss = line.partition(" | ")
            lemmas = "|".join(re.findall(r" ([a-z]{3,})(?:\(\w+\))? [0-9a-f](?= )", entry)) or "$^"
            for example in re.findall(r'"([^"]{8,})"', gloss):
                found = list(re.finditer(rf"\b(?:{lemmas})s?\b", example))
                is_sure = kinds and len(found) == 1 and not found[0][0].endswith(("ed", "ing"))
                sentence = example[0].upper() + example[1:] + "." * example[-1].isalpha()
                yield sentence, {found[0].start(): tags_of(kinds)} if is_sure else {}


def read_passages(path: Path) -> Iterator[Passage]:
    """From a .txt file with a paragraph a line, a .conll or .conllu file, or WordNet's folder."""
    read = _wordnet if path.is_dir() else _plain if path.suffix == ".txt" else _conll
    for text, known in read(path):
        pieces, starts = cut(text)
        if 1 < len(pieces) <= LONGEST:
            yield Passage(pieces, {at: known[start] for at, start in enumerate(starts) if start in known})
