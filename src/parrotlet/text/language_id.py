"""Language identification: the one decision about which language a sentence is in.

What the user asks for comes first, then the script, and within a script the voice's language. Before text in Latin
letters is read as English, a model checks that it is.
`recipes/language_id.py` trains the model, which gives the likelihood of one word in each language.
"""

from __future__ import annotations

import functools
import os
import re
import unicodedata
import warnings
import zlib
from typing import TYPE_CHECKING

from parrotlet.errors import ParrotletWarning
from parrotlet.text.english import ENGLISH
from parrotlet.text.han import han_run, has_han
from parrotlet.text.languages import HAN, LATIN, Given, Language, all_languages, find_language, language_named
from parrotlet.text.registry import primary_code

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from parrotlet.text.english.g2p.dictionary import Dictionary
    from parrotlet.text.script import Manner
    from parrotlet.text.words import Span

MODEL = os.path.join(os.path.dirname(__file__), "language_id.npz")  # noqa: PTH118, PTH120 (pathlib is slow to import)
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
# The commonest very short texts of the main languages. The model takes some for names, and English lists others.
_GREETINGS = frozenset(
    "hola días noches tardes gracias bonjour bonsoir merci guten gute danke vielen bitte willkommen wiedersehen frohe "
    "entschuldigung tschüss buongiorno buonasera buona grazie olá obrigado obrigada".split()
)
_SHORT_TEXT = 80  # characters
_MARKS = ".,;:!?…—()\"'“”‘’"
_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏəḀ-ỿ"
# Not a piece of an address, a path, an option or an identifier.
_WORD = rf"(?<![\w'@#$/\\=<.])(?<!\s-)(?<!--)[{_LETTERS}]+(?:'[{_LETTERS}]+)*(?![\w@/\\=(>]|[.']\w)"
_LATIN_WORD = re.compile("[A-Za-zＡ-Ｚａ-ｚ]{2,}")
_BEYOND_PLAIN = re.compile("[^\0-\xff‘’“”–—…]")
_PARTICLES = frozenset("al bin da das de dei del della den der di do dos du e el ibn la las le los van von y".split())

# The chances that a word is borrowed. They bound the evidence of any one word, at 3.5 and -6.2 nats.
_FOREIGN_IN_ENGLISH, _ENGLISH_IN_FOREIGN = 0.03, 0.002
_NAME_WEIGHT = 0.2


