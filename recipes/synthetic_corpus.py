"""Have a voice read public text into a corpus of the LJSpeech kind: clean speech, as much as a training run wants.

    python recipes/synthetic_corpus.py BOOK.txt... -o FOLDER [--hours 3] [--voice wren] [--leave-out harvard.txt]

Long sentences are cut at their clauses. Those that bring the most new words are read first.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import parrotlet
from parrotlet.documents import read_sentences
from parrotlet.errors import ParrotletError
from parrotlet.files import read_text
from parrotlet.synthesis.routing import clauses_of
from parrotlet.text.words import Word

LEAST_WORDS = 2
NEW_SHARES = (0.3, 0.2, 0.1, 0.0)


def plain(words: list[Word]) -> tuple[str, ...]:
    return tuple(word.spoken.casefold() for word in words)


def clauses(paths: list[Path], language: str, max_tokens: int) -> Iterator[list[Word]]:
    for path in paths:
        for sentence in read_sentences(read_text(path), language=language):
            if sentence.words and not sentence.skipped:
                yield from clauses_of(sentence.words, max_tokens)


def written(words: list[Word]) -> str:
    """Spelled out, and ended as a sentence is."""
    space = "" if words[0].language == "zh" else " "
    end = words[-1].punctuation if words[-1].punctuation in ("?", "!") else "."
    return space.join([*(word.spoken + word.punctuation for word in words[:-1]), words[-1].spoken + end])


def richest_first(candidates: dict[tuple[str, ...], str]) -> Iterator[str]:
    left, seen = list(candidates), set[str]()
    random.Random(0).shuffle(left)
    for share in NEW_SHARES:
        passed_over = []
        for words in left:
            if len(set(words) - seen) >= share * len(words):
                seen.update(words)
                yield candidates[words]
            else:
                passed_over.append(words)
        left = passed_over


def write_corpus(options: argparse.Namespace) -> None:
    voice = parrotlet.load(options.voice, threads=1)
    candidates = {
        plain(words): written(words)
        for words in clauses(options.texts, voice.language, options.max_tokens)
        if len(words) >= LEAST_WORDS and not any(word.guessed for word in words)
    }
    for words in clauses(options.leave_out, voice.language, options.max_tokens):
        candidates.pop(plain(words), None)
    (options.output / "wavs").mkdir(parents=True)
    lines, seconds = [], 0.0
    for number, text in enumerate(richest_first(candidates)):
        if seconds >= 3600 * options.hours:
            break
        speech = voice.say(text, seed=number)
        speech.save(options.output / "wavs" / f"{number:06}.wav")
        lines.append(f"{number:06}|{text}\n")
        seconds += len(speech.samples) / speech.rate
    (options.output / "metadata.csv").write_text("".join(lines), "utf-8")
    print(f"Wrote {len(lines)} of {len(candidates)} sentences to {options.output}: {seconds / 3600:.2f} hours")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", nargs="+", type=Path, metavar="TEXT")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER", help="a new one")
    parser.add_argument("--hours", type=float, default=3)
    parser.add_argument("--voice", default="wren")
    parser.add_argument("--max-tokens", type=int, default=72, help="phones, spaces and marks; 17 take a second")
    parser.add_argument("--leave-out", nargs="+", default=[], type=Path, metavar="TEXT", help="test sentences")
    options = parser.parse_args()
    if options.output.exists():
        parser.error(f"{options.output} exists already")
    try:
        write_corpus(options)
    except ParrotletError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
