"""Words that the dictionary lacks but that are built from words that it has."""

import re
from collections.abc import Callable, Iterable, Iterator

from parrotlet.text.english.g2p.dictionary import Dictionary, dictionary
from parrotlet.text.english.g2p.endings import joined, with_ed, with_s
from parrotlet.text.english.g2p.transcription import demoted, stressed

LONGEST_WORD = 48

# Only suffixes that leave the stem's stress and vowels alone.
_SUFFIXES = {
    "ing": "ɪŋ",
    "er": "əɹ",
    "est": "ᵻst",
    "ly": "li",
    "ness": "nəs",
    "less": "ləs",
    "ment": "mənt",
    "ful": "fᵊl",
    "able": "əbᵊl",
    "ably": "əbli",
    "ish": "ɪʃ",
    "ism": "ˌɪzəm",
    "ist": "ɪst",
    "ize": "ˌIz",
    "like": "lˌIk",
    "hood": "hˌʊd",
    "ship": "ʃˌɪp",
    "wise": "wˌIz",
}
PREFIXES = {
    "anti": "ˌæntI",
    "auto": "ˌɔTO",
    "bio": "bˌIO",
    "co": "kˌO",
    "counter": "kˌWntəɹ",
    "crypto": "kɹˌɪptO",
    "cyber": "sˌIbəɹ",
    "de": "di",
    "dis": "dɪs",
    "eco": "ˌikO",
    "geo": "ʤˌiO",
    "hyper": "hˌIpəɹ",
    "inter": "ˌɪntəɹ",
    "intra": "ˌɪntɹə",
    "macro": "mˌækɹO",
    "mega": "mˌɛɡə",
    "meta": "mˌɛTə",
    "micro": "mˌIkɹO",
    "mid": "mˌɪd",
    "mini": "mˌɪni",
    "mis": "mɪs",
    "multi": "mˌʌlti",
    "nano": "nˌænO",
    "neo": "nˌiO",
    "neuro": "nˌʊɹO",
    "non": "nˌɑn",
    "out": "ˌWt",
    "over": "ˌOvəɹ",
    "poly": "pˌɑli",
    "post": "pˌOst",
    "pre": "pɹi",
    "pseudo": "sˌudO",
    "quasi": "kwˌɑzi",
    "re": "ɹi",
    "semi": "sˌɛmi",
    "sub": "sˌʌb",
    "super": "sˌupəɹ",
    "ultra": "ˌʌltɹə",
    "un": "ʌn",
    "under": "ˌʌndəɹ",
}
_BRITISH = (
    (r"(?<=...)is(?=e|ing|ation|abl)", "iz"),
    (r"(?<=..)ys(?=e|ing)", "yz"),
    (r"(?<=..)our", "or"),
    (r"(?<=..[bt])re(?=s?$)", "er"),
    (r"(?<=...[aeiou])ll(?=ed|ing|er|or|ous)", "l"),
    (r"(?<=.)[ao]e(?=[^aeiou].)", "e"),
)
_OLD = (
    ("(?<=...)ick(?=s?$)", "ic"),
    ("xion", "ction"),
    ("^shew", "show"),
    ("(?<=..)eyed$", "ied"),
    ("(?<=..)iz(?=e|ing)", "is"),
    ("(?<=..)full$", "ful"),
    ("(?<=.[aeiou])pt$", "pped"),
    ("(?<=..)([ps]|[cs]h|ck|x)t$", r"\1ed"),
    ("^in(?=...)", "en"),
    ("^en(?=...)", "in"),
    ("ph", "f"),
    ("(?<=...)oul", "ol"),
    ("(?<=..[aeo])l$", "ll"),
    ("(?<=..)ti(?=[ae]n)", "ci"),
    ("(?<=..)oa([kpt])e?", r"o\1e"),
    ("(?<=.)ou(?=[dl]|r$)", "ow"),
    ("^oe", "e"),
    ("^sk", "sc"),
    ("ao(?=[uw])", "o"),
    ("^fwh", "wh"),
)


def look_up(words: Dictionary, word: str) -> str | None:
    """A word of ASCII letters, from its own entry or as a regular form of another."""
    return words.any_case(word) or derive(words, word)


