"""Words spelled to show how they were said: stammers, dropped letters, emphasis on a syllable."""

import re

from parrotlet.text.english.g2p import is_listed, is_word
from parrotlet.text.english.grammar import DETERMINERS, FUNCTION_WORDS
from parrotlet.text.english.rule import Found, Reading, Said, rule, word_set
from parrotlet.text.normalisation import LETTERS

_NAMED_BY_LETTER = word_set("t-test t-tests t-table b-boy b-boys b-ball d-day f-factor p-period e-edition")
_PREFIXES = word_set("re un in im dis de ex pre pro con mis sub be")
_CLIPPED = word_set("th t o an wi jus ol yo fo mo")
_CLOSING_QUOTE = r"(?:[.,!?;—]|(?<!in)(?<!\b[ot])(?<!\b(?:th|an|wi))(?<=\w))'(?!\w)"


@rule(
    r"(?i)(?:(?:[a-z]|[^\W\daeiouy]{2,3})(?:--?|[–—]))++([a-z]++(?:'[a-z]++)?)(?!\w|\.\w)",
    starts=LETTERS,
    needs="-–—",
    cue=r"\w{1,3}[-–—]",
)
def stammer(found: Found) -> Reading:
    """B-but, w-wh-what. A broken start is no word and has no name, so only the word is said."""
    *starts, word = re.split("[-–—]+", found[0])
    stem = word.partition("'")[0]
    if found.left.endswith("-") or not all(word.lower().startswith(start.lower()) for start in starts):
        return None
    if stem == "I":
        return None if "—" in found[0] or "--" in found[0] else "I " * len(starts) + word
    is_opening = not found.last or found.last.pause or found.left.endswith(('"', "'"))
    is_letter = starts[0].isupper() and word.islower() and not is_opening  # a C-clamp
    is_compound = is_letter or found[0].lower() in _NAMED_BY_LETTER or is_listed(found[0]) or word == "shaped"
    is_broken = len(starts) > 1 or (is_word(stem) and not is_compound)
    return word if is_broken and (len(word) > len(starts[-1]) or word == "a") else None


@rule(r"[A-Za-z]++(?:[_*][A-Za-z]++){1,2}(?:'[a-z]++)?(?![\d(]|[_*.]\w)", starts=LETTERS, needs="_*")
def emphasis(found: Found) -> Reading:
    """Im_poss_ible and _re_build, whose marks make a pair. In snake_case they part words."""
    word = re.sub("[_*]", "", found[0])
    marks = len(found[0]) - len(word) + found.left.endswith(("_", "*")) + found.right.startswith(("_", "*"))
    first, *others = re.split("[_*]", found[0])
    is_cut = first.lower() in _PREFIXES or not all(map(is_word, [first, *others]))  # a mark at the edge may be gone
    return word if (marks == 2 or is_cut) and is_word(word) else None


@rule(r"(?<=[A-Za-z][ _*])(?:'(?:ll|re|ve|[dms])|n't)(?![\w'-])", starts="'n", needs="'")
def detached_ending(found: Found) -> Reading:
    """That 'll and did n't, as older printers set them."""
    last = found.last
    if not last or last.pause or last.given or last.words.endswith(".") or found.start - last.end > 2:
        return None
    last.words, last.end = last.words + found[0], found.end
    return ""


@rule(r"(?<!\w)('[Tt]) ((?:is|was|were|will|would|ain)(?:n?'t)?)\b", starts="'", cue="'[Tt] ")
def detached_start(found: Found) -> Reading:
    return found[1] + found[2]


@rule(r"(?<![\w.,!?'])'([A-Za-z][a-z]++)((?:'[a-z]++)?(?:(?<=in)')?)(?![\w'/]|[-.]\w)", starts="'", cue="'[A-Za-z]")
def dropped_start(found: Found) -> Reading:
    """The apostrophe of 'ouse or 'em stays with the word, unless it opens a quotation."""
    word = found[1]
    lacks_h = is_word("h" + word.lower())
    is_noun = found.previous.lower() in DETERMINERS and not re.search(_CLOSING_QUOTE, found.right)  # your 'at
    is_function_word = word.lower() in FUNCTION_WORDS and not is_noun
    if is_function_word or (found.right.startswith(".") and not lacks_h and not word.islower()):
        return None
    is_quoted = re.search(_CLOSING_QUOTE, found.right) and not _is_in_quotes(found)
    is_elided = (lacks_h and not is_word(word)) or (not is_quoted and (word.islower() or lacks_h))
    return [Said(found.start, found.end, found[0])] if is_elided else None


@rule(r"([A-Za-z][a-z]*+)'(?![\w'(])", starts=LETTERS, needs="'")
def dropped_end(found: Found) -> Reading:
    """The apostrophe of th' or jus' stays with the word, unless it closes a quotation or ends a plural."""
    word = found[1].lower()
    if found.left[-1:] not in ' "(—-_' or found.left.endswith("'-") or (len(word) == 1 and word not in _CLIPPED):
        return None
    is_plural = len(word) > 3 and word.endswith("s") and is_word(word)
    is_quoted = _is_in_quotes(found) and not re.match(r"(?:(?! ').)*[.,!?;—]'", found.right)
    return found[0] if word in _CLIPPED or not (is_plural or (is_quoted and is_word(word))) else None


def _is_in_quotes(found: Found) -> bool:
    return re.search(r"(?<!\w)'\S", re.split(_CLOSING_QUOTE, found.left)[-1]) is not None
