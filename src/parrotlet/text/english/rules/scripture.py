"""Chapter and verse."""

from parrotlet.text.english.numbers import cardinal, ordinal, pair
from parrotlet.text.english.rule import Found, Reading, rule, word_set
from parrotlet.text.english.rules.abbreviations import BOOKS
from parrotlet.text.normalisation import DIGITS

_NAMES = word_set("numbers joshua judges samuel kings chronicles job psalms ezekiel daniel micah mark luke john acts")
_NAMES |= {*BOOKS, *BOOKS.values(), *word_set("james peter quran surah verse")}


@rule(r"[123](?= (?:Sam|King|Chron|Cor|Thess|Tim|Peter|John)[a-z]*\.? \d+:\d)", starts="123", cue=r"\d [CJKPST]")
def numbered_book(found: Found) -> Reading:
    return ordinal(found[0])


@rule(r"(\d{1,3}):(\d{1,3})(?:[-–](\d{1,3}))?(?![\w:])", starts=DIGITS, needs=":")
def verse(found: Found) -> Reading:
    book = found.previous.lower()
    is_time = found.right_is(r" ?[AaPp]\.?[Mm]\b")
    if is_time or not found.previous.istitle() or not (book in _NAMES or book.removesuffix(".") in BOOKS):
        return None
    verses = pair(found[2]) if len(found[2]) == 2 else cardinal(found[2])
    return f"{cardinal(found[1])} {verses}" + (f" to {cardinal(found[3])}" if found[3] else "")
