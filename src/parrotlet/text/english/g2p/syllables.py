"""Respellings such as "kuh-MAH-luh", in which capitals mark the stress."""

from parrotlet.text.english.g2p.arpabet import in_voices_habits
from parrotlet.text.english.g2p.dictionary import dictionary
from parrotlet.text.english.g2p.letters import looks_sayable, spelled
from parrotlet.text.english.g2p.transcription import PRIMARY, SECONDARY, stressed, to_phones
from parrotlet.text.english.g2p.word import guess
from parrotlet.text.words import Phones

# Spellings that pronunciation guides use for a vowel at the end of a syllable.
_VOWELS = {"ah": "ɑ", "aw": "ɔ", "ay": "A", "ee": "i", "eh": "ɛ", "ih": "ɪ", "oh": "O", "oo": "u", "oy": "Y", "uh": "ʌ"}
_ONSETS = {"": "", "ch": "ʧ", "sh": "ʃ", "zh": "ʒ", "th": "θ", "g": "ɡ", "j": "ʤ", "r": "ɹ", "y": "j"} | {
    letter: letter for letter in "bdfhklmnpstvwz"
}


def parse_syllables(respelling: str) -> tuple[Phones, ...] | None:
    """The phones, or None if this is some other kind of respelling, such as "chat-GPT"."""
    words = [word.split("-") for word in respelling.split()]
    syllables = [syllable for word in words for syllable in word]
    loud = [syllable.lower() for syllable in syllables if syllable.isupper()]
    if (
        not all(s.isascii() and s.isalpha() and (s.isupper() or s.islower()) for s in syllables)
        or not 0 < len(loud) < len(syllables)
        or len(words) == len(syllables)
        or not all(map(_is_syllable, loud))
    ):
        return None
    return tuple(to_phones(in_voices_habits(stressed("".join(map(_say, word))))) for word in words)


def _is_syllable(text: str) -> bool:
    if text[-2:] in _VOWELS:
        return True
    return 1 < len(text) < 9 and looks_sayable(text) and dictionary().exact(text.upper()) != spelled(text)


def _say(syllable: str) -> str:
    lower = syllable.lower()
    if lower[-2:] in _VOWELS and lower[:-2] in _ONSETS:
        sounds = _ONSETS[lower[:-2]] + _VOWELS[lower[-2:]]
    else:
        sounds = dictionary().everyday(lower) or guess(lower)
    sounds = sounds.replace(PRIMARY, "").replace(SECONDARY, "")
    if syllable.isupper():
        return stressed(sounds.replace("əɹ", "ɜɹ").replace("ə", "ʌ"))
    return sounds.replace("ʌ", "ə").replace("ɜ", "ə")
