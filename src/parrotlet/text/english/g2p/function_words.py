"""The weak and strong forms of short grammatical words, as the voices learned them."""

from collections.abc import Sequence

from parrotlet.text.english.g2p.capitals import DETERMINERS
from parrotlet.text.english.g2p.context import SpokenWord
from parrotlet.text.english.g2p.transcription import SECONDARY, stressed
from parrotlet.text.english.rule import word_set

_AT_END_OF_PHRASE = {
    "am": "æm",
    "be": "bˈi",
    "been": "bˌɪn",
    "by": "bˈI",
    "can": "kˈæn",
    "could": "kˈʊd",
    "could've": "kˈʊdəv",
    "couldn't": "kˈʊdᵊnt",
    "get": "ɡˈɛt",
    "gone": "ɡˈɔn",
    "got": "ɡˈɑt",
    "had": "hˌæd",
    "has": "hˈæz",
    "have": "hˈæv",
    "her": "hˌɜɹ",
    "hers": "hˈɜɹz",
    "his": "hˌɪz",
    "in": "ˈɪn",
    "my": "mˈI",
    "that": "ðˈæt",
    "thee": "ðˈi",
    "there": "ðˈɛɹ",
    "there's": "ðˈɛɹz",
    "these": "ðˈiz",
    "thine": "ðˈIn",
    "this": "ðˈɪs",
    "those": "ðˈOz",
    "through": "θɹˈu",
    "to": "tu",
    "will": "wˈɪl",
    "won't": "wˈOnt",
    "would": "wˈʊd",
}
_BEFORE_CONSONANT_AND_VOWEL = {"the": ("ðə", "ði"), "to": ("tə", "tʊ"), "an": ("ɐn", "ɐn"), "am": ("ɐm", "ɐm")}
FUNCTION_WORDS = frozenset([*_AT_END_OF_PHRASE, *_BEFORE_CONSONANT_AND_VOWEL, "a"])

_PREPOSITIONS = word_set("of in on at by for with from to about like after before into under over upon than")
_STARTS_A_CLAUSE = word_set(
    "i you he she it we they the a an this these those there his her my your our their its some no all if when "
    "i'm i'd i'll i've you're he's she's it's we're they're there's"
)
_BE = word_set("is are was were be been being isn't aren't wasn't weren't")
_NOUN_MARKERS = word_set("a an the my your his our their its tin trash garbage free good own")
_LABELS = word_set(
    "plan vitamin grade type class option exhibit section appendix point part group model series figure table "
    "team row column block gate terminal hepatitis schedule annex letter category level size phase step item side "
    "unit building room platform choice answer player person company product"
)
_NEVER_AFTER_ARTICLE = word_set(
    "is was are were has had and or nor to through versus equals than of in on at for with from as if but the a "
    "an can't would could should does doesn't isn't"
)


def form_of(tokens: Sequence[SpokenWord], at: int, listed: str, before_vowel: bool) -> str:
    """How one of `FUNCTION_WORDS` sounds here. `listed` is the dictionary's form."""
    token = tokens[at]
    word = token.text.lower()
    if word == "a":
        return "ˈA" if _is_letter_a(tokens, at) else "ɐ"
    if token.punctuation not in ("", "-") or at + 1 == len(tokens):
        sounds = _AT_END_OF_PHRASE.get(word, listed)
    elif word in _BEFORE_CONSONANT_AND_VOWEL:
        return _BEFORE_CONSONANT_AND_VOWEL[word][before_vowel] if token.text != "Am" else "ˌæm"
    else:
        sounds = stressed(listed) if word in ("that", "can", "will") and _is_strong(word, tokens, at) else listed
    return sounds if token.text.islower() or word in ("in", "the", "to") else stressed(sounds, SECONDARY)


def _is_strong(word: str, tokens: Sequence[SpokenWord], at: int) -> bool:
    before = tokens[at - 1].text.lower() if at and not tokens[at - 1].punctuation else ""
    if word != "that":
        return before in _NOUN_MARKERS
    # It points, as in "at that time", and does not join.
    return tokens[at + 1].text.lower() not in _STARTS_A_CLAUSE and (
        not before or before in _PREPOSITIONS or before in _BE
    )


def _is_letter_a(tokens: Sequence[SpokenWord], at: int) -> bool:
    token = tokens[at]
    before = tokens[at - 1] if at else SpokenWord("", ".")
    if token.punctuation == "-":  # A-list, but rent-a-car and a-hunting
        return token.text == "A" and before.punctuation != "-"
    if at + 1 == len(tokens) or token.punctuation not in ("", "…", "—"):
        return True
    after = tokens[at + 1].text
    if after.lower() in _NEVER_AFTER_ARTICLE or (after == "b" or (after == "B" and token.text == "A")):
        return True
    if token.text == "a" or before.punctuation:
        return False
    if before.text.isupper() and after.isupper():  # in a shout, "plan", "type" and the like may well be verbs
        return before.text == "VITAMIN"
    # In a heading, the article has a capital too.
    return (
        before.text.lower() in _LABELS
        or before.text.lower() in DETERMINERS
        or not (before.text[0].isupper() and after[0].isupper())
    )
