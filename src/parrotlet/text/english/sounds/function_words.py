"""The weak and strong forms of short grammatical words, as the voices learned them."""

from collections.abc import Sequence

from parrotlet.text.english.sounds.capitals import is_letter_a
from parrotlet.text.english.sounds.tokens import Token
from parrotlet.text.english.sounds.transcription import SECONDARY, stressed

_AT_END_OF_PHRASE = {
    **{"am": "æm", "be": "bˈi", "been": "bˌɪn", "by": "bˈI", "can": "kˈæn", "could": "kˈʊd", "could've": "kˈʊdəv"},
    **{"couldn't": "kˈʊdᵊnt", "get": "ɡˈɛt", "gone": "ɡˈɔn", "got": "ɡˈɑt", "had": "hˌæd", "has": "hˈæz"},
    **{"have": "hˈæv", "her": "hˌɜɹ", "hers": "hˈɜɹz", "his": "hˌɪz", "in": "ˈɪn", "my": "mˈI", "that": "ðˈæt"},
    **{"thee": "ðˈi", "there": "ðˈɛɹ", "there's": "ðˈɛɹz", "these": "ðˈiz", "thine": "ðˈIn", "this": "ðˈɪs"},
    **{"those": "ðˈOz", "through": "θɹˈu", "to": "tu", "will": "wˈɪl", "won't": "wˈOnt", "would": "wˈʊd"},
}
_BEFORE_CONSONANT_AND_VOWEL = {"the": ("ðə", "ði"), "to": ("tə", "tʊ"), "an": ("ɐn", "ɐn"), "am": ("ɐm", "ɐm")}
FUNCTION_WORDS = frozenset([*_AT_END_OF_PHRASE, *_BEFORE_CONSONANT_AND_VOWEL, "a", "used"])

_PREPOSITIONS = frozenset("of in on at by for with from to about like after before into under over upon than".split())
_STARTS_A_CLAUSE = frozenset(
    "i you he she it we they the a an this these those there his her my your our their its some no all if when "
    "i'm i'd i'll i've you're he's she's it's we're they're there's".split()
)
_BE = frozenset("is are was were be been being isn't aren't wasn't weren't".split())
_NOUN_MARKERS = frozenset("a an the my your his our their its tin trash garbage free good own".split())


def form_of(tokens: Sequence[Token], at: int, listed: str, before_vowel: bool) -> str:
    """How one of `FUNCTION_WORDS` sounds here. `listed` is the dictionary's form."""
    token = tokens[at]
    word = token.text.lower()
    if word == "a":
        return "ˈA" if is_letter_a(tokens, at) else "ɐ"
    if token.punctuation or at + 1 == len(tokens):
        sounds = _AT_END_OF_PHRASE.get(word, listed)
        if word == "used" and at and tokens[at - 1].text.lower() == "to":
            return listed
    elif word in _BEFORE_CONSONANT_AND_VOWEL:
        return _BEFORE_CONSONANT_AND_VOWEL[word][before_vowel] if token.text != "Am" else "ˌæm"
    else:
        before = tokens[at - 1].text.lower() if at and not tokens[at - 1].punctuation else ""
        after = tokens[at + 1].text.lower()
        sounds = stressed(listed) if _is_strong(word, before, after) else listed
    return sounds if token.text.islower() or word in ("in", "the", "to") else stressed(sounds, SECONDARY)


def _is_strong(word: str, before: str, after: str) -> bool:
    if word == "that":  # it points, as in "at that time", and does not join
        return after not in _STARTS_A_CLAUSE and (not before or before in _PREPOSITIONS or before in _BE)
    return word in ("can", "will") and before in _NOUN_MARKERS