class LanguageChooser:
    """Chooses the language of each sentence of one text, given the one that the user asks for and the voice's."""

    def __init__(self, asked: str | None, preferred: str | None) -> None:
        self._asked = None if asked is None else language_named(asked)
        self._voice = (find_language(preferred) if preferred else self._asked) or ENGLISH
        self._identifier = Identifier()
        self.language = self._in_accent(self._asked or self._voice)
        """That of the last sentence that could be read."""
        self._taken_for_english = ""

    def choose(self, sentence: str, given: list[Given], manner: Manner, declared: str | None) -> Language | str:
        """The next sentence's language, or only its code if it has no record. `declared` is the document's tag."""
        is_unmarked = not (given or declared or manner.language) and not self._asked and self.language.base == "en"
        if is_unmarked and is_latin(sentence) and self._identifier.goes_on_in_english(sentence):
            return self.language  # as nearly every sentence of an English book does
        marked = language_named(manner.language) if manner.language else None
        asked = marked or self._asked
        is_certain = (self._asked and self._asked.script != HAN) or (
            marked and marked.script != HAN and not manner.declared
        )
        code = None if is_certain else self._identified(sentence, given, declared, asked)
        language = find_language(code) if code else asked or self._by_script(sentence)
        if not language:
            return code or ""
        self.language = self._in_accent(language)
        return self.language

    def finish(self) -> None:
        """A few foreign words may open an English text, so they are read. If they were all of it, the user is told."""
        if code := _language_of_short_text(self._taken_for_english):
            warnings.warn(f"the text seems to be {NAMES[code]}, but was read as English", ParrotletWarning, 2)

    def _identified(
        self, sentence: str, given: list[Given], declared: str | None, asked: Language | None
    ) -> str | None:
        """The code of a language that the script alone would not choose. What the user has settled is not in doubt."""
        if not is_latin(sentence) and has_han(sentence):
            code = primary_code(declared)
            return code if code in ("ja", "ko", "yue") and not self._asked else None
        if given:
            edges = [0, *(edge for each in given for edge in each.span), len(sentence)]
            sentence = " ".join(sentence[left:right] for left, right in zip(edges[::2], edges[1::2], strict=True))
        if not (sentence := sentence.strip()):
            return None
        code = self._identifier.language_of(sentence, declared)
        if self._voice.script == LATIN and self._voice.base != "en" and not asked:
            # The model knows English best, so it may overrule another voice only with the document on its side.
            return code if code == primary_code(declared) else None
        if code == "en" and len(self._taken_for_english) <= _SHORT_TEXT and self.language.script == LATIN:
            self._taken_for_english += f" {sentence}"
        return None if code == "en" else code

    def _by_script(self, sentence: str) -> Language:
        if languages := _languages_of_script(sentence):
            language = languages[0]
        elif code := english_or_mandarin(sentence):
            language = language_named(code)
        else:
            return self.language
        return self._voice if language.script == self._voice.script else language

    def _in_accent(self, language: Language) -> Language:
        """A voice reads every variant of its language in its own accent, and other languages in their usual one."""
        return self._voice if language.base == self._voice.base else find_language(language.base) or language


class Identifier:
    """Tells English from other languages in Latin letters.

    It follows one text, because a short sentence is likely to be in the language of those before it.
    """

    def __init__(self) -> None:
        self._lean = 0.0
        """From -1 after much English, to 1 after much of anything else."""
        self._last = ""

    def language_of(self, sentence: str, declared: str | None = None) -> str:
        """The next sentence's language as a code such as "en" or "es", given the document's own tag for it."""
        code = primary_code(declared) if declared else ""
        declared = "" if code in ("en", "zh") else code
        if not declared and self.goes_on_in_english(sentence):
            return "en"
        if self._lean <= 0 and _is_plain_english(sentence, is_declared=bool(declared)):
            self._lean = (self._lean - 1) / 2
            return "en"
        needed = self._evidence_needed(sentence, is_declared=bool(declared))
        weighted = _weighted_words(sentence)
        unlisted = sum(weight for word, weight in weighted.items() if not _is_everyday(word))
        if self._lean <= 0 and not declared and 5 * unlisted <= max(len(weighted), 2):
            return "en"  # but for its names
        evidence, language = _evidence(weighted, declared or (self._last if self._lean > 0 else ""))
        if self._lean <= 0 and not declared and evidence > needed and _is_borrowed(list(weighted), language):
            return "en"
        is_foreign = evidence > needed
        if evidence > max(needed, 2) or evidence < -4:
            self._lean = (self._lean + (1 if is_foreign else -1)) / 2
        self._last = language if is_foreign else self._last
        return language if is_foreign else "en"

    def goes_on_in_english(self, sentence: str) -> bool:
        """After much English, a few words are an exclamation or a motto, and one English word in twenty is enough."""
        if self._lean >= -0.95:
            return False
        words = sentence.split()
        return (len(words) < 7 and sentence[:1] not in "¿¡") or 20 * len(_ENGLISH.intersection(words)) >= len(words)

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