def derive(words: Dictionary, word: str) -> str | None:
    # Names only seem to have parts (Dehart, Sameer, Matthias), and the model reads them better.
    may_be_name = word[0].isupper() and len(word) < 11 and not word.endswith(("ed", "ing", "ly", "ness"))
    if len(word) > LONGEST_WORD or (may_be_name and word.endswith(("is", "us"))):
        return None
    lower = word.lower()

    def suffixed(stem: str) -> str | None:
        return words.exact(stem) or _suffixed(stem, words.exact)

    def whole(stem: str) -> str | None:
        return words.exact(stem) or _inflected(stem, suffixed) or _suffixed(stem, suffixed)

    def like_word(stem: str) -> str | None:
        return words.any_case(word[0] + stem[1:]) if len(stem) > 2 else None

    if may_be_name:
        prefixed = _prefixed(lower, lambda rest: words.everyday(rest) if len(rest) > 6 else None)  # Reentrant
        return _plural(lower, like_word) or _plural(lower, suffixed) or prefixed
    return (
        whole(lower)
        or _plural(lower, like_word)
        or _respelled(lower, whole, _BRITISH)
        or _prefixed(lower, whole)
        or _compound(words, lower)
    )


def old_form(words: Dictionary, word: str) -> str | None:
    """A known word in an old or dialect spelling, or with an old ending: publick, daown, knoweth."""

    def find(stem: str) -> str | None:
        return words.exact(stem) or _inflected(stem, words.exact) or _suffixed(stem, words.exact)

    if word.endswith("eth") and (sounds := _first(words.everyday, _stems_before(word[:-3], "eth"))):
        return joined(sounds, "əθ")
    return _respelled(word, find, _OLD)


def is_plural(word: str, stem: str) -> bool:
    """False where the -s makes another word, as in "his" and "bus"."""
    listed, singular = dictionary().exact(word), dictionary().exact(stem)
    return len(stem) > 1 and (
        not listed or (singular is not None and listed[:-2] == with_s(singular)[:-2] and len(stem) > 2)
    )


Find = Callable[[str], str | None]


def _plural(word: str, find: Find) -> str | None:
    if not word.endswith("s") or word.endswith("ss"):
        return None
    stems = [word[:-1]]
    if word.endswith("ies"):
        stems.append(word[:-3] + "y")
    elif word.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
        stems.append(word[:-2])
    sounds = _first(find, stems)
    return sounds and with_s(sounds)


def _inflected(word: str, find: Find) -> str | None:
    if word.endswith("ed"):
        sounds = _first(find, _stems_before(word[:-2], "ed"))
        return sounds and with_ed(sounds)
    if word.endswith("men") and len(word) > 6 and (singular := find(word[:-2] + "an")):
        return re.sub("æn$", "ɛn", singular)
    return _plural(word, find)


def _suffixed(word: str, find: Find) -> str | None:
    for length in (4, 3, 2):
        suffix = word[-length:]
        if suffix in _SUFFIXES and (sounds := _first(find, _stems_before(word[:-length], suffix))):
            if suffix == "ly" and sounds.endswith("l"):
                return sounds + "i"
            if suffix == "ly" and word.endswith("ily") and sounds.endswith("i"):
                return sounds[:-1] + "əli"
            return joined(sounds, _SUFFIXES[suffix])
    return None


def _stems_before(start: str, suffix: str) -> Iterator[str]:
    """The words that may be spelled `start` before this suffix, the likeliest first."""
    if len(start) < 2:
        return
    if start[-1] == "i" and suffix[0] != "i":
        yield start[:-1] + "y"
    if suffix[0] not in "aei":
        yield start
        return
    # "hoping" is from "hope", as "hop" would have doubled its p. "singing" is not from "singe".
    has_one_consonant = start[-2] in "aeiouy" and start[-1] not in "aiowxy"
    lost_e = has_one_consonant or start.endswith(("c", "e", "u", "v", "dg", "rg", "th", "ns", "ps", "rs", "ls", "ws"))
    yield from (start + "e", start) if lost_e else (start, start + "e")
    if start[-1] == start[-2] != "s" or start.endswith("ck"):
        yield start[:-1]


def _first(find: Find, stems: Iterator[str] | list[str]) -> str | None:
    for stem in stems:
        if len(stem) > 2 and (sounds := find(stem)):
            return stressed(sounds)
    return None


def _respelled(word: str, find: Find, spellings: Iterable[tuple[str, str]]) -> str | None:
    for pattern, usual in spellings:
        respelled, changes = re.subn(pattern, usual, word)
        if changes and (sounds := find(respelled)):
            return sounds
    return None


def _prefixed(word: str, find: Find) -> str | None:
    for length in range(min(7, len(word) - 4), 1, -1):
        if word[:length] in PREFIXES and (sounds := find(word[length:])):
            return PREFIXES[word[:length]] + stressed(sounds)
    return None


def _compound(words: Dictionary, word: str) -> str | None:
    """Two everyday words, cut as near the middle as can be. Shorter parts would be found in any name."""
    for cut in sorted(range(4, len(word) - 3), key=lambda cut: abs(2 * cut - len(word))):
        if first := words.everyday(word[:cut]):
            rest = word[cut:]
            if second := words.everyday(rest) or _inflected(rest, words.everyday) or _suffixed(rest, words.everyday):
                return stressed(first) + demoted(stressed(second))
    return None
