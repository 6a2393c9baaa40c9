"""Pinyin, numbered or accented, to and from the voices' phones.

A syllable is an optional initial and a final that carries the tone. Finals have their full spelling (`iou`, `uei`,
`v` for ü), and erhua is a neutral `er` after the syllable.
"""

import functools
import itertools
import re
import unicodedata
from collections.abc import Sequence

from parrotlet.errors import InputError
from parrotlet.text.languages import language_named
from parrotlet.text.words import Phone, Phones

_PREFIX = "zh:"
_TONE_OFFSET = 2  # English stress takes 1 and 2
_ERHUA = Phone("zh:er", 5 + _TONE_OFFSET)

# Each final: its spelling alone, its spelling after an initial, and the initials that it follows.
_FINALS = {
    "a": ("a", "a", "b p m f d t n l g k h zh ch sh z c s"),
    "ai": ("ai", "ai", "b p m d t n l g k h zh ch sh z c s"),
    "an": ("an", "an", "b p m f d t n l g k h zh ch sh r z c s"),
    "ang": ("ang", "ang", "b p m f d t n l g k h zh ch sh r z c s"),
    "ao": ("ao", "ao", "b p m d t n l g k h zh ch sh r z c s"),
    "e": ("e", "e", "m d t n l g k h zh ch sh r z c s"),
    "ei": ("ei", "ei", "b p m f d t n l g k h zh sh z c s"),
    "en": ("en", "en", "b p m f d n l g k h zh ch sh r z c s"),
    "eng": ("eng", "eng", "b p m f d t n l g k h zh ch sh r z c s"),
    "er": ("er", "", ""),
    "i": ("yi", "i", "b p m d t n l j q x"),
    "ia": ("ya", "ia", "d n l j q x"),
    "ian": ("yan", "ian", "b p m d t n l j q x"),
    "iang": ("yang", "iang", "b n l j q x"),
    "iao": ("yao", "iao", "b p m f d t n l j q x"),
    "ie": ("ye", "ie", "b p m d t n l j q x"),
    "ii": ("", "i", "z c s"),
    "iii": ("", "i", "zh ch sh r"),
    "in": ("yin", "in", "b p m d n l j q x"),
    "ing": ("ying", "ing", "b p m d t n l j q x"),
    "iong": ("yong", "iong", "j q x"),
    "iou": ("you", "iu", "m d n l j q x"),
    "o": ("o", "o", "b p m f l"),
    "ong": ("", "ong", "d t n l g k h zh ch r z c s"),
    "ou": ("ou", "ou", "p m f d t n l g k h zh ch sh r z c s"),
    "u": ("wu", "u", "b p m f d t n l g k h zh ch sh r z c s"),
    "ua": ("wa", "ua", "g k h zh ch sh r"),
    "uai": ("wai", "uai", "g k h zh ch sh"),
    "uan": ("wan", "uan", "d t n l g k h zh ch sh r z c s"),
    "uang": ("wang", "uang", "g k h zh ch sh"),
    "uei": ("wei", "ui", "d t g k h zh ch sh r z c s"),
    "uen": ("wen", "un", "d t n l g k h zh ch sh r z c s"),
    "ueng": ("weng", "", ""),
    "uo": ("wo", "uo", "d t n l g k h zh ch sh r z c s"),
    "v": ("yu", "v", "n l j q x"),
    "van": ("yuan", "van", "j q x"),
    "ve": ("yue", "ve", "n l j q x"),
    "vn": ("yun", "vn", "j q x"),
}
# Interjections that the voices have no phones for, and two common misspellings.
_NEAREST = {"n": "en", "ng": "en", "m": "mu", "hm": "hen", "hng": "heng", "ê": "ei", "wong": "weng"}
_NEAREST |= {"yai": "ya", "lue": "lve", "nue": "nve"}
_ACCENTS = {"\u0304": "1", "\u0301": "2", "\u030c": "3", "\u0306": "3", "\u0300": "4"}
_LONGEST = len("zhuang1r")


@functools.cache
def _symbols_by_spelling() -> dict[str, tuple[str, ...]]:
    table: dict[str, tuple[str, ...]] = {"yo": ("zh:i", "zh:o")}  # the voices have no final "io"
    for final, (alone, joined, initials) in _FINALS.items():
        if alone:
            table[alone] = (_PREFIX + final,)
        for initial in initials.split():
            spelling = initial + (joined.replace("v", "u") if initial in "jqx" else joined)
            table[spelling] = (_PREFIX + initial, _PREFIX + final)
    return table


@functools.cache
def _spellings_by_symbols() -> dict[tuple[str, ...], str]:
    return {symbols: spelling for spelling, symbols in _symbols_by_spelling().items()}


