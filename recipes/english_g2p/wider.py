"""Reads words from Wiktionary and ISLE into the voices' conventions.

These sources are less certain than the main ones, and none is in the voices' conventions: Wiktionary's have no stress
and are often British, and ISLE has one vowel for "cot" and "caught". What they lack is taken from a second opinion.
"""

import re
from pathlib import Path

from rapidfuzz.distance import Levenshtein
from sources import read_isle, read_wikipron

from parrotlet.text.english.g2p.accents import unaccented

Symbols = list[str]


def bare(symbols: Symbols) -> Symbols:
    return [symbol.rstrip("012") for symbol in symbols]


def is_vowel(symbol: str) -> bool:
    return symbol[0] in "AEIOU"


def consonants(symbols: Symbols) -> str:
    """Those that no accent of English changes."""
    kept = (
        " ".join(s for s in symbols if not is_vowel(s) and s not in ("R", "Y")).replace("NG", "N").replace("HH W", "W")
    )
    return re.sub(r"\b(\w+)( \1\b)+", r"\1", kept)


def gist(symbols: Symbols) -> tuple[str, list[str]]:
    """The consonants, and of each vowel only whether it has the main stress, and then which it is."""
    return consonants(symbols), [s if s[-1] == "1" else "" for s in symbols if is_vowel(s)]


def distance(one: Symbols, other: Symbols) -> int:
    return Levenshtein.distance(bare(one), bare(other))


def partners(symbols: Symbols, model: Symbols) -> list[int | None]:
    """For each symbol, the place of its like in the model. Vowels go only with vowels."""
    if list(map(is_vowel, symbols)) == list(map(is_vowel, model)):
        return list(range(len(symbols)))

    def cost(one: str, other: str) -> float:
        return (
            0
            if one == other
            else 0.6
            if is_vowel(one) and is_vowel(other)
            else 9
            if is_vowel(one) != is_vowel(other)
            else 1.2
        )

    best: dict[tuple[int, int], tuple[float, list[int | None]]] = {(0, j): (j, []) for j in range(len(model) + 1)}
    theirs = bare(model)
    for i, symbol in enumerate(bare(symbols), 1):
        best[i, 0] = (i, [None] * i)
        for j, other in enumerate(theirs, 1):
            (paired, before), (extra, above), (missing, beside) = best[i - 1, j - 1], best[i - 1, j], best[i, j - 1]
            best[i, j] = min(
                (paired + cost(symbol, other), [*before, j - 1]),
                (extra + 1, [*above, None]),
                (missing + 1, beside),
                key=lambda way: way[0],
            )
    return best[len(symbols), len(model)][1]


def restored(symbols: Symbols, model: Symbols, *, is_isle: bool = False) -> Symbols:
    """The symbols in an American accent with one main stress, following the model where they leave that open."""
    symbols = _with_one_main_stress(symbols, model)
    result: Symbols = []
    places = partners(symbols, model)
    for at, (symbol, place) in enumerate(zip(symbols, places, strict=True)):
        like, after = ("", "") if place is None else (model[place], "".join(model[place + 1 : place + 2]))
        last, following = "".join(result[-1:]), "".join(symbols[at + 1 : at + 2])
        if not is_vowel(symbol):
            is_glide = symbol == "Y" and not like and (last[:2] == "IY" or (last in "TDNS" and following[:2] == "UW"))
            is_doubled = symbol == last or (symbol == "R" and last[:2] == "ER")
            result += [] if is_doubled or (is_glide and last) else [symbol]
            continue
        vowel, stress = symbol[:2], symbol[2:] or like[2:].replace("1", "2") or "0"
        has_lost_r = following != "R" and (like[:2] == "ER" or (after == "R" and place + 1 not in places))
        if like[2:] == "0" and stress != "1" and not has_lost_r and like[:2] in ("AH", "IH") and vowel != "ER":
            vowel, stress = like[:2], "0"  # how far a weak vowel is reduced is a convention
        elif (vowel == "OW" and following == "R") or (is_isle and (vowel, like[:2]) == ("AA", "AO")):
            vowel = "AO"
        elif vowel in ("IY", "EY") and following == "R" and is_isle:
            vowel = vowel[0] + "H"
        elif vowel == "IH" and stress != "1" and (not following or is_vowel(following)):
            vowel = "IY"
        elif has_lost_r and symbol == "AH0":
            vowel = "ER"
        result += [
            vowel + stress,
            *["R"] * (has_lost_r and vowel in ("AA", "AO", "EH", "IH", "UH") and following != "AH0"),
        ]
    return result


