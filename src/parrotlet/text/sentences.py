"""Where sentences end, in English and Chinese, decided from as little of what follows as possible."""

import re

from parrotlet.text.han import han_run, is_han
from parrotlet.text.words import Gap

LONGEST_SENTENCE = 600
"""In characters. A longer one is cut at a clause, or else between words."""
_LOOK_CHARACTERS = 60

AFTER_ESCAPE = r"\[[0-?]*[@-~]|\][^\a\x1b]{0,500}(?:\a|\x1b\\)|\(B"
"""The rest of a terminal's code for a colour, a movement, a title or a link."""

_STOP = re.compile("[.!?…。！？｡．]")
# Every prefix of a match matches too, so a match that reaches the end of the text means "wait for more".
_AFTER_STOP = re.compile(
    r"""([.!?…]*)((?:["'”’»)\]*_\u200b\u2060]|\[\d{0,3}|\x1b(?:\[[\d;]*[mK]?)?)*)(\s*)"""
    r"""(?:["'“‘«(\[*_¿¡]|\x1b(?:\[[\d;]*m?)?)*(\w*)"""
)
_TAG = re.compile(r"\s+(?:Mrs?\.?\s*)?\w*(?:\s+\w*){0,2}")
# A pause mark with the start of the word after it, or else a word before which a reader breathes with no mark.
_CLAUSE_END = re.compile(
    r"""(?:[,;:]["'”’]*\s|[—，；：])(?=[\s"'“‘(「*_$£€¥]*(\w+)(\W?))"""
    r"|(?<=[a-z] )(?=(?:because|but|which|although|unless|whereas) )"
)
_LEAST_CLAUSE_WORDS, _LEAST_UNMARKED_CLAUSE_WORDS = 3, 8
_OPENERS = "\"'“‘«([*_"

# Never last in a sentence.
_LEADING = frozenset(
    "Mr Mrs Ms Mx Messrs Mme Mlle Prof Rev Revd Hon Fr Pres Gov Sen Rep Amb Atty Supt Insp Det Gen Col Maj Capt Lt "
    "Lieut Sgt Cpl Pvt Adm Cmdr Cdr Brig Msgr Genl Sergt Corpl Comdr Cllr Ald Abp Ven Rt Mons Mdme Mmes "
    "MR MRS PROF e.g E.g i.e I.e eg ie cf Cf viz vs Vs P.S PS".split()
)
# Often followed by a name, so that a capital after them proves nothing.
_BEFORE_NAMES = frozenset(
    "dr drs st sts ste mt mts pt v jr sr bros co corp pvt inc ltd dept univ assn assoc asst natl intl "
    "al esp incl excl feat ed eds trans attn wm chas thos geo jas edw edwd jno jos benj saml robt richd danl "
    "alexr fredk nathl eliz margt andw nich michl edmd matthw abm hy junr senr esqr".split()
)
# Last in a sentence unless a small letter or a number follows.
_OTHERS = frozenset(
    "etc approx appt apt ave ca cal cap chap cit co cont cu deg dia dist div doz ea eq eqn eqs esq est ex exp ext "
    "fig figs gal govt hon ibid id illus inst lat lib lit lon max mi mil min mins misc mo mos nos obs op orig oz "
    "para pop pos prev pub qty ref refs reg resp rev rte sec secs sect seq ser sp suppl tel temp ver vol vols yd yds "
    "yr yrs art no in a.m p.m jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri "
    "sat sun ala ariz calif colo conn fla ga ill ind kan ky la mass mich minn miss mont neb nev okla ore pa tenn tex "
    "va wash wis wyo ep eps elev prod cir ult prox fol fols ob aet loc repr abr long".split()
)
_BEFORE_NUMERALS = frozenset("vol vols ch chap art fig pl bk sc sec sect ser p pp".split())
_BEFORE_VERSES = frozenset("Exod Lev Deut Prov Eccl Isa Jer Matt Rom Cor Eph Phil Thess Tim Heb".split())
_AFTER_TIMES = frozenset(
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday Mon Tue Tues Wed Thu Thurs Fri Sat Sun January February "
    "March April May June July August September October November December Jan Feb Aug Sept Oct Nov Dec "
    "Eastern Central Mountain Pacific ET CT MT PT EST CST MST PST EDT CDT MDT PDT GMT UTC BST CET".split()
)
_SAYING = frozenset(
    "said says asked asks cried replied answered shouted yelled called exclaimed whispered demanded added "
    "muttered snapped screamed repeated inquired".split()
)
_CRIES = frozenset("Oh oh O Ah ah Alas alas Lo Yahoo Jeopardy".split())  # their "!" may come in mid-sentence
_BEFORE_REFUSAL = frozenset("say says said saying answer answered replied shouted vote voted told or oh but".split())

