"""IPA, as American and British dictionaries write it. A foreign sound becomes the nearest English one."""

import re
import unicodedata

from parrotlet.errors import InputError
from parrotlet.text.english.g2p.arpabet import in_voices_habits
from parrotlet.text.english.g2p.transcription import CONSONANTS, PRIMARY, SECONDARY, VOWELS, stressed, to_phones
from parrotlet.text.words import Phones

_SYLLABIC, _NASAL, _VOICED = "\u0329", "\u0303", "\u032c"
_SOUNDS = {
    **{symbol: symbol for symbol in VOWELS + CONSONANTS},
    "eɪ": "A",
    "aɪ": "I",
    "ʌɪ": "I",
    "ɑɪ": "I",
    "oʊ": "O",
    "əʊ": "O",
    "aʊ": "W",
    "ɑʊ": "W",
    "ɔɪ": "Y",
    "oɪ": "Y",
    "ei": "A",
    "ai": "I",
    "ou": "O",
    "au": "W",
    "ɔi": "Y",
    "oi": "Y",
    "eː": "A",
    "o": "O",
    "e": "ɛ",
    "a": "ɑ",
    "ɒ": "ɑ",
    "ɚ": "əɹ",
    "ɝ": "ɜɹ",
    "ɜ": "ɜɹ",
    "əː": "ɜɹ",
    "eə": "ɛɹ",
    "ɛə": "ɛɹ",
    "˞": "ɹ",
    "ʳ": "ɹ",
    "r": "ɹ",
    "tʃ": "ʧ",
    "dʒ": "ʤ",
    "g": "ɡ",
    "ɾ": "T",
    "t" + _VOICED: "T",
    "ʔ": "t",
    "ɫ": "l",
    "ʍ": "w",
    "ɨ": "ᵻ",
    "ᵿ": "ʊ",
    "ʉ": "u",
    "ɵ": "O",
    "ɘ": "ə",
    "ɐ": "ʌ",
    "ʦ": "ts",
    "ʣ": "dz",
    _NASAL: "n",
    **{consonant + _SYLLABIC: "ᵊ" + consonant for consonant in "lmn"},
    "ɹ" + _SYLLABIC: "əɹ",
    "r" + _SYLLABIC: "əɹ",
    "x": "k",
    "χ": "k",
    "q": "k",
    "c": "k",
    "c\u0327": "h",
    "ɦ": "h",
    "ɣ": "ɡ",
    "β": "v",
    "ʋ": "v",
    "ɸ": "f",
    "ʁ": "ɹ",
    "ʀ": "ɹ",
    "ɻ": "ɹ",
    "ɲ": "nj",
    "ʎ": "lj",
    "ɬ": "l",
    "ɥ": "w",
    "ʝ": "j",
    "ɕ": "ʃ",
    "ʂ": "ʃ",
    "ʑ": "ʒ",
    "ʐ": "ʒ",
    "ʈ": "t",
    "ɖ": "d",
    "ɳ": "n",
    "ɱ": "m",
    "tɕ": "ʧ",
    "dʑ": "ʤ",
    "tʂ": "ʧ",
    "ʲ": "j",
    "ʷ": "w",
    "y": "u",
    "ʏ": "ʊ",
    "ɯ": "u",
    "ø": "ɜɹ",
    "œ": "ɜɹ",
    "ɤ": "ʌ",
}
_STRESS_MARKS = {PRIMARY: PRIMARY, "'": PRIMARY, "’": PRIMARY, SECONDARY: SECONDARY, ",": SECONDARY}
_SILENT = "/[]().·-‿ːˑʰ"


def parse_ipa(notation: str) -> tuple[Phones, ...]:
    words = [_transcribe(word) for word in unicodedata.normalize("NFD", notation).replace(":", "ː").split()]
    if not any(words):
        raise InputError("the pronunciation has no phones")
    return tuple(to_phones(word) for word in words if word)


def _transcribe(word: str) -> str:
    word = re.sub("[\u035c\u0361\u032f]", "", word)  # ties, and the mark under a diphthong's second half
    sounds, stress, at = [], "", 0
    while at < len(word):
        symbol = word[at : at + 2] if word[at : at + 2] in _SOUNDS else word[at]
        at += len(symbol)
        if symbol in _STRESS_MARKS:  # it opens its syllable, and waits here for the vowel
            stress = _STRESS_MARKS[symbol]
        elif symbol in _SOUNDS:
            sound = _SOUNDS[symbol]
            if sound[0] in VOWELS:
                sound, stress = stress + sound, ""
            sounds.append(sound)
        elif symbol not in _SILENT and not unicodedata.combining(symbol):
            raise InputError(f"{symbol!r} is not an IPA symbol that parrotlet knows")
    # Merriam-Webster and Oxford write a stressed schwa where the voices have ʌ and ɜ. No word ends in ɛ.
    text = re.sub("(?<=[ˈˌ])əɹ", "ɜɹ", re.sub("ɹɹ", "ɹ", "".join(sounds)))
    text = re.sub("ɛ$", "A", re.sub("(?<=[ˈˌ])ə", "ʌ", text))
    return in_voices_habits(stressed(re.sub("(?<=[ɪʊ])əɹ", "ɹ", text)))
