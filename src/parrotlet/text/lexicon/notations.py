"""Tells the ways of writing a pronunciation apart: ARPAbet, IPA, pinyin, or other words."""

import functools
import itertools
import re
import unicodedata

from parrotlet.errors import InputError
from parrotlet.text.han import has_han
from parrotlet.text.languages import Given, language_named
from parrotlet.text.words import Phones

_ALPHABETS = ("ipa", "arpabet", "pinyin")
_ARPABET_VOWEL = "(?:A[AEHOWY]|E[HRY]|I[HY]|O[WY]|U[HW])"
_ARPABET_SYMBOL = f"{_ARPABET_VOWEL}[012]?|[CDHSTZJ]H|NG|[BDFGKLMNPRSTVWYZ]"
_NUMBERED_PINYIN = "(?:[A-Z]?[a-zü:ê]{0,6}[a-zü:ê][0-5]'?)+r?"
_IPA_ONLY = "[\u0250-\u02af\u1d00-\u1d7fˈˌːθŋæð]"


def phones_from(notation: str, alphabet: str | None = None) -> tuple[Phones, ...]:
    """The phones of "T AH0 M EY1 T OW2", "/təˈmeɪtoʊ/" or "xi1 hong2 shi4". The alphabet is found if not given."""
    notation = notation.strip()
    match (alphabet or alphabet_of(notation) or "").lower():
        case "ipa":
            from parrotlet.text.english.g2p.ipa import parse_ipa

            return parse_ipa(notation)
        case "pinyin":
            return language_named("zh").parse(notation)
        case "arpabet" if notation.isupper() or notation.islower():
            return language_named("en").parse(notation.strip("/[]{}"))
        case "arpabet":
            # A Mandarin word with English letters in it is printed as both: "EY1 gu3".
            runs = itertools.groupby(notation.strip("/[]{}").split() or [""], _is_numbered)
            said = [("zh" if is_pinyin else "en", " ".join(run).strip("| ")) for is_pinyin, run in runs]
            parts = [part for part in said if part[1]] or said
            return tuple(word for code, symbols in parts for word in language_named(code).parse(symbols))
    if alphabet:
        raise InputError(f"unknown alphabet {alphabet!r}: choose from {', '.join(_ALPHABETS)}")
    raise InputError(f"{notation!r} is not ARPAbet, pinyin with tones, or IPA between slashes")


def given_from(notation: str, alphabet: str | None = None) -> Given:
    """As `phones_from`, as a reading that has no span yet."""
    is_ipa = (alphabet or alphabet_of(notation.strip())) == "ipa"
    ipa = f"/{notation.strip().strip('/[]')}/" if is_ipa else None
    return Given((0, 0), phones=phones_from(notation, alphabet), ipa=ipa)


@functools.lru_cache(4096)
def _kind(symbol: str) -> str:
    """A lexicon may have 100,000 lines, but they are made of few symbols."""
    if re.fullmatch(rf"{_ARPABET_VOWEL}\d", symbol.upper()):
        return "stressed or pinyin" if re.fullmatch(_NUMBERED_PINYIN, symbol) else "stressed"
    if re.fullmatch(_NUMBERED_PINYIN, symbol):
        return "pinyin"
    return ("digraph" if len(symbol) > 1 else "letter") if re.fullmatch(_ARPABET_SYMBOL, symbol.upper()) else "other"


def _is_numbered(symbol: str) -> bool:
    return _kind(symbol).endswith("pinyin")


@functools.lru_cache(16)  # it is asked several times about each line
def alphabet_of(notation: str) -> str | None:
    """The alphabet that this is evidently meant to be in, even if it has a slip. None for ordinary words."""
    symbols = notation.strip("/[]{}").replace("|", " ").split()
    kinds = set(map(_kind, symbols))
    if kinds and kinds <= {"pinyin", "stressed or pinyin"}:
        return "pinyin"
    # With no digraph, "D V D" is letters.
    is_unstressed = kinds - {"letter"} == {"digraph"} and notation.isupper() and symbols not in (["AH"], ["OW"])
    if is_unstressed or not kinds.isdisjoint(("stressed", "stressed or pinyin")):
        return "arpabet"
    if notation[:1] + notation[-1:] == "{}":
        return "arpabet"
    if re.search("[\u0304\u030c]", unicodedata.normalize("NFD", notation)) and not re.search("[čšžřňČŠŽ]", notation):
        return "pinyin"
    if (len(notation) > 2 and notation[0] + notation[-1] in ("//", "[]")) or re.search(_IPA_ONLY, notation):
        return "ipa"
    return None


def meaning_of(notation: str, written: str) -> Given:
    """What a lexicon entry asks for: phones, or words to read instead."""
    alphabet = alphabet_of(notation)
    is_chinese = has_han(written)
    if alphabet == "pinyin" and not is_chinese and len(notation.split()) == 1 and not _is_pinyin(notation):
        return Given((0, 0), notation)  # mp3
    if alphabet is None and is_chinese and not has_han(notation):
        syllables = notation.split()
        has_tones = not notation.isascii() or any(map(_is_numbered, syllables))
        if has_tones or (notation.islower() and len(syllables) == len(written) and all(map(_is_pinyin, syllables))):
            alphabet = "pinyin"
    if alphabet:
        return given_from(notation, alphabet)
    if not (re.search("[0-9A-Za-zÀ-ɏ]", notation) or has_han(notation)):
        raise InputError(f"{notation!r} has nothing to say in English or Chinese")
    if "-" in notation:
        from parrotlet.text.english.g2p.syllables import parse_syllables

        if phones := parse_syllables(notation):
            return Given((0, 0), phones=phones)
    return Given((0, 0), notation)


def _is_pinyin(notation: str) -> bool:
    try:
        language_named("zh").parse(notation)
    except InputError:
        return False
    return True
