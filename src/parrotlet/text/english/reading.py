"""One written sentence to words with spans and phones."""

import functools
import itertools
from collections.abc import Sequence

from parrotlet.text.english.folding import fold
from parrotlet.text.english.g2p import Pronounced, SpokenWord, pronounce
from parrotlet.text.english.normalisation import scan
from parrotlet.text.english.rule import Said
from parrotlet.text.languages import Given
from parrotlet.text.words import Phones, Skipped, Word

_LONGEST_WORD = 12  # spoken words; a longer address or number is several Words, so that a sentence can be cut in it


def read(sentence: str, given: Sequence[Given] = ()) -> tuple[list[Word], list[Skipped]]:
    folded = fold(sentence)
    if given:
        from parrotlet.text.english.overrides import settle  # which few texts need

        settled, unspeakable = settle(folded, given)
    else:
        settled, unspeakable = [], folded.unspeakable
    text, starts, ends, _ = folded
    said = scan(text, settled)
    tokens = [_tokens(part.words, part.pause, part.phones and part.phones[0]) for part in said]
    sounds = iter(pronounce(list(itertools.chain(*tokens))))
    words: list[Word] = []
    last, reached = None, 0
    for part, own in zip(said, tokens, strict=True):
        if part.kind or part.given:
            spoken, phones, guessed = _as_ruled(part, text, own, [next(sounds) for _ in own])
        else:
            sound, guessed = next(sounds)
            spoken, phones = part.words, (sound,)
        start, end = span = part.given or (starts[part.start], ends[part.end - 1])
        word = Word(sentence[start:end], span, spoken, phones, "en", part.pause, guessed)
        # Two parts can come from one character, such as ㎡.
        if last and (start < reached or (" " not in text[last.end : part.start] and _continues(last, part, words[-1]))):
            word = _joined(sentence, words.pop(), word)
        words.append(word)
        last, reached = part, word.span[1]
    return words, [Skipped(sentence[start:end], (start, end)) for start, end in unspeakable]


@functools.lru_cache(8192)
def _tokens(words: str, pause: str, settled: Phones | None) -> Sequence[SpokenWord]:
    if words.isalpha():
        return (SpokenWord(words, pause, False, settled),)
    spoken = words.split()
    pauses = [""] * (len(spoken) - 1) + [pause]
    return [
        SpokenWord(word.removesuffix("."), pause, word.endswith("."), settled)
        for word, pause in zip(spoken, pauses, strict=True)
    ]


def _as_ruled(
    part: Said, text: str, tokens: Sequence[SpokenWord], sounds: Sequence[Pronounced]
) -> tuple[str, tuple[Phones, ...], bool]:
    """The spoken words of what a rule or the user has read, their phones, and whether any is a guess."""
    spoken = " ".join(map(_spoken, tokens))
    phones, guessed = zip(*sounds, strict=True)
    return spoken if part.words == text[part.start : part.end] else spoken.lower(), part.phones or phones, any(guessed)


def _spoken(token: SpokenWord) -> str:
    if not token.spell:
        return token.text.lstrip("'")
    letters, apostrophe, ending = token.text.lower().partition("'")
    return " ".join(letters) + apostrophe + ending


def _continues(last: Said, part: Said, word: Word) -> bool:
    """Whether two parts with no space between them are one written word, as in "5-year-old"."""
    return not (last.pause or last.given or part.given) and len(word.phones) < _LONGEST_WORD


def _joined(sentence: str, first: Word, second: Word) -> Word:
    start, end = first.span[0], max(first.span[1], second.span[1])
    spoken, phones = f"{first.spoken} {second.spoken}", first.phones + second.phones
    guessed = first.guessed or second.guessed
    return Word(sentence[start:end], (start, end), spoken, phones, "en", second.punctuation, guessed)
