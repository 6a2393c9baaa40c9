"""Any number that no other rule wants: whole, decimal or fraction."""

from parrotlet.text.english.numbers import AMOUNT, WHOLE, amount
from parrotlet.text.english.rule import DIGITS, Found, Reading, Said, rule


@rule(rf"({WHOLE}\.)(?=\d{{13}})", starts=DIGITS, needs=".")
def long_decimal(found: Found) -> Reading:
    """Stops after the point, and leaves the decimals to be read in groups."""
    return f"{amount(found[1][:-1])} point"


@rule(rf"(?:(?<![\w.])|(?=\d))(?:\d{{1,5}}[/⁄]\d{{3,7}}(?![\d/])|{AMOUNT})", starts=DIGITS + ".")
def quantity(found: Found) -> Reading:
    if found[0].count("/") and found.left.endswith("/"):
        return [
            Said(found.match.start(), found.match.start() + found[0].index("/"), amount(found[0].partition("/")[0]))
        ]
    spoken = amount(found[0])
    if spoken.startswith("one ") and "/" in found[0].replace("⁄", "/") and found.comes_after({"a"}):
        return spoken.removeprefix("one ")
    return "half" if spoken == "one half" and found.following in ("a", "an", "the") else spoken