ORNAMENTS = "*-_=~#+•·◆◇❖⁂§—–＊☆★ \t\r\n\xa0\u3000"
"""A line of nothing but these is a scene break or an underline."""

FIRST_WORDS = frozenset(
    "A About After Again All Also Although An And Another Any Are As At Because Before Both But By Can Could "
    "Despite Did Do Does Don During Each Even Every Everybody Everyone Everything Few Finally For From Had Has Have "
    "He Her Here His How However I If In Instead Is It Its Just Later Let Many Maybe Meanwhile More Most Much My "
    "Neither Never Next No Nobody None Nor Not Nothing Now Of Oh On Once One Only Or Other Others Our Perhaps "
    "Please See Several She Should Since So Some Somebody Someone Something Sometimes Soon Still Such Take Thank "
    "Thanks That The Their Then There Therefore These They This Those Though Thus To Today Tomorrow Turn Two "
    "Unfortunately Until Use Was We Well Were What When Where Which While Who Why With Without Would Yes Yesterday "
    "Yet You Your".split()
)
"""Words that are seldom names, so that their capital shows a new sentence."""


def sentence_end(text: str, start: int, searched: int, *, complete: bool) -> tuple[int, Gap | None]:
    """Where the sentence at `start` ends, and the gap after it.

    With no gap, the end is not yet certain: call again when there is more text, with the position as `searched`.
    The answer never depends on how much of the text has arrived.
    """
    limit = start + LONGEST_SENTENCE
    while stop := _STOP.search(text, searched, limit):
        end = _end_at(text, start, stop.start(), complete)
        if end is None:
            return stop.start(), None
        if end:
            return end, Gap.SENTENCE
        searched = stop.end()
    if len(text) <= limit:
        return len(text), None
    return _cut(text, start, limit)


