"""Language identification: notices a sentence in Latin letters that is not English, and names its language.

`recipes/identification.py` trains the model, which gives the likelihood of one word in each language.
"""

from __future__ import annotations

import functools
import os
import re
import unicodedata
import zlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from parrotlet.text.english.sounds.dictionary import Dictionary

MODEL = os.path.join(os.path.dirname(__file__), "identification.npz")  # noqa: PTH118, PTH120 (pathlib is slow to import)
NAMES = dict(
    pair.split(":")
    for pair in (
        "en:English es:Spanish fr:French de:German it:Italian pt:Portuguese af:Afrikaans az:Azerbaijani ca:Catalan "
        "cs:Czech cy:Welsh da:Danish et:Estonian eu:Basque fi:Finnish ga:Irish hr:Croatian hu:Hungarian id:Indonesian "
        "is:Icelandic la:Latin lt:Lithuanian lv:Latvian nb:Norwegian nl:Dutch pl:Polish ro:Romanian sk:Slovak "
        "sl:Slovene sq:Albanian sv:Swedish sw:Swahili tr:Turkish vi:Vietnamese"
    ).split()
)
"""The model's languages, in its order."""

# Frequent in English, and rare in the other languages.
_ENGLISH = frozenset(
    "the and that with you your it its his she him this they them their there what which who have has would could "
    "should were been from not but about when how".split()
)
_MARKS = ".,;:!?…—()\"'“”‘’"
_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏəḀ-ỿ"
# Not a piece of an address, a path, an option or an identifier.
_WORD = rf"(?<![\w'@#$/\\=<.])(?<!\s-)(?<!--)[{_LETTERS}]+(?:'[{_LETTERS}]+)*(?![\w@/\\=(>]|[.']\w)"
_PARTICLES = frozenset("al bin da das de dei del della den der di do dos du e el ibn la las le los van von y".split())

# The chances that a word is borrowed. They bound the evidence of any one word, at 3.5 and -6.2 nats.
_FOREIGN_IN_ENGLISH, _ENGLISH_IN_FOREIGN = 0.03, 0.002
_NAME_WEIGHT = 0.2


class Identifier:
    """Follows one text, because a short sentence is likely to be in the language of those before it."""

    def __init__(self) -> None:
        self._lean = 0.0
        """From -1 after much English, to 1 after much of anything else."""
        self._last = ""

    def language_of(self, sentence: str, declared: str | None = None) -> str:
        """The next sentence's language as a code such as "en" or "es", given the document's own tag for it."""
        code = primary_code(declared) if declared else ""
        declared = "" if code in ("en", "zh") else code
        if self._lean <= 0 and _is_plain_english(sentence, is_declared=bool(declared)):
            self._lean = (self._lean - 1) / 2
            return "en"
        needed = self._evidence_needed(sentence, is_declared=bool(declared))
        weighted = _weighted_words(sentence)
        unlisted = sum(weight for word, weight in weighted.items() if not _is_everyday(word))
        if self._lean <= 0 and not declared and 5 * unlisted <= max(len(weighted), 2):
            return "en"  # but for its names
        evidence, language = _evidence(weighted, declared or (self._last if self._lean > 0 else ""))
        is_foreign = evidence > needed
        if evidence > max(needed, 2) or evidence < -4:
            self._lean = (self._lean + (1 if is_foreign else -1)) / 2
        self._last = language if is_foreign else self._last
        return language if is_foreign else "en"

    def _evidence_needed(self, sentence: str, *, is_declared: bool) -> float:
        """In nats. A word that is plainly foreign gives 3.5."""
        if self._lean > 0.25:
            return -1.5 if is_declared or self._lean > 0.6 else 1.5
        if is_declared and self._lean == 0:
            return 0.3
        if self._lean <= -0.25 and re.search("[\"“”‘«]|^'", sentence):
            return 19  # the people in an English book may exclaim in any language
        if is_declared or sentence[0] in "¿¡":
            return 6
        is_label = sentence[-1].isalpha()  # such as a title, or a dish on a menu
        return (7.5 if self._lean > -0.25 else 12) + 5.5 * is_label


def primary_code(tag: str | None) -> str:
    """The first part of a tag, as "pt" of "pt-BR". Empty for a tag that names no language."""
    code = (tag or "").strip().lower().replace("_", "-").partition("-")[0]
    code = {"eng": "en", "cmn": "zh", "zho": "zh", "chi": "zh", "no": "nb"}.get(code, code)
    return (
        code
        if code.isascii() and code.isalpha() and 2 <= len(code) <= 3 and code not in ("und", "mul", "zxx", "mis")
        else ""
    )


