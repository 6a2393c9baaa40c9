"""E-mail addresses, URLs, domains, file names and paths, whose marks are all spoken."""

from parrotlet.text.english.grammar import starts_sentence
from parrotlet.text.english.rule import Found, Reading, rule, word_set
from parrotlet.text.english.splitting import say_parts
from parrotlet.text.normalisation import DIGITS, LETTERS

_TAIL = r"""(?:[^ <>"()\[\]`|—…]*[^\W_]|/)?/?"""  # stops short of the sentence's own punctuation
_SHORT_ENDINGS = word_set("c h m o r s z")
_ABBREVIATIONS = word_set("p.m a.m sq cu fl mr mrs ms dr st mt")


@rule(r"[\w.%+&-]++@[\w-]++(?:\.[\w-]*[^\W_])++", starts=LETTERS + DIGITS, needs="@")
def email(found: Found) -> Reading:
    return say_parts(found, with_marks=True)


@rule(rf"(?:[A-Za-z+]++://|mailto:|[A-Za-z]:[\\/]){_TAIL}", starts=LETTERS, needs=":")
def url(found: Found) -> Reading:
    return say_parts(found, with_marks=True)


@rule(
    rf"(?P<name>[\w-]++(?:\.[\w-]++)*?)\.(?P<ending>[A-Za-z]\w*+)(?!\.\w)(?::\d++)?(?:[/?](?=\w){_TAIL})?",
    starts=LETTERS + DIGITS,
    needs=".",
    cue=r"[^ ]+\.[A-Za-z]",
)
def dotted_name(found: Found) -> Reading:
    """example.com/help, setup.py, os.path.join."""
    name, ending = found["name"], found["ending"]
    if len(ending) == 1 and (len(name.rpartition(".")[2]) < 3 or ending not in _SHORT_ENDINGS):
        return None  # p.m., Ph.D., 3.x
    lacks_a_space = (
        ending.istitle() and "." not in name and (len(name) < 2 or name.islower() or starts_sentence(ending))
    )
    return None if lacks_a_space or name.lower() in _ABBREVIATIONS else say_parts(found, with_marks=True)


@rule(
    rf"(?<![^ (\[`\"'=])(?:~|\.\.?|\*)?(?:/\.?[A-Za-z_*]|\\\\\w|\.[A-Za-z]){_TAIL}",
    starts="~./\\*",
    cue=r"[~.*]{0,2}[/\\.][^ ]",
)
def rooted_path(found: Found) -> Reading:
    """/usr/bin, ~/notes, ./run, *.txt, .gitignore."""
    is_ellipsis = found[0].startswith("..") and found[0][2] not in "/\\"
    is_rate = found.follows_rule("money", "measures") and found[0].startswith("/")
    return None if is_ellipsis or is_rate else say_parts(found, with_marks=True)


@rule(
    rf"[\w-]++(?:\\[^\W_]|(?:/[\w-]++(?=/))*+/(?:[\w-]*+\.[A-Za-z]|(?![^ `]))|:\d{{4,5}}\b){_TAIL}",
    starts=LETTERS,
    needs="/\\:",
)
def relative_path(found: Found) -> Reading:
    """src/main.py, docs/, localhost:8080."""
    return None if found[0].lower() == "w/" else say_parts(found, with_marks=True)
