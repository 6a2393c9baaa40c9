from parrotlet.text.english.numbers import DECIMAL, amount
from parrotlet.text.english.rule import DIGITS, LETTER, LETTERS, Found, rule


@rule(DECIMAL, starts=DIGITS)
def number(found: Found) -> str:
    return amount(found[0])


@rule(rf"{LETTER}+(?:['-]{LETTER}+)*", starts=LETTERS)
def word(found: Found) -> str:
    return found[0]
