"""The regular differences between General American and Received Pronunciation.

American English has merged vowels that British keeps apart, so the spelling decides between them. The names in
capitals are Wells's lexical sets.
"""

import re

from parrotlet.text.english.sounds.transcription import VOWELS as _V

_NUCLEUS = re.compile(f"([ˈˌ]?)([{_V}])((?:w?[ˈˌ]?[{_V}])*)")
_VOWEL_LETTERS = re.compile("(?:(?<!q)u|[aeio]|y(?![aeiou])|(?<=[^aeiou])y)+")
_SILENT_E = re.compile("(?<=[^aeiou])e(?=[sd]?$|'|-)|(?<=[gq])ue(?=[sd]?$)")
_INNER_E = re.compile("(?<=[aeiouy][^aeiou])e(?=[^aeiour])|(?<=[aeiou][nrd][cgs])e(?=[^aeiour])")
_BATH = re.compile(
    "a(?:ff?$|ft|ff[^aeiou]|ss(?:$|[^aeiouy]|e[sd]|ing)|s[kp]|st(?!i[cg]|r)|th(?:$|[^aeiou])|n[ct]e?$|nch|ph$)"
)
_NOT_PREVOCALIC = f"(?![ˈˌ]?[{_V}])"

# In order, on American symbols.
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("(?<=[iAIYu])ᵊ(?=l)", ""),  # seal
        ("əw(?=[ˈˌ]?[əᵊɪAæɛ])", "ʊ"),  # usual
        ("(?<=[ˈˌ])i(?=ə)", "ɪ"),  # idea
        (f"(?<![ˈˌ])i(?=[ˈˌ]?[{_V}])", "ɪ"),  # radio
        ("(?<![ˈˌ])u(?=[əᵊ])", "ʊ"),
        ("(?<=[ˈˌ])([ɪʊ])ɹ", r"\1əɹ"),  # NEAR, CURE
        (f"([ɪʊ])ɹ{_NOT_PREVOCALIC}", r"\1əɹ"),
        (f"ɛɹ{_NOT_PREVOCALIC}", "ɛː"),  # SQUARE
        (f"Iɹ{_NOT_PREVOCALIC}|(?<=ˈ)Iɹ", "Iəɹ"),
        (f"(?<=[td])n{_NOT_PREVOCALIC}", "ᵊn"),  # button
        (f"(?<=[pbtTdkɡfvszʃʒʧʤθðmn])ə(?=l{_NOT_PREVOCALIC})", "ᵊ"),
        ("(?<=[tTdfvszʃʒʤ])ə(?=n(?:[zds]?$|[ts]))", "ᵊ"),
        (f"ᵊ(?=[ln][{_V}])", "ə"),
        (f"ɹ{_NOT_PREVOCALIC}", ""),
        ("(?<=[ˈˌ])i|(?<![ˈˌ])i(?![zd]?$)", "iː"),
        ("([uɑɔɜ])", r"\1ː"),
    )
]
_SYMBOLS = str.maketrans("æOTᵻ", "aQtɪ")
_ENDINGS = [
    (re.compile(letters), re.compile(sounds), replacement)
    for letters, sounds, replacement in (
        ("...[ao]r(?:y|ies)$", "(ˈ.*)ˌ[ɛɔ]ɹ(iz?)$", r"\1əɹ\2"),  # military
        ("..mon(?:y|ies)$", "mˌOn(iz?)$", r"mən\1"),
        ("i[sz]ation", "[əɪ]zˈAʃ", "IzˈAʃ"),
        ("..[^aeiou]iles?$", "[əᵊ]l(z?)$", r"Il\1"),  # fertile
    )
]


def in_british_accent(american: str, spelling: str = "") -> str:
    """An American transcription as a British one. With no spelling, each vowel takes its likeliest counterpart."""
    spelling = spelling.lower()
    for letters, sounds, replacement in _ENDINGS:
        if letters.search(spelling):
            american = sounds.sub(replacement, american)
    places = iter(_vowel_letters(spelling, len(_NUCLEUS.findall(american))))
    text = _NUCLEUS.sub(lambda nucleus: _vowel(nucleus, spelling, next(places, None)), american)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    if "-" not in spelling:  # British dictionaries mark no stress after the main one
        head, main, tail = text.partition("ˈ")
        text = head + main + tail.replace("ˌ", "")
    return text.translate(_SYMBOLS)


def _vowel_letters(spelling: str, count: int) -> list[re.Match[str]]:
    """The runs of vowel letters that are sounded, for a word with so many runs of vowels."""
    runs = list(_VOWEL_LETTERS.finditer(spelling))
    for silent in (_SILENT_E, _INNER_E):
        for match in silent.finditer(spelling):
            if len(runs) > count:
                runs = [run for run in runs if run.end() != match.end()]
    return runs


def _vowel(nucleus: re.Match[str], spelling: str, place: re.Match[str] | None) -> str:
    stress, vowel, rest = nucleus.groups()
    before, after = nucleus.string[: nucleus.start()], nucleus.string[nucleus.end(2) :]
    letters, onward = (place[0], spelling[place.start() :]) if place else ("", "")
    has_r = after.startswith("ɹ")
    r_links = has_r and after[1:].lstrip("ˈˌ")[:1] in tuple(_V)
    if vowel == "ɑ" and (not has_r or (r_links and letters == "o")):
        if re.match("a[uw]|ough", onward):
            vowel = "ɔ"
        elif after and (letters[:1] != "a" or before.endswith("w")) and not letters.endswith("ia"):
            vowel = "ɒ"  # LOT, not PALM
    elif vowel == "ɔ" and letters == "o" and (not has_r or (r_links and re.match("or(?:r|[aei][^dns]|eign)", onward))):
        vowel = "ɒ"  # CLOTH, not THOUGHT
    elif vowel == "æ" and _BATH.match(onward) and not after.startswith("nt"):
        vowel = "ɑ"
    elif vowel == "ɛ" and r_links and letters.startswith("a"):
        vowel = "æ" if re.match("ar(?:r|[aoi][^aeioun]|a)", onward) else "ɛː"  # marry, Mary
    elif vowel == "ɜ" and r_links and re.match("(?:urr|our|or)(?!ed|ing)", onward):
        vowel = "ʌ"  # hurry
    elif vowel in "əᵊ" and not has_r and not rest:
        if (
            (letters in ("i", "y") and after)
            or (letters == "e" and after and not re.match("[lnm](?![ˈˌ])", after))
            or (letters == "e" and not before)
        ):
            vowel = "ɪ"
        elif letters == "u" and before.endswith(("j", "ʧ", "ʤ")):
            vowel = "ʊ"
    if vowel in "uʊ" and before.endswith(("t", "T", "d", "n", "θ")) and re.match("e[uw]|u(?![^aeiou]{2})", onward):
        stress = "j" + stress  # new, tune
    return stress + vowel + rest.replace("ɑ", "ɒ" if "o" in letters else "ɑ")