def _with_one_main_stress(symbols: Symbols, model: Symbols) -> Symbols:
    places = partners(symbols, model)

    def claim(at: int) -> tuple[bool, ...]:
        symbol, place = symbols[at], places[at]
        is_weak = symbol in ("AH0", "ER0")
        return (
            symbol[-1] == "1",
            place is not None and model[place][-1] == "1" and not is_weak,
            not is_weak,
            symbol[-1] == "2",
            symbol[:2] not in ("IH", "IY"),
        )

    vowels = [at for at, symbol in enumerate(symbols) if is_vowel(symbol)]
    main = max(vowels, key=claim, default=None)
    return [s[:2] + "1" if at == main else s.replace("1", "2") for at, s in enumerate(symbols)]


def from_isle(word: str, symbols: Symbols, model: Symbols) -> Symbols:
    """ISLE writes a French nasal vowel with NG, and has often lost the sound of wh."""
    text = " ".join(symbols)
    if not re.search("n[cgkqx]", word):
        text = re.sub("NG(?= [BP])", "M", text).replace("NG", "N")
    if "wh" in word.lower() and not {"W", "HH"} & set(symbols):
        return model
    return restored(text.split(), model, is_isle=True)


class Sources:
    def __init__(self, isle: Path, wikipron: Path) -> None:
        self.isle = read_isle(isle)
        self._british = read_wikipron(wikipron, "uk")
        self.wiktionary = self._british | read_wikipron(wikipron, "us")

    def words(self) -> list[str]:
        """Each single word once, as a name if it is known as nothing else. Short ones could well be initials."""
        words = {*self.wiktionary, *(w for w in self.isle if w.title() not in self.wiktionary and len(w) > 3)}
        return sorted(
            w for w in words if len(w) > 2 and w.lstrip("'")[1:].islower() and not re.search(r"[ -]|(.)\1\1", w)
        )

    def say(self, word: str, guess: Symbols) -> Symbols:
        """The best reading of one of `words`. Of several, the one that the other source or the guess bears out."""
        isle = [from_isle(word, each, guess) for each in self.isle.get(unaccented(word).lower(), [])]
        readings = [
            restored(each, min(isle or [guess], key=lambda other: distance(each, other)))
            for each in self.wiktionary.get(word, [])
        ]
        best = min(readings or isle, key=lambda each: sum(distance(each, other) for other in [guess, *isle, *isle]))
        if not re.search("r[aeiou]+r", word):  # "air" with both a British glide and an American r
            best = re.sub(r"(\d R) ER0", r"\1", " ".join(best)).split()
        if "tsh" in word and "ch" not in word:  # the sources do not tell t and sh from ch
            best = " ".join(best).replace("CH", "T SH").split()
        return guess if gist(best) == gist(guess) else best

    def corrected(self, name: str, variants: list[Symbols]) -> Symbols | None:
        """CMUdict says a name as an American who bears it would. Wiktionary has the famous bearer, or the place."""
        listed = self.wiktionary.get(name)
        if not listed or len(name) < 4:
            return None

        def plain(symbols: Symbols) -> str:
            return consonants(re.sub(r"(?<=[AOU]W) W", "", " ".join(bare(symbols))).replace("Z", "S").split())

        def misfit(symbols: Symbols) -> int:
            return min(
                distance(*([s.replace("IH", "AH") for s in each] for each in (symbols, other))) for other in listed
            )

        known = {plain(each) for each in [*listed, *self._british.get(name, [])]}
        fitting = [each for each in variants if plain(each) in known]
        return min(fitting, key=misfit) if fitting else self.say(name, variants[0])
