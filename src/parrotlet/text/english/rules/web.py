"""E-mail addresses, URLs, domains, file names and paths, whose marks are all spoken."""

from parrotlet.text.english.grammar import starts_sentence
from parrotlet.text.english.pieces import MARKS, say_pieces
from parrotlet.text.english.rule import DIGITS, LETTERS, Found, Reading, rule, word_set

_TAIL = r"""(?:[^ <>"()\[\]`|—…]*[\w/=])?"""  # stops short of the sentence's own punctuation
_SHORT_ENDINGS = word_set("c h m o r s z")


@rule(r"[\w.%+&-]++@[\w-]++(?:\.[\w-]*\w)++", starts=LETTERS + DIGITS, needs="@")
def email(found: Found) -> Reading:
    return say_pieces(found, MARKS)


@rule(rf"(?:[A-Za-z+]++://|mailto:|[A-Za-z]:[\\/]){_TAIL}", starts=LETTERS, needs=":")
def url(found: Found) -> Reading:
    return say_pieces(found, MARKS)


@rule(
    rf"(?P<name>[\w-]++(?:\.[\w-]++)*?)\.(?P<ending>[A-Za-z][A-Za-z\d]*+)(?![\w]|\.\w)(?::\d++)?(?:/{_TAIL})?",
    starts=LETTERS + DIGITS,
    needs=".",
)
def dotted_name(found: Found) -> Reading:
    """example.com/help, setup.py, os.path.join."""
    name, ending = found["name"], found["ending"]
    if len(ending) == 1 and (len(name.rpartition(".")[2]) < 3 or ending not in _SHORT_ENDINGS):
        return None  # p.m., Ph.D., 3.x
    lacks_a_space = ending.istitle() and "." not in name and (not name.istitle() or starts_sentence(ending))
    if lacks_a_space or name.lower() in ("p.m", "a.m", "sq", "cu", "fl", "mr", "mrs", "ms", "dr", "st", "mt"):
        return None
    return say_pieces(found, MARKS)


@rule(rf"(?<![\w.)%])(?:~|\.\.?|\*)?(?:/\.?[A-Za-z_*]|\\\\\w|\.(?=[A-Za-z])){_TAIL}", starts="~./\\*")
def rooted_path(found: Found) -> Reading:
    """/usr/bin, ~/notes, ./run, *.txt, .gitignore."""
    is_closing_tag = found.left.endswith("<")
    return None if is_closing_tag or found.left[-1:] in ("?", "!", "…") else say_pieces(found, MARKS)


@rule(
    rf"[\w-]++(?:\\\w|(?:/[\w-]++)*/[\w-]*+\.[A-Za-z]|(?:/[\w-]++)*/(?!\S)|:\d{{4,5}}\b){_TAIL}",
    starts=LETTERS,
    needs="/\\:",
)
def relative_path(found: Found) -> Reading:
    """src/main.py, docs/, localhost:8080."""
    is_escape = "\\_" in found[0]
    return None if is_escape or found[0].lower() == "w/" else say_pieces(found, MARKS)
