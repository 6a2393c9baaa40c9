"""The regular differences between General American and Received Pronunciation.

American English has merged vowels that British keeps apart, so the spelling decides between them. The names in
capitals are Wells's lexical sets.
"""

import re
from collections.abc import Callable

from parrotlet.text.english.g2p.transcription import VOWELS

_V = VOWELS + "ɒ"
_NUCLEUS = re.compile(f"([ˈˌ]?)([{_V}])((?:[ˈˌ]?[{_V}]|(?<=ə)w(?=[ˈˌ]?[əᵊ]))*)")
_VOWEL_LETTERS = re.compile("(?:(?<!q)u|[aeio]|y(?![aeiou])|(?<=[^aeiou])y)+")
_SILENT_LETTERS = (
    re.compile("(?<=[^aeiou])e(?=[sd]?$|'|-)|(?<=[gq])ue(?=[sd]?$)"),
    re.compile("(?<=[aeiouy][^aeiou])e(?=[^aeiour])|(?<=[aeiou][nrd][cgs])e(?=[^aeiour])"),
)
_BATH = re.compile(
    "a(?:ff?$|ft|ff[^aeiou]|ss(?:$|[^aeiouy]|e[sd]|ing)|s[kp]|st(?!i[cg]|r)|th(?![aeiou])|nce?$|nch|ph$)"
)
_NO_VOWEL = f"(?![ˈˌ]?[{_V}])"

_ENDINGS = [
    (re.compile(letters), re.compile(sounds), replacement)
    for letters, sounds, replacement in (
        ("...[ao]r(?:y|ies)$", "(ˈ.*)ˌ[ɛɔ]ɹ(iz?)$", r"\1əɹ\2"),  # military
        ("ically$", "k[əᵊ]li$", "kli"),
        (".ments?$", "mənt(s?)$", r"mᵊnt\1"),
        ("..bury(?:'s)?$", "bˌ?ɛɹi", "bəɹi"),
        ("..ingham(?:'s)?$", "ŋhˌ?æm", "ŋəm"),
        ("..mon(?:y|ies)$", "mˌOn(iz?)$", r"mən\1"),
        ("i[sz]ation", "[əɪ]zˈAʃ", "IzˈAʃ"),
        ("..[^aeiou]iles?$", "[əᵊ]l(z?)$", r"Il\1"),  # fertile
    )
]