def clause_end(text: str, start: int, end: int) -> int | None:
    """Where the first clause that can be read by itself ends, if that is before `end` and is certain."""
    for found in _CLAUSE_END.finditer(text, start, end + _LOOK_CHARACTERS):
        if found.end() >= end:
            break
        clause, (following, after) = text[start : found.start()], found.groups()
        words = clause.split()
        size = max(len(words), sum(map(is_han, clause)) * 2 // 3)
        if size < (_LEAST_CLAUSE_WORDS if following else _LEAST_UNMARKED_CLAUSE_WORDS):
            continue
        if sum(map(clause.count, "([（《")) > sum(map(clause.count, ")]）》")):
            continue
        # Between names and numbers a mark is part of a date, a place or an amount: May 3, 2020; Austin, TX.
        last = words[-1].strip("\"'“‘”’()")
        is_plain = (last.isalpha() and last.islower()) or is_han(last[-1:])
        if not following or is_plain or following[0].islower() or is_han(following[0]):
            return found.end()
        if after in (" ", "'", "’") and following in FIRST_WORDS:
            return found.end()
    return None


def _end_at(text: str, start: int, stop: int, complete: bool) -> int | None:
    """The end of the sentence if the mark at `stop` makes one, 0 if it does not, and None if it is too soon to say."""
    mark = text[stop]
    if mark in "。！？｡":
        # A closing quote is left to the next sentence, where it is just as silent, so as not to wait for it.
        enclosed = any(
            text.rfind(left, start, stop) > text.rfind(right, start, stop) for left, right in ("《》", "（）")
        )
        return 0 if enclosed and mark in "！？" else stop + 1
    if mark == "．":
        return stop + 1 if stop > start and is_han(text[stop - 1]) else 0

    if stop > start and text[stop - 1] in ".!?…":  # settled with the first of the run
        return 0
    after = _AFTER_STOP.match(text, stop, stop + _LOOK_CHARACTERS)
    assert after
    marks, closers, space, following = after.groups()
    end = after.end(2)
    unfinished = not complete and after.end() == len(text) < stop + _LOOK_CHARACTERS
    if not space:
        if unfinished and not following:
            return None
        touches_han = is_han(following[:1]) and (mark in "!?" or (marks == "." and is_han(text[start:stop][-1:])))
        return end if touches_han else 0

    before = text[max(start, stop - _LOOK_CHARACTERS) : stop]
    if "\x1b" in before:
        before = re.sub(f"\x1b(?:{AFTER_ESCAPE})", "", before)
    words = before.split()
    word = words[-1].rpartition("—")[2].rpartition("--")[2].lstrip(_OPENERS) if before[-1:].strip() else ""
    if not word.isascii() and is_han(word[0]):  # Chinese puts no space before "Mr."
        word = han_run().split(word)[-1] or word
    elif "-" in word and len(last := word.rpartition("-")[2]) > 1 and (last in _LEADING or _may_be_abbreviation(last)):
        word = last  # a 12-oz. steak, Sen. Warren (D-Mass.)
    if marks == "!" and (word.isdecimal() or word == "n"):  # 5! = 120
        return None if unfinished and not following else 0 if text.startswith("=", after.end(3)) else end
    if word and mark in "!?" and not closers and word not in _CRIES:
        return end
    if word and marks == ".":
        if word in _LEADING or _is_item_number(word, words[:-1]):
            return 0
        if word in _BEFORE_VERSES:  # Matt. 5:3
            is_verse = following.isdecimal() and text.startswith(":", after.end())
            return None if unfinished and (not following or following.isdecimal()) else 0 if is_verse else end
        if not _may_be_abbreviation(word):
            return end
    if unfinished:
        return None
    if not following:
        return 0
    if word and marks == ".":
        is_initial = len(following) == 1 and text.startswith(".", after.end())
        return end if _ends_after_abbreviation(word, words[-3:-1], following, is_initial) else 0
    if closers and mark in "!?" and (tag := _TAG.match(text, end, stop + _LOOK_CHARACTERS)):
        if not complete and tag.end() == len(text) < stop + _LOOK_CHARACTERS:
            return None
        if not _SAYING.isdisjoint(tag[0].split()[1:]):  # "Why?" Alice asked.
            return 0
    # An ellipsis, or a cry or question in quotes: "Stop!" she said.
    return end if (following[0].isupper() and following != "I") or is_han(following[0]) else 0


def _is_item_number(word: str, earlier: list[str]) -> bool:
    """Whether it could number an item, and nothing but a bullet or an emoji stands before it."""
    is_number = (len(word) <= 2 and word.isdigit()) or not word.strip("IVX") or word in tuple("abcdefgh")
    return is_number and not any(map(str.isalnum, "".join(earlier)))


def _may_be_abbreviation(word: str) -> bool:
    lower = word.lower().lstrip("0123456789¼½¾")
    if lower == "d" or lower in _OTHERS or lower in _BEFORE_NAMES:
        return True
    if not word.isascii():
        return len(word) == 1 and word.isupper()
    last = lower.rpartition(".")[2]
    if "." in lower:
        return last.isalpha() and len(last) <= 2 and len(lower) <= 9
    return last.isalpha() and (len(word) == 1 or {*"aeiouy"}.isdisjoint(last))


def _ends_after_abbreviation(word: str, earlier: list[str], following: str, is_initial: bool) -> bool:
    lower = word.lower().lstrip("0123456789")
    previous = earlier[-1] if earlier else ""
    if lower == "no":
        is_number = following[0].isdigit() or (len(following) > 1 and not following.strip("ivx"))
        return not is_number or not _BEFORE_REFUSAL.isdisjoint(each.strip(",") for each in earlier)
    if not following[0].isupper() or is_initial:
        return False
    if lower in ("a.m", "p.m"):
        return following not in _AFTER_TIMES
    if following in ("NW", "NE", "SW", "SE", "BC", "BCE", "AD", "CE"):  # Pennsylvania Ave. NW, the 5th c. BC
        return False
    if word in ("I", "feat") and previous.islower():
        return True
    is_street = len(earlier) > 1 and (previous[0].isupper() or previous[0].isdecimal()) and previous[-1].isalpha()
    if word in ("Dr", "DR", "Drs") and not is_street and previous not in ("the", "a", "my", "his", "her", "your"):
        return False  # whatever follows is a name: Dr. He
    if lower in _BEFORE_NAMES or "." in lower or (len(word) == 1 and word.isupper()):
        return following in FIRST_WORDS
    is_label = lower in _BEFORE_NUMERALS and (word.istitle() or (following != "I" and lower not in ("art", "fig")))
    is_numbered = is_label and not following.strip("IVXL")
    return word != "Ft" and not is_numbered


def _cut(text: str, start: int, limit: int) -> tuple[int, Gap]:
    """The best place in the second half of a sentence that has grown too long."""
    middle = (start + limit) // 2
    for pattern, gap in (
        (r"(?s).*(?:[;:!?]\s|[；：])", Gap.CLAUSE),  # a full stop that ended nothing is an abbreviation's
        (r"(?s).*(?:,\s|[，、—])", Gap.CLAUSE),
        (r"(?s).*[^\W\d]\s(?=[^\W\dA-Z])", Gap.WORD),  # a number may need its unit, and a name its title
        (r"(?s).*\s", Gap.WORD),
        (r"(?s).*[\W的了]", Gap.WORD),
    ):
        if found := re.compile(pattern).match(text, middle, limit):
            return found.end(), gap
    return limit, Gap.WORD
