"""Compiles the pronouncing dictionary from misaki's American data, CMUdict and `additions.tsv`.

The voices learned from misaki's transcriptions, so its checked ("gold") entries come first. CMUdict adds the rest,
mostly names, which Wiktionary checks. misaki's machine-made ("silver") entries are used only where CMUdict bears them
out. A word that the package derives correctly from another is left out.
"""

import re
from pathlib import Path

from sources import read_cmudict, read_misaki, wider_arguments
from wider import Sources

from parrotlet.files import replacing
from parrotlet.text.english.g2p.arpabet import parse, symbols_of, transcribe
from parrotlet.text.english.g2p.derivation import derive, look_up
from parrotlet.text.english.g2p.dictionary import EVERYDAY, PATH, Dictionary
from parrotlet.text.english.g2p.letters import spelled
from parrotlet.text.english.g2p.table import pack
from parrotlet.text.english.g2p.transcription import from_phones, stressed

ADDITIONS = Path(__file__).with_name("additions.tsv")
DRAWN_OUT = re.compile(r"(?!www$|aaa$).*([ahmorw])\1\1")
"""Such words are left to the package, as the sources repeat their sounds: "ahhh" is AA1 AA0 AA0."""


def outline(transcription: str) -> str:
    """What two dictionaries must share to be saying the same thing: the consonants and the stressed vowel."""
    text = " ".join(symbols_of(stressed(transcription))).replace("AO", "AA").replace("NG", "N")
    text = re.sub(r"ER(\d)", r"AH\1 R", text).replace("AE1 R", "EH1 R").replace("IY1 R", "IH1 R")
    text = re.sub(r"\b[YW] ?", "", re.sub(r"\w\w[02]", "", text))
    return re.sub(r"\b(\w+)( \1\b)+", r"\1", " ".join(text.split()))


def agrees(transcription: str, others: list[str]) -> bool:
    return transcription in others or outline(transcription) in map(outline, others)


def from_cmudict(word: str, symbols: list[str]) -> str:
    sounds = transcribe(symbols)
    # CMUdict gives each letter of an initialism a main stress; the voices know only one.
    is_spelled = re.sub("[ˈˌᵊə]", "", sounds) == re.sub("[ˈˌᵊə]", "", spelled(word))
    return spelled(word) if is_spelled else sounds


def merge(misaki: Path, cmudict: Path, wider: Sources) -> dict[str, str]:
    gold, silver = read_misaki(misaki, "gold"), read_misaki(misaki, "silver")
    gold = {word: parts for word, parts in gold.items() if not DRAWN_OUT.match(word)}
    arpabet = {word: variants for word, variants in read_cmudict(cmudict).items() if not DRAWN_OUT.match(word)}
    cmu = {word: [from_cmudict(word, v) for v in variants] for word, variants in arpabet.items()}
    entries = {}
    for word, parts in gold.items():
        # Capitals that are also an ordinary word are for the sentence to decide.
        if not (word.isupper() and (len(word) == 1 or None in parts.values())):
            is_everyday = word in cmu and cmu[word][0] != spelled(word)
            entries[word] = EVERYDAY * is_everyday + parts["DEFAULT"]
    # "lived" is from the verb, whichever sound "live" has by default.
    verbs = Dictionary({word: parts.get("VERB", parts["DEFAULT"]) for word, parts in gold.items()}.get)
    checked = Dictionary(entries.copy().get)
    for word in sorted(cmu.keys() - gold.keys()):
        variants = cmu[word]
        regular = derive(verbs if word.endswith(("ed", "ing")) else checked, word) if word.isalpha() else None
        listed = silver[word]["DEFAULT"] if word in silver else None
        if name := checked.any_case(word):
            if regular and agrees(regular, variants) and not agrees(name, variants):
                entries[word] = regular  # tours, beside Tours
        elif listed and agrees(listed, [*variants, regular or variants[0]]):
            entries[word] = listed
        elif regular and agrees(regular, variants):
            entries[word] = regular
        elif listed:
            entries[word] = variants[0]
        elif not (word.endswith("'s") and (word[:-2] in cmu or checked.any_case(word[:-2]))):
            better = wider.corrected(word.capitalize(), arpabet[word])
            sounds = from_cmudict(word, better) if better else variants[0]
            entries[word.capitalize()] = re.sub("(?<=...)ʃˌ?Iə?ɹ$", "ʃəɹ", sounds) if word.endswith("shire") else sounds
    for word in silver:
        if word.endswith(("ed", "ing")) and word not in entries and (regular := derive(verbs, word)):
            entries[word] = regular
    return entries


def additions() -> dict[str, str]:
    entries = {}
    for line in ADDITIONS.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            words, _, notation = line.partition("\t")
            for word in words.split():
                entries[word] = from_phones(parse(notation)[0]) if notation else spelled(word)
    return entries


def prune(entries: dict[str, str]) -> None:
    """Removes what can be derived. Short words go first, since a word's derivation rests on shorter ones."""
    words = Dictionary(entries.get)

    def is_derived(word: str, sounds: str) -> bool:
        return look_up(words, word) == sounds == look_up(words, word.capitalize())

    removed = {}
    for word in sorted(entries, key=len):
        if word.isalpha() and word.isascii() and len(word) > 4 and not word.isupper():
            sounds = entries.pop(word)
            if is_derived(word, sounds):
                removed[word] = sounds
            else:
                entries[word] = sounds
    while lost := {w: sounds for w, sounds in removed.items() if w not in entries and not is_derived(w, sounds)}:
        entries.update(lost)


def main() -> None:
    options = wider_arguments(__doc__).parse_args()
    entries = merge(options.misaki, options.cmudict, Sources(options.isle, options.wikipron))
    for word, sounds in additions().items():
        entries[word] = EVERYDAY * entries.get(word, "").startswith(EVERYDAY) + sounds
    known = len(entries)
    prune(entries)
    with replacing(PATH) as file:
        file.write(pack(entries))
    print(f"{known} words, {len(entries)} stored in {PATH.stat().st_size} bytes")


if __name__ == "__main__":
    main()
