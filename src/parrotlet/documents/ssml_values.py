"""The values of SSML's attributes: the alphabets of `phoneme`, and `prosody`, `emphasis` and `break`.

A bad value of the last three raises ValueError with what was expected.
"""

import math
import re
from collections.abc import Iterable

from parrotlet.text.languages import Given
from parrotlet.text.words import Style

_NAMES = {"": None, "ipa": "ipa", "arpabet": "arpabet", "cmu-arpabet": "arpabet", "pinyin": "pinyin"}
# The symbols of English. Small letters are the same in both alphabets.
_X_SAMPA = str.maketrans('"%:@{3469?ADEINOQSTUVZ', "ˈˌːəæɜɾɐœʔɑðɛɪŋɔɒʃθʊʌʒ", "_-")
_X_SAMPA_PAIRS = {"r\\": "ɹ", "@`": "ɚ", "3`": "ɝ", "l=": "əl", "m=": "əm", "n=": "ən"}


def pronunciation_in(alphabet: str, notation: str) -> Given | None:
    """None if the alphabet is unknown. With no alphabet, the notation shows which it is."""
    from parrotlet.text.lexicon import given_from

    if alphabet == "x-sampa":
        for pair, sounds in _X_SAMPA_PAIRS.items():
            notation = notation.replace(pair, sounds)
        return given_from(notation.translate(_X_SAMPA), "ipa")
    if alphabet == "x-amazon-pinyin":
        return given_from(notation.replace("-", " "), "pinyin")
    if alphabet in ("sapi", "x-microsoft-sapi"):
        return _sapi(notation.lower())
    return given_from(notation, _NAMES[alphabet]) if alphabet in _NAMES else None


def _sapi(notation: str) -> Given:
    """Microsoft's: "h eh - l ow 1" for English, with a number after a stressed vowel, and "ni 3 - hao 3"."""
    from parrotlet.text.lexicon import given_from

    notation = re.sub("[-&,.!?_]", " ", notation)
    if re.fullmatch(r"\s*(?:[a-zü]+ +[1-5]\s*)+", notation) and not re.search(
        r"\b(a[aehwxy]|e[hy]|i[hy]|o[wy]|u[hw])\b", notation
    ):
        return given_from(re.sub(r" +(?=\d)", "", notation), "pinyin")
    symbols: list[str] = []
    vowel = None
    for symbol in notation.upper().split():
        if symbol.isdecimal() and vowel is not None:
            symbols[vowel] = symbols[vowel].rstrip("012") + symbol
            continue
        is_vowel = symbol[0] in "AEIOU"
        vowel = len(symbols) if is_vowel else vowel
        symbols.append({"H": "HH", "AX": "AH"}.get(symbol, symbol) + "0" * (is_vowel and "1" in notation))
    return given_from(" ".join(symbols), "arpabet")


_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1.0, "default": 1.0, "fast": 1.25, "x-fast": 1.6}
_PITCHES = {"x-low": -4.0, "low": -2.0, "medium": 0.0, "default": 0.0, "high": 2.0, "x-high": 4.0}
_LOUDNESS = {"silent": 0.0, "x-soft": 0.25, "soft": 0.5, "medium": 1.0, "default": 1.0, "loud": 1.4, "x-loud": 2.0}
_EMPHASES = {
    "strong": Style(0.8, 2.0, 1.4),
    "moderate": Style(0.9, 1.0, 1.2),
    "none": Style(),
    "reduced": Style(1.1, -1.0, 0.7),
}
_BREAK_SECONDS = {"none": 0.0, "x-weak": 0.1, "weak": 0.2, "medium": 0.4, "strong": 0.7, "x-strong": 1.2}
_LEAST_RATE_PERCENT = 20  # no vendor takes a smaller factor, so that was meant as a change
_TYPICAL_HZ = 200.0  # the text is read before a voice is chosen


def with_rate(style: Style, value: str, *, relative: bool) -> Style:
    """With `relative`, 20% is a change, as for Azure and SSML 1.0. Otherwise it is a factor, as in SSML 1.1."""
    if value in _RATES:
        return style._replace(speed=_RATES[value])
    number, unit, signed = _quantity(value, ("%", ""), f"a percentage such as 80%, or {_choices(_RATES)}")
    fraction = number / 100 if unit else number
    is_change = signed or not number or (unit == "%" and (relative or number < _LEAST_RATE_PERCENT))
    return style._replace(speed=style.speed * (is_change + fraction))


def with_pitch(style: Style, value: str) -> Style:
    if value in _PITCHES:
        return style._replace(pitch=_PITCHES[value])
    if re.fullmatch(r"[+-]?0(\.0*)?(hz)?", value):
        return style
    number, unit, signed = _quantity(
        value, ("st", "%", "hz"), f"a change such as -2st or +10%, or {_choices(_PITCHES)}"
    )
    if unit == "st":
        return style._replace(pitch=style.pitch + number)
    if unit == "hz" and not signed:
        return style._replace(pitch=_semitones(number / _TYPICAL_HZ))
    return style._replace(pitch=style.pitch + _semitones(1 + number / (100 if unit == "%" else _TYPICAL_HZ)))


def with_volume(style: Style, value: str, *, relative: bool) -> Style:
    if value in _LOUDNESS:
        return style._replace(volume=_LOUDNESS[value])
    number, unit, signed = _quantity(value, ("db", "%", ""), f"a change such as +6dB, or {_choices(_LOUDNESS)}")
    is_change = signed or (unit == "%" and (relative or not number))
    factor = 10 ** (min(number, 100) / 20) if unit == "db" else is_change + number / 100
    return style._replace(volume=style.volume * factor)


def with_emphasis(style: Style, value: str) -> Style:
    if value not in _EMPHASES:
        raise ValueError(_choices(_EMPHASES))
    return style.changed_by(_EMPHASES[value])


def seconds_of_time(value: str) -> float:
    expected = "a time such as 500ms or 1.5s"
    number, unit, _ = _quantity(value, ("ms", "s", ""), expected)
    if number < 0:
        raise ValueError(expected)
    return number if unit == "s" else number / 1000


def seconds_of_strength(value: str) -> float:
    if value not in _BREAK_SECONDS:
        raise ValueError(_choices(_BREAK_SECONDS))
    return _BREAK_SECONDS[value]


def _quantity(value: str, units: tuple[str, ...], expected: str) -> tuple[float, str, bool]:
    """A value's number and unit, and whether it has a sign."""
    found = re.fullmatch(r"([+-]?(?:\d{1,12}(?:\.\d*)?|\.\d+))\s*([a-z%]*)", value)
    if not found or found[2] not in units:
        raise ValueError(expected)
    return float(found[1]), found[2], value[0] in "+-"


def _semitones(ratio: float) -> float:
    return 12 * math.log2(max(ratio, 0.01))


def _choices(names: Iterable[str]) -> str:
    return "one of " + ", ".join(names)
