"""Compiles the rare words and the phrases. Run it after `dictionary.py` and `oov_model.py`, whose results it uses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sources import Pronunciations, wider_arguments
from wider import Sources, Symbols, consonants, distance, from_isle, gist

from parrotlet.files import replacing
from parrotlet.text.english.g2p import phrases
from parrotlet.text.english.g2p.accents import unaccented
from parrotlet.text.english.g2p.arpabet import symbols_of, transcribe
from parrotlet.text.english.g2p.derivation import look_up
from parrotlet.text.english.g2p.dictionary import RARE_PATH, dictionary, rare_words
from parrotlet.text.english.g2p.function_words import FUNCTION_WORDS
from parrotlet.text.english.g2p.homographs import is_homograph
from parrotlet.text.english.g2p.table import pack
from parrotlet.text.english.g2p.transcription import stressed
from parrotlet.text.english.g2p.word import say

PHRASES = Path(__file__).with_name("phrases.tsv")


def write(path: Path, entries: dict[str, str]) -> None:
    with replacing(path) as file:
        file.write(pack(entries))
    rare_words.cache_clear()


def rare(sources: Sources) -> Iterator[tuple[str, str]]:
    """The words that would otherwise be guessed. Accents and elisions can hide a word, so those are always kept."""
    for word in sources.words():
        sounds, is_guessed = say(word)
        if is_guessed or not (word.isascii() or dictionary().any_case(word) or dictionary().everyday(unaccented(word))):
            symbols = sources.say(word, symbols_of(sounds))
            if any(symbol[-1] == "1" for symbol in symbols):
                yield word, transcribe(symbols)


def split(symbols: Symbols) -> list[Symbols]:
    return [word.split() for word in " ".join(symbols).split("|")]


def borrowed(isle: Pronunciations) -> Iterator[tuple[list[str], int, Symbols]]:
    """The words of ISLE's foreign phrases that sound otherwise alone, each with its phrase and its place there."""

    def is_english(word: str) -> bool:
        return bool(dictionary().everyday(word) or (not dictionary().any_case(word) and look_up(dictionary(), word)))

    def rough(symbols: Symbols) -> tuple[str, list[str]]:
        """ISLE confuses these vowels."""
        return consonants(symbols), [v[:2].replace("AO", "AA").replace("OW", "AA") for v in gist(symbols)[1] if v]

    for phrase, (symbols, *_) in isle.items():
        words = phrase.replace("-", " ").split()
        if " " not in phrase or len(words) != len(parts := split(symbols)) or all(map(is_english, words)):
            continue
        # ISLE has many slips, so an English word gives way only where the phrase is plainly French.
        is_french = bool(re.search(r"\b(?:[cdl]'|(?:de|du|la|le|en|au|et) )", phrase))
        for at, (word, part) in enumerate(zip(words, parts, strict=True)):
            if len(word) > 3 - is_french and not is_homograph(word) and (is_french or not is_english(word)):
                alone = symbols_of(stressed(say(word).transcription))
                here = from_isle(word, part, alone)
                if rough(here) != rough(alone) and distance(here, alone) < len(alone):
                    yield words, at, here


def written() -> Iterator[tuple[list[str], int, Symbols]]:
    for line in PHRASES.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            phrase, symbols = line.split("\t")
            words = unaccented(phrase.lower()).split()
            for at, (_, part) in enumerate(zip(words, split(symbols.split()), strict=True)):
                if part != ["="]:
                    yield words, at, part


def phrase_table(found: list[tuple[list[str], int, Symbols]]) -> dict[str, str]:
    """Longer phrases are tried first."""
    by_word: dict[str, dict[str, str]] = defaultdict(dict)
    for words, at, symbols in sorted(found, key=lambda entry: -len(entry[0])):
        by_word[words[at]][" ".join([*words[:at], "_", *words[at + 1 :]])] = transcribe(symbols)
    # Function words are too common to search around.
    return {word: ";".join(map("=".join, uses.items())) for word, uses in by_word.items() if word not in FUNCTION_WORDS}


def main() -> None:
    options = wider_arguments(__doc__).parse_args()
    sources = Sources(options.isle, options.wikipron)
    write(RARE_PATH, {})
    write(RARE_PATH, words := dict(rare(sources)))
    found = list(written())
    settled = {tuple(phrase) for phrase, _, _ in found}
    found += [entry for entry in borrowed(sources.isle) if tuple(entry[0]) not in settled]
    write(phrases.PATH, phrase_table(found))
    print(f"{len(words)} rare words, {len({tuple(phrase) for phrase, _, _ in found})} phrases")


if __name__ == "__main__":
    main()