def _rules(*rules: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


# Each list is in order, and works on American symbols.
_HABITS = _rules(
    ("(?<=[iAIYu])ᵊ(?=l)", ""),  # seal
    ("(?<=[jʧʤʃʒ])[əʊ]w(?=[ˈˌ]?[əᵊɪAæɛ])", "ʊ"),  # usual
    ("(?<=[ˈˌ])i(?=ə)", "ɪ"),  # idea
    (f"(?<![ˈˌ])i(?=[ˈˌ]?[{_V}])", "ɪ"),  # radio
    ("(?<![ˈˌ])i(?=[nl]əs$)", "ɪ"),  # happiness
    ("(?<![ˈˌ])u(?=[əᵊ])", "ʊ"),
    ("(?<=[ˈˌ])([ɪʊ])ɹ|(?<=ˈ)(I)ɹ", r"\1\2əɹ"),  # serious, during, firing
    (f"(?<=[pbtTdkɡfvszʃʒʧʤθðmn])ə(?=l{_NO_VOWEL})", "ᵊ"),
    ("(?<=[tTdfvszʃʒʤ])ə(?=n(?:[zd]?$|[ts]))", "ᵊ"),
    (f"ᵊ(?=[ln][{_V}])", "ə"),
    ("(?<=ˈ)([^ˌ]*)ˌ([^ˌ]*)ˌ?", r"\1\2"),  # British dictionaries mark no stress after the main one
)
_SOUNDS = _rules(
    (f"(?<=[td])n{_NO_VOWEL}", "ᵊn"),  # button
    (f"([ɪʊI])ɹ{_NO_VOWEL}", r"\1ə"),  # NEAR, CURE
    (f"ɛɹ{_NO_VOWEL}", "ɛː"),  # SQUARE
    (f"ɹ{_NO_VOWEL}", ""),
    ("(?:(?<=[ˈˌ])i|i(?![zd]?$)|[uɑɔɜ])(?!ː)", r"\g<0>ː"),
)
_SYMBOLS = str.maketrans("æOTᵻ", "aQtɪ")

_Choice = Callable[[str, str, str, str, str], str]
"""Gives the British form of a vowel, from it, the sounds before and after, its letters, and the word from them on."""


def in_british_accent(american: str, spelling: str = "") -> str:
    """An American transcription as a British one."""
    spelling = spelling.lower()
    for letters, sounds, replacement in _ENDINGS:
        if letters.search(spelling):
            american = sounds.sub(replacement, american)
    return _changed(_with_vowels(american, spelling, _vowel), _HABITS + _SOUNDS)


def without_american_sounds(american: str, spelling: str = "") -> str:
    """As `in_british_accent`, but keeping each sound that British English has."""
    return _changed(_with_vowels(american, spelling.lower(), _back_vowel), _SOUNDS)


def _changed(transcription: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    for pattern, replacement in rules:
        transcription = pattern.sub(replacement, transcription)
    return transcription.translate(_SYMBOLS)


def _with_vowels(american: str, spelling: str, choose: _Choice) -> str:
    """Pairs each run of vowels with a run of vowel letters, and lets the letters choose."""
    runs = list(_VOWEL_LETTERS.finditer(spelling))
    spare = len(runs) - len(_NUCLEUS.findall(american))
    if spare > 0:
        silent = [match.end() for letters in _SILENT_LETTERS for match in letters.finditer(spelling)][:spare]
        runs = [run for run in runs if run.end() not in silent]
    places = iter(runs)

    def chosen(nucleus: re.Match[str]) -> str:
        stress, vowel, rest = nucleus.groups()
        place = next(places, None)
        letters, onward = (place[0], spelling[place.start() :]) if place else ("", "")
        vowel = choose(vowel, american[: nucleus.start()], american[nucleus.end(2) :], letters, onward)
        rest = rest.replace("ɑ", "ɒ") if "o" in letters else rest  # biology
        return "j" + stress + vowel[1:] + rest if vowel[0] == "j" else stress + vowel + rest

    return _NUCLEUS.sub(chosen, american)


def _r_links(after: str) -> bool:
    return after.startswith("ɹ") and after[1:].lstrip("ˈˌ").startswith(tuple(_V))


def _back_vowel(vowel: str, before: str, after: str, letters: str, onward: str) -> str:
    """LOT or PALM."""
    if vowel != "ɑ" or not after or (after[0] == "ɹ" and not (_r_links(after) and letters == "o")):
        return vowel
    is_long = re.match("ea?r", onward) or ("a" in letters and not before.endswith("w"))  # clerk, spa
    return "ɑ" if is_long else "ɒ"


def _vowel(vowel: str, before: str, after: str, letters: str, onward: str) -> str:
    has_r = after.startswith("ɹ")
    match vowel:
        case "ɔ" if letters == "o" and (not has_r or (_r_links(after) and re.match("or(?:r|[aei][^adenos])", onward))):
            return "ɒ"  # CLOTH
        case "ɑ" if not has_r and re.match("a[uw]|ough", onward):
            return "ɔ"  # THOUGHT
        case "æ" if _BATH.match(onward):
            return "ɑ"
        case "ɛ" if _r_links(after) and letters.startswith("a"):
            return "æ" if re.match("ar(?:[ra]|[oi][^aeioun])", onward) else "ɛː"  # marry, Mary
        case "ɜ" if _r_links(after) and re.match("(?:urr|our|or)(?!ed|ing)", onward):
            return "ʌ"  # hurry
        case "ə" | "ᵊ" if after and not has_r:
            if onward.startswith("ess"):  # -ness and -less
                return vowel
            if (letters in ("i", "y") and not before.endswith("j")) or (
                letters == "e" and not (before and re.match("[lnm](?![ˈˌ])", after))
            ):
                return "ɪ"
            if letters == "u" and before.endswith(("j", "ʧ", "ʤ")):
                return "ʊ"
        case "u" | "ʊ" if before.endswith(("t", "T", "d", "n", "θ")) and re.match("e[uw]|u(?![^aeiou]{2})", onward):
            return "j" + vowel  # new, tune
    return _back_vowel(vowel, before, after, letters, onward)