def words_of(text: str) -> list[str]:
    return re.findall(_WORD, unicodedata.normalize("NFC", text).replace("’", "'"))


def features_of(word: str, buckets: int) -> list[int]:
    """A word in lower case, and its runs of one to four letters, hashed."""
    marked = f"<{word[:24]}>"
    runs = [marked[start : start + size] for size in range(1, 5) for start in range(len(marked) - size + 1)]
    return [zlib.crc32(run.encode()) % buckets for run in (*runs, f"1{marked}", f"2{marked}")]


def _weighted_words(sentence: str) -> dict[str, float]:
    """Each different word in lower case, and how much it tells. Names and the items of a list come from anywhere."""
    words = words_of(sentence)
    if len(words) == 1 and words[0].istitle() and _dictionary().exact(words[0]) and not _is_everyday(words[0].lower()):
        return {}  # Paris
    if len(words) > 2 and 2 * (sentence.count(",") + sentence.count(";") + 1) >= len(words) and sentence.count(",") > 1:
        return dict.fromkeys(map(str.lower, words), _NAME_WEIGHT)
    if sentence.isupper():
        return dict.fromkeys(map(str.lower, words), 0.6)
    is_name = [not word.islower() for word in words]
    for at in range(len(words) - 2, 0, -1):  # Juan de la Cruz
        if words[at] in _PARTICLES and is_name[at + 1]:
            is_name[at] = is_name[at - 1] or (words[at - 1] in _PARTICLES and at > 1 and is_name[at - 2])
    for at in range(1, len(words)):
        if words[at] == "I" and (at == 1 or not is_name[at - 1]):  # only English gives this word a capital
            words[at], is_name[at] = "myself", False
    if words and words[0][1:] == words[0][1:].lower():
        is_name[0] = is_name[1:2] == [True]
    return {word.lower(): _NAME_WEIGHT if name else 1.0 for word, name in zip(words, is_name, strict=True)}


def _is_plain_english(sentence: str, *, is_declared: bool) -> bool:
    """A quick test that spares nearly all English the model."""
    words = sentence.split()
    if (count := len(_ENGLISH.intersection(words))) and 8 * count >= len(words):
        return True
    if is_declared and not count:
        return False
    words = [word for word in (word.strip(_MARKS).lower() for word in words) if word[:1].isalpha()]
    return 5 * sum(map(_is_everyday, words)) > 4 * len(words)


@functools.lru_cache(8192)
def _is_everyday(word: str) -> bool:
    if not word.replace("’", "'").isascii():
        return False
    known = _dictionary().everyday
    stems = (word.replace("’", "'").removesuffix(ending) for ending in ("'s", "s", "d", "ed", "ing"))
    return any(map(known, stems))


def _dictionary() -> Dictionary:
    from parrotlet.text.english.sounds.dictionary import dictionary

    return dictionary()


def _evidence(weighted: dict[str, float], expected: str) -> tuple[float, str]:
    """The log odds of the likeliest other language against English, and its code."""
    if not weighted:
        return 0.0, expected
    import numpy as np

    weights = np.array(list(weighted.values()))
    likelihoods = np.array([_likelihoods(word) for word in weighted])
    english, others = likelihoods[:, 0], likelihoods[:, 1:]
    codes = list(NAMES)[1:]
    # Five languages are far commoner than the rest, which must not win a tie on a few words.
    priors = np.array([6.0 * (code == expected) + 2.0 * (at < 5) for at, code in enumerate(codes)])
    best = int(np.argmax(np.sqrt(weights) @ np.log(others + 1e-3) + priors))
    foreign = 0.9 * others[:, best] + 0.1 * others.mean(1)  # so that a language outside the model is noticed too
    odds = (foreign + _ENGLISH_IN_FOREIGN * english) / (english + _FOREIGN_IN_ENGLISH * foreign)
    return float(weights @ np.log(odds)), codes[best] if not expected or expected in NAMES else expected


@functools.lru_cache(4096)
def _likelihoods(word: str) -> NDArray[np.float32]:
    import numpy as np

    embeddings, output = _model()
    logits = embeddings[features_of(word, len(embeddings))].sum(0, dtype=np.float32) @ output
    likelihoods: NDArray[np.float32] = np.exp(logits - logits.max())
    return likelihoods


@functools.cache
def _model() -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    import numpy as np

    with np.load(MODEL) as arrays:
        return arrays["embeddings"], arrays["output"]
