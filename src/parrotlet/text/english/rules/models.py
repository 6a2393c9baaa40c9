"""The numbers of rooms, roads, flights and models, which are said in pairs: "room one oh one"."""

from parrotlet.text.english.grammar import LABELS, counts_things, is_name
from parrotlet.text.english.numbers import in_pairs
from parrotlet.text.english.rule import Found, Reading, rule, word_set
from parrotlet.text.normalisation import DIGITS

_COUNTED = word_set("chapter page psalm volume episode number day level sonnet article top")


@rule(r"(7\d7)-(\d00)\b", starts="7", needs="-")
def airliner(found: Found) -> Reading:
    is_named = found.comes_after({"boeing", "a", "the"})
    return f"{in_pairs(found[1])} {in_pairs(found[2])}" if is_named and not counts_things(found.right) else None


@rule(r"\d{3,4}(?!\d|[.,/]\d)", starts=DIGITS, cue=r"\d{3}")
def model(found: Found) -> Reading:
    previous = found.previous
    is_labelled = previous.lower().removesuffix(".") in LABELS
    is_labelled = is_labelled or (found.comes_after(LABELS, within=2) and found.left_is(r"\d{3}[-–]"))
    is_status = found[0][0] in "45" and len(found[0]) == 3 and found.following in ("error", "Not", "status")
    if is_status or found.left_is("[A-Z][A-Za-z]*-") or (is_labelled and previous.istitle()):
        return in_pairs(found[0])
    # The first word of a sentence has a capital whatever it is.
    is_product = is_name(previous) and previous.isalpha() and (" " in found.left.strip() or not previous.istitle())
    is_score = found.right_is(r"[-–]\d")  # beat the Celtics 112-108
    is_product = (is_product and previous.lower() not in _COUNTED and not is_score) or previous in ("Boeing", "Xbox")
    return in_pairs(found[0]) if (is_labelled or is_product) and not counts_things(found.right) else None