def english_or_mandarin(sentence: str) -> str | None:
    """The language of a sentence's grammar, which its numbers should follow; None if it has no word to go by."""
    if not (runs := mandarin_spans(sentence)):
        if "、" in sentence and re.match(r"\d+、", sentence) and len(_LATIN_WORD.findall(sentence)) <= 6:
            return "zh"  # only Chinese numbers a list in this way
        # The letters of a formula, or a few names among Chinese marks or after a list's number, are no grammar.
        is_bare = (not sentence.isascii() and re.search("[，。、：；！？（）【】《》．①-⑳]", sentence)) or (
            len(sentence) < 60 and re.fullmatch(r"\(?\d+(?:\.\d+)*[.),]?(?: +[A-Z][!-~]*){1,3}(?<![.!?])", sentence)
        )
        is_english = len(_LATIN_WORD.findall(sentence)) > 3 if is_bare else _LATIN_WORD.search(sentence)
        return "en" if is_english else None
    # Names and quotations are borrowed freely, so capitalised words and long runs count for less than their size.
    mandarin = sum(min(end - start, 5) for start, end in runs) + 4 * any(mark in sentence for mark in "，。！？：、")
    english = sum(2 if word.islower() else 1 for word in re.findall("[A-Za-z][!-~]*", sentence))
    return "zh" if mandarin >= english else "en"


def is_latin(sentence: str) -> bool:
    """A quick test, which passes ASCII with curly quotes and dashes."""
    return sentence.isascii() or _BEYOND_PLAIN.search(sentence) is None


def mandarin_spans(sentence: str) -> list[Span]:
    """The runs of Han characters, unless they are Japanese."""
    if is_latin(sentence):
        return []
    spans = [run.span() for run in han_run().finditer(sentence)]
    return [] if _is_japanese(sentence) else spans


def _is_japanese(sentence: str) -> bool:
    """Kana that carry the grammar show Japanese. Among Chinese function words and marks, they are only a name."""
    if not (kana := re.findall("[ぁ-ゖァ-ヺー]+", sentence)):
        return False
    japanese = len(kana) + sum(run[0] in "はがをにでとも" or run.endswith(("ます", "です", "た", "る")) for run in kana)
    simplified = [each for each in "".join(han_run().findall(sentence)) if not each.encode("shift_jis", "ignore")]
    return japanese > len(simplified) + len(re.findall("[的是了我他她在和叫很這們，]", sentence))


def _languages_of_script(sentence: str) -> list[Language]:
    """Those that are written in the script of most of the letters, if it is neither Latin nor Han."""
    if sentence.isascii() or has_han(sentence):
        return []
    others = [each for each in sentence if each >= "Ͱ" and each.isalpha()]
    if not others or 2 * len(others) <= sum(map(str.isalpha, sentence)):
        return []
    script = unicodedata.name(others[len(others) // 2], "").partition(" ")[0]
    return [language for language in all_languages() if language.script == script != LATIN]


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


def _is_borrowed(words: list[str], code: str) -> bool:
    """Whether English uses this phrase: c'est la vie, déjà vu, or any short one in Latin."""
    from parrotlet.text.english.g2p.phrases import is_phrase

    return (code == "la" and len(words) < 5) or is_phrase(words) or all(map(_is_loanword, words))


def _is_loanword(word: str) -> bool:
    return not word.isascii() and bool(_dictionary().exact(word))


def _language_of_short_text(text: str) -> str | None:
    if len(text) > _SHORT_TEXT or not _ENGLISH.isdisjoint(text.lower().split()):
        return None
    words = [word.strip(_MARKS) for word in text.lower().split()]
    greets = not _GREETINGS.isdisjoint(words)
    if not greets and (
        len(words) < 2 or 2 * sum(not word.isalpha() or _is_everyday(word) for word in words) > len(words)
    ):
        return None
    weighted = _weighted_words(text)
    if not greets and sum(weighted.values()) < 2:  # names
        return None
    evidence, code = _evidence(weighted, "")
    is_foreign = evidence > 0.3 if greets else evidence > 2.9 * len(weighted) and not _is_borrowed(list(weighted), code)
    return code if is_foreign else None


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
    from parrotlet.text.english.g2p.dictionary import dictionary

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
