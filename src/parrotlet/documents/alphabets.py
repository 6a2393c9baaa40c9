"""The phonetic alphabets of SSML's `phoneme`, rewritten as those that a lexicon takes."""

import re

from parrotlet.text.words import Phones

_NAMES = {"": None, "ipa": "ipa", "arpabet": "arpabet", "cmu-arpabet": "arpabet", "pinyin": "pinyin"}
# The symbols of English. Small letters are the same in both alphabets.
_X_SAMPA = str.maketrans('"%:@{3469?ADEINOQSTUVZ', "ˈˌːəæɜɾɐœʔɑðɛɪŋɔɒʃθʊʌʒ", "_-")
_X_SAMPA_PAIRS = {"r\\": "ɹ", "@`": "ɚ", "3`": "ɝ", "l=": "əl", "m=": "əm", "n=": "ən"}


def phones_in(alphabet: str, notation: str) -> tuple[Phones, ...] | None:
    """None if the alphabet is unknown. With no alphabet, the notation shows which it is."""
    from parrotlet.text.lexicon import phones_from

    if alphabet == "x-sampa":
        for pair, sounds in _X_SAMPA_PAIRS.items():
            notation = notation.replace(pair, sounds)
        return phones_from(notation.translate(_X_SAMPA), "ipa")
    if alphabet == "x-amazon-pinyin":
        return phones_from(notation.replace("-", " "), "pinyin")
    if alphabet in ("sapi", "x-microsoft-sapi"):
        return _sapi(notation.lower())
    return phones_from(notation, _NAMES[alphabet]) if alphabet in _NAMES else None


def _sapi(notation: str) -> tuple[Phones, ...]:
    """Microsoft's: "h eh - l ow 1" for English, with a number after a stressed vowel, and "ni 3 - hao 3"."""
    from parrotlet.text.lexicon import phones_from

    notation = re.sub("[-&,.!?_]", " ", notation)
    if re.fullmatch(r"\s*(?:[a-zü]+ +[1-5]\s*)+", notation) and not re.search(
        r"\b(a[aehwxy]|e[hy]|i[hy]|o[wy]|u[hw])\b", notation
    ):
        return phones_from(re.sub(r" +(?=\d)", "", notation), "pinyin")
    symbols: list[str] = []
    vowel = None
    for symbol in notation.upper().split():
        if symbol.isdecimal() and vowel is not None:
            symbols[vowel] = symbols[vowel].rstrip("012") + symbol
            continue
        is_vowel = symbol[0] in "AEIOU"
        vowel = len(symbols) if is_vowel else vowel
        symbols.append({"H": "HH", "AX": "AH"}.get(symbol, symbol) + "0" * (is_vowel and "1" in notation))
    return phones_from(" ".join(symbols), "arpabet")