def _symbols_of(spelling: str) -> tuple[str, ...] | None:
    if spelling.startswith(("jv", "qv", "xv", "yv")):
        spelling = spelling.replace("v", "u")
    return _symbols_by_spelling().get(_NEAREST.get(spelling, spelling))


@functools.cache
def phones_of(syllable: str) -> Phones:
    """The phones of one numbered syllable, where `r5` is erhua."""
    if syllable == "r5":
        return (_ERHUA,)
    symbols = _symbols_of(syllable[:-1])
    if symbols is None:
        raise InputError(f"{syllable!r} is not a pinyin syllable")
    return (*map(Phone, symbols[:-1]), Phone(symbols[-1], int(syllable[-1]) + _TONE_OFFSET))


def is_mandarin(group: Phones) -> bool:
    return group[0].symbol.startswith(_PREFIX)


def syllables_of(group: Phones) -> list[str]:
    """The numbered syllables of one spoken word, with erhua joined: `nar3`."""
    syllables: list[str] = []
    symbols: tuple[str, ...] = ()
    for phone in group:
        symbols += (phone.symbol,)
        if not phone.tone:
            continue
        if phone == _ERHUA and syllables and syllables[-1][-2] != "r":
            syllables[-1] = f"{syllables[-1][:-1]}r{syllables[-1][-1]}"
        else:
            syllables.append(f"{_spellings_by_symbols()[symbols]}{phone.tone - _TONE_OFFSET}")
        symbols = ()
    return syllables


def notate(phones: Sequence[Phones]) -> str:
    """Numbered pinyin. A word that the user respelled partly in English has that part in English notation."""
    parts: list[str] = []
    for mandarin, groups in itertools.groupby(phones, is_mandarin):
        if mandarin:
            parts += [syllable for group in groups for syllable in syllables_of(group)]
        else:
            parts.append(language_named("en").notate(list(groups)))
    return " ".join(parts)


def parse(notation: str) -> tuple[Phones, ...]:
    """One spoken word from `yin2 hang2`, `yin2hang2` or `yínháng`. A syllable with no tone is neutral."""
    return (tuple(phone for syllable in numbered(notation) for phone in phones_of(syllable)),)


def numbered(notation: str) -> list[str]:
    """The numbered syllables of any pinyin, with erhua apart as `r5`."""
    syllables: list[str] = []
    toned = False
    for written in re.findall(r"[^\s'’|,·-]+", notation):
        # An accent becomes a digit after its vowel, so that both notations are split alike.
        letters = unicodedata.normalize("NFKD", written).lower().translate(str.maketrans(_ACCENTS))
        letters = re.sub("u[\u0308:]", "v", letters).replace("e\u0302", "ê").replace("ɑ", "a").replace("ɡ", "g")
        split = ["r5"] if letters in ("r", "r5") and syllables else _split(letters.replace("0", "5"))
        if split is None:
            raise InputError(f"{written!r} is not pinyin: write syllables such as hang2, lv4 or háng")
        syllables += split
        toned |= not letters.isalpha()
    if not syllables:
        raise InputError("the pinyin is empty")
    if len(syllables) > 1 and not toned:
        raise InputError(f"the pinyin {notation!r} has no tones: add them, as in yin2 hang2 or yínháng")
    return syllables


def _split(letters: str) -> list[str] | None:
    """The fewest syllables that spell these letters. As in pinyin's own rules, `fangan` is fan-gan, not fang-an."""
    best: dict[int, tuple[float, int, list[str]]] = {0: (0.0, 0, [])}  # by end: cost, start, the last syllable
    for end in range(1, len(letters) + 1):
        for start in range(max(0, end - _LONGEST), end):
            if start in best and (syllable := _syllable(letters[start:end], alone=end - start == len(letters))):
                cost = best[start][0] + (1.5 if letters[start] in "aeo" else 1)
                if end not in best or cost < best[end][0]:
                    best[end] = (cost, start, syllable)
    end = len(letters)
    if end not in best:
        return None
    backwards: list[str] = []
    while end:
        _, end, syllable = best[end]
        backwards += reversed(syllable)
    return backwards[::-1]


def _syllable(letters: str, *, alone: bool) -> list[str] | None:
    match = re.fullmatch(r"([a-zê]+)([1-5]?)([a-z]*)", letters)
    if not match:
        return None
    spelling, tone = match[1] + match[3], match[2] or "5"
    if not alone and not any(vowel in match[1] for vowel in "aeiouv"):
        return None
    if _symbols_of(spelling):
        return [spelling + tone]
    if spelling.endswith("r") and _symbols_of(spelling[:-1]):
        return [spelling[:-1] + tone, "r5"]
    return None
