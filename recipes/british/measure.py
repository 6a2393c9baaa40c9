"""Prints how closely British reading follows misaki's British dictionaries."""

import argparse
import re
from collections import Counter
from pathlib import Path

from dictionary import american_senses, read_misaki

from parrotlet.text import british
from parrotlet.text.british.accent import in_british_accent
from parrotlet.text.british.dictionary import say
from parrotlet.text.english.g2p.transcription import from_phones


def phonemes(transcription: str) -> str:
    """Without stress, and with a syllabic consonant written in one way."""
    return re.sub("[ˈˌ]|[əᵊ](?=[lmn])", "", transcription)


def report(title: str, pairs: list[tuple[str, str, list[str]]]) -> None:
    """Each item is a word, how it was said, and how it is listed."""
    exact = sum(said in listed for _, said, listed in pairs)
    wrong = Counter(
        (word, said, listed[0]) for word, said, listed in pairs if phonemes(said) not in map(phonemes, listed)
    )
    print(
        f"{title}: {len(pairs)} words, {exact / len(pairs):.1%} exact, {1 - wrong.total() / len(pairs):.1%} in phonemes"
    )
    print("  " + ", ".join(f"{' '.join(case)} ({count})" for case, count in wrong.most_common(30)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("misaki", type=Path, help="the folder that holds misaki's gb_gold.json and gb_silver.json")
    parser.add_argument("text", type=Path, help="British prose")
    options = parser.parse_args()
    sentences = re.split(r"(?<=[a-z]{4}[.?!]) ", " ".join(options.text.read_text(encoding="utf-8").split()))

    words = [word for sentence in sentences for word in british.read(sentence)[0]]

    gold, silver = (read_misaki(options.misaki / f"gb_{grade}.json") for grade in ("gold", "silver"))
    # misaki's code, not its dictionary, gives the weak forms. It has no linking r.
    listed = (
        silver
        | gold
        | {"a": ["ɐ", "ˈA"], "an": ["ɐn"], "am": ["ɐm", "am"], "the": ["ðə", "ði"], "to": ["tə", "tʊ", "tuː"]}
    )
    running = [
        (word.spoken, from_phones(word.phones[0]).removesuffix("ɹ"), senses)
        for word in words
        if len(word.phones) == 1 and (senses := listed.get(word.spoken.lower()) or listed.get(word.spoken))
    ]
    report(f"Running text of {len(words)} words", running)
    report(
        "The accent's rules alone, on gold",
        [
            (word, in_british_accent(american[0], word), senses)
            for word, senses in gold.items()
            if not word.isupper() and len(american := american_senses(word.lower())) == 1
        ],
    )
    report(
        "Silver words, of which the table has none",
        [
            (word, say(word, american[0]), senses)
            for word, senses in silver.items()
            if word.lower() not in gold and word not in gold and len(american := american_senses(word.lower())) == 1
        ],
    )


if __name__ == "__main__":
    main()
