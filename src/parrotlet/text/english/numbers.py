"""The ways of saying digits. Numbers arrive as text, because they may be too long for `int`."""

from parrotlet.text.english.rule import words

ONES = words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
TENS = words("twenty thirty forty fifty sixty seventy eighty ninety")
SCALES = words("thousand million billion trillion quadrillion quintillion")
NUMBER_WORDS = frozenset([*ONES, *TENS, *SCALES, *words("hundred dozen half quarter few several many couple")])
_IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}

WHOLE = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,2}(?:,\d\d)+,\d{3}(?!\d)|\d++)"
"""A whole number, bare or grouped in the Western or the Indian way."""
DECIMAL = rf"(?:{WHOLE}(?:\.\d++)?+|\.\d++)"
AMOUNT = rf"(?:(?:\d{{1,3}}[ -])?\d{{1,3}}[/⁄]\d\d?(?![\d/])|{DECIMAL})"
"""Whatever `amount` can say."""


def digits(number: str, zero: str = "zero") -> str:
    """One by one, passing over anything else."""
    return " ".join(zero if digit == "0" else ONES[int(digit)] for digit in number if digit.isdecimal())


def cardinal(number: str | int) -> str:
    text = str(number).replace(",", "").lstrip("0")
    if len(text) > 3 * len(SCALES) + 3:
        return digits(str(number))
    value = int(text or 0)
    if value < 20:
        return ONES[value]
    if value < 100:
        head, rest = TENS[value // 10 - 2], value % 10
    elif value < 1000:
        head, rest = f"{ONES[value // 100]} hundred", value % 100
    else:
        power = (len(text) - 1) // 3
        count, rest = divmod(value, 1000**power)
        head = f"{cardinal(count)} {SCALES[power - 1]}"
    return f"{head} {cardinal(rest)}" if rest else head


def ordinal(number: str | int) -> str:
    head, space, last = cardinal(number).rpartition(" ")
    regular = last[:-1] + "ieth" if last.endswith("y") else last + "th"
    return head + space + _IRREGULAR_ORDINALS.get(last, regular)


def plural(spoken: str) -> str:
    """Of a number in words: "nineteen sixties"."""
    if spoken.endswith("y"):
        return spoken[:-1] + "ies"
    return spoken + ("es" if spoken.endswith("x") else "s")


def pair(number: str) -> str:
    """The last two digits of a year, or the minutes of a time: "oh five", "forty two"."""
    return digits(number, "oh") if number.startswith("0") else cardinal(number)


def in_pairs(number: str) -> str:
    """As years, rooms and models are said: "nineteen oh five", "seven forty seven", "two thousand six"."""
    if len(number) > 4 or (number.startswith("0") and len(number) > 1):
        return digits(number)
    if len(number) < 3 or number[1:3] == "00":
        return cardinal(number)
    return f"{cardinal(number[:-2])} {'hundred' if number.endswith('00') else pair(number[-2:])}"


def fraction(numerator: str, denominator: str) -> str:
    bottom = cardinal(denominator)
    if bottom in ("zero", "one") or (len(denominator) > 2 and denominator.rstrip("0,") != "1"):
        return f"{cardinal(numerator)} over {bottom}"
    part = {"two": "half", "four": "quarter"}.get(bottom) or ordinal(denominator).removeprefix("one ")
    if numerator == "1":
        return f"one {part}"
    return f"{cardinal(numerator)} {'halves' if part == 'half' else part + 's'}"


def amount(number: str) -> str:
    """A whole number, a decimal, a fraction or a mixed number."""
    above, slash, denominator = number.replace("⁄", "/").partition("/")
    if slash:
        whole, _, numerator = above.replace("-", " ").rpartition(" ")
        part = fraction(numerator, denominator)
        if whole and numerator == "1" and " over " not in part:
            part = ("an" if part.startswith("one e") else "a") + part.removeprefix("one")
        return f"{cardinal(whole)} and {part}" if whole else part
    whole, point, decimals = number.partition(".")
    if not point:
        return cardinal(whole)
    return f"{cardinal(whole) if whole else ''} point {digits(decimals)}".lstrip()


def counted(number: str, unit: str) -> str:
    """With a unit whose plural is regular: "one hour", "two minutes"."""
    return f"{amount(number)} {unit}{'s' * (number.lstrip('0') != '1')}"
