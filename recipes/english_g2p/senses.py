"""The homographs and their senses, and sentences labelled with them."""

import csv
import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dictionary import outline
from sources import read_cmudict, read_misaki
from written import cut

from parrotlet.text.english.g2p.arpabet import transcribe
from parrotlet.text.english.g2p.endings import with_s
from parrotlet.text.english.rule import word_set

HERE = Path(__file__).parent
# misaki splits these by part of speech, but the second sound is rare, or the tagger cannot find it.
_LEFT_OUT = word_set(
    "arithmetic arsenic cleanly concert essay inside jagged lunged nearby orient "
    "ragged undertaking upsetting consist certificate compliment complement houses mouths"
)
_KINDS = {"NOUN": "NP", "VERB": "VD", "ADJ": "J"}


class Sense(NamedTuple):
    name: str
    kinds: str
    """The parts of speech that it can be, as in senses.tsv."""
    sounds: str
    cues: list[str]


class Inventory(NamedTuple):
    senses: list[Sense]
    words: dict[str, tuple[range, list[str]]]
    """For each homograph, the numbers of its senses and its sound in each. A form in -s shares its stem's senses."""

    def add(self, word: str, senses: list[Sense], *, plural: bool) -> None:
        numbers = range(len(self.senses), len(self.senses) + len(senses))
        self.senses.extend(senses)
        self.words[word] = numbers, [sense.sounds for sense in senses]
        if plural:
            self.words[plural_of(word)] = numbers, [with_s(sense.sounds) for sense in senses]

    def is_topical(self, word: str) -> bool:
        """Whether what the sentence is about helps to choose, as for "bass"."""
        return any(self.senses[number].cues for number in self.words[word][0])

    def choice(self, word: str, name: str, kind: str = "") -> int:
        """Which of a word's senses has this name or, failing that, is most nearly this part of speech."""
        senses = [self.senses[number] for number in self.words[word][0]]
        names = [sense.name for sense in senses]
        if name in names:
            return names.index(name)
        if kind == "V":
            return next(n for n, sense in enumerate(senses) if "V" in sense.kinds)
        return next(n for n, sense in enumerate(senses) if "V" not in sense.kinds)


def plural_of(word: str) -> str:
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def _as_cmudict_has_it(sounds: str, variants: list[str]) -> str:
    """CMUdict's form of the same pronunciation, if it has one, as that is what users of ARPAbet know."""
    alike = [
        v
        for v in variants
        if outline(v) == outline(sounds) and re.sub("[^AIOi]", "", v) == re.sub("[^AIOi]", "", sounds)
    ]
    return next(iter(difflib.get_close_matches(sounds, alike, 1, 0)), sounds)


def read_inventory(misaki: Path, cmudict: Path) -> Inventory:
    inventory = Inventory([], {})
    listed: dict[str, list[Sense]] = {}
    for line in (HERE / "senses.tsv").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            word, name, kinds, arpabet, *cues = line.split("\t")
            listed.setdefault(word, []).append(Sense(name, kinds, transcribe(arpabet.split()), "".join(cues).split()))
    for word, senses in listed.items():
        inventory.add(word.removesuffix("+s"), senses, plural=word.endswith("+s"))

    gold, cmu = read_misaki(misaki, "gold"), read_cmudict(cmudict)
    left_out = _LEFT_OUT | set(map(plural_of, _LEFT_OUT))
    for word, parts in sorted(gold.items()):
        if word in inventory.words or word in left_out or not (word.isalpha() and word.islower()):
            continue
        kinds: dict[str, str] = {parts["DEFAULT"]: ""}
        for part, letters in _KINDS.items():
            sounds = parts.get(part, parts["DEFAULT"])
            # An unlisted adjective may sound like the noun, and an unlisted noun like the adjective.
            for each in {sounds, parts.get(part) or parts.get({"ADJ": "NOUN", "NOUN": "ADJ"}.get(part), sounds)}:
                kinds[each] = kinds.get(each, "") + letters
        variants = [transcribe(symbols) for symbols in cmu.get(word, [])]
        if len(kinds) > 1 and all(kinds.values()):
            written = [_as_cmudict_has_it(sounds, variants) for sounds in kinds]
            written = written if len(set(written)) == len(kinds) else list(kinds)
            senses = [Sense("", letters, sounds, []) for letters, sounds in zip(kinds.values(), written, strict=True)]
            plurals = set(gold.get(plural_of(word), {}).values())
            inventory.add(
                word,
                senses,
                plural=len(plurals) > 1 and plural_of(word) not in inventory.words and word not in ("house", "mouth"),
            )
    return inventory


class Example(NamedTuple):
    word: str
    choice: int
    pieces: list[str]
    at: int


def wikipedia_examples(inventory: Inventory, folder: Path, split: str) -> Iterator[Example]:
    def rows(name: str) -> list[dict[str, str]]:
        with (folder / f"homograph_{name}.tsv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    verbs = {row["wordid"] for row in rows("wordids") if row["label"] == "verb"}
    for row in rows(split):
        pieces, starts = cut(row["sentence"])
        start = len(row["sentence"].encode()[: int(row["start"])].decode())
        if start in starts and pieces[starts.index(start)].lower() == row["homograph"]:
            choice = inventory.choice(row["homograph"], row["wordid"], "V" * (row["wordid"] in verbs))
            yield Example(row["homograph"], choice, pieces, starts.index(start))


def everyday_examples(inventory: Inventory) -> Iterator[Example]:
    text = (HERE / "everyday.txt").read_text(encoding="utf-8")
    for word, label, sentences in re.findall(r"^\[(\w+) (\S+)\]\n([^\[]+)", text, re.MULTILINE):
        for sentence in re.split(r" \| |\n", sentences.strip()):
            pieces, _ = cut(sentence)
            yield Example(word, inventory.choice(word, label, label), pieces, [p.lower() for p in pieces].index(word))
