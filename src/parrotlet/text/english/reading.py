"""One written sentence to words with spans and phones."""

from collections.abc import Sequence

from parrotlet.text.english.folding import fold
from parrotlet.text.english.rule import Said
from parrotlet.text.english.scanning import scan
from parrotlet.text.english.sounds import Token, pronounce
from parrotlet.text.languages import Given
from parrotlet.text.words import Skipped, Word

_LONGEST_WORD = 12  # spoken words; a longer address or number is several Words, so that a sentence can be cut in it


def read(sentence: str, given: Sequence[Given] = ()) -> tuple[list[Word], list[Skipped]]:
    folded = fold(sentence)
    if given:
        from parrotlet.text.english.settling import settle  # which few texts need

        settled, unspeakable = settle(folded, given)
    else:
        settled, unspeakable = [], folded.unspeakable
    said = scan(folded.text, settled)
    tokens = [_tokens(part) for part in said]
    sounds = pronounce([token for own in tokens for token in own])
    words: list[Word] = []
    done = 0
    for index, (part, own) in enumerate(zip(said, tokens, strict=True)):
        start, end = part.given or (folded.starts[part.start], folded.ends[part.end - 1])
        if own[0].text == part.words:
            spoken, phones, guessed = part.words, part.phones or (sounds[done].phones,), sounds[done].guessed
        else:
            pronounced = sounds[done : done + len(own)]
            spoken = " ".join(map(_spoken, own))
            phones = part.phones or tuple(sound.phones for sound in pronounced)
            guessed = any(sound.guessed for sound in pronounced)
        if (part.kind or part.given) and part.words != folded.text[part.start : part.end]:
            spoken = spoken.lower()
        done += len(own)
        word = Word(sentence[start:end], (start, end), spoken, phones, "en", part.pause, guessed)
        # Two parts can come from one character, such as ㎡.
        if words and (start < words[-1].span[1] or _continues(folded.text, said[index - 1], part, words[-1])):
            word = _joined(sentence, words.pop(), word)
        words.append(word)
    return words, [Skipped(sentence[start:end], (start, end)) for start, end in unspeakable]


def _tokens(part: Said) -> list[Token]:
    if part.words.isalpha() and not part.phones:
        return [Token(part.words, part.pause)]
    spoken = part.words.split()
    pauses = [""] * (len(spoken) - 1) + [part.pause]
    settled = part.phones[0] if part.phones else None
    return [
        Token(word.removesuffix("."), pause, word.endswith("."), settled)
        for word, pause in zip(spoken, pauses, strict=True)
    ]


def _spoken(token: Token) -> str:
    if not token.spell:
        return token.text
    letters, apostrophe, ending = token.text.lower().partition("'")
    return " ".join(letters) + apostrophe + ending


def _continues(text: str, last: Said, part: Said, word: Word) -> bool:
    """Whether two parts are one written word, as in "5-year-old"."""
    apart = " " in text[last.end : part.start] or last.pause or last.given or part.given
    return not apart and len(word.phones) < _LONGEST_WORD


def _joined(sentence: str, first: Word, second: Word) -> Word:
    start, end = first.span[0], max(first.span[1], second.span[1])
    spoken, phones = f"{first.spoken} {second.spoken}", first.phones + second.phones
    guessed = first.guessed or second.guessed
    return Word(sentence[start:end], (start, end), spoken, phones, "en", second.punctuation, guessed)
