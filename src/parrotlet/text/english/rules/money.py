"""Sums of money, with the currency before or after, a scale, and perhaps a range."""

import re

from parrotlet.text.english.grammar import modifies_noun
from parrotlet.text.english.names import SIGNS
from parrotlet.text.english.numbers import AMOUNT, DECIMAL, SCALES, amount, cardinal
from parrotlet.text.english.rule import Found, Reading, rule, table, word_set
from parrotlet.text.normalisation import CAPITALS, DIGITS

_SIGNS = "$£€¥₹₩₽₿₺₪₫₱฿₦₴¢"
_CURRENCIES = {sign: SIGNS[sign] for sign in _SIGNS} | table(
    """US$|USD us. dollar, C$|CA$|CAD canadian dollar, A$|AU$|AUD australian dollar, NZ$|NZD new zealand dollar
    HK$|HKD hong kong dollar, S$|SGD singapore dollar, NT$|TWD taiwan dollar, MX$|MXN mexican peso, R$|BRL real
    EUR euro, GBP pound, JPY|JP¥ yen, CNY|RMB|CN¥ yuan, INR|Rs|Rs. rupee, KRW won, RUB ruble, CHF swiss franc
    SEK swedish krona, NOK norwegian krone, DKK danish krone, PLN zloty, ZAR rand, AED dirham, BTC bitcoin, p penny"""
)
_PLURALS = table("penny pence, real reais, krona kronor, krone kroner, paisa paise") | {
    same: same for same in word_set("yen yuan won baht dong naira rand bitcoin")
}
_HUNDREDTHS = table("dollar|euro cent, pound penny, rupee paisa, peso|real centavo, franc centime, ruble kopeck")
_SCALES = {scale: scale for scale in (*SCALES, "lakh", "crore")} | table(
    "k thousand, m|mm|mn|mil|mln million, b|bn|bln|bil billion, t|tn|trn trillion"
)
# Nouns that a sum describes even with no article: "$20 bills".
_PRICED = word_set("bill bills note notes coin coins tickets vouchers fines prize gift")
_PAYING = word_set(
    """cost costs costing paid pay pays price prices priced wage wages rent fare fee worth sold sell sells bought owe
    owed owes earned earn earns charge charged fined lent borrowed apiece sum tax postage admission shillings"""
)
_TIMING = word_set(
    "took takes wait waited waits timeout delay lasted lasts expires call build request query test retry"
)
_BEFORE_A_TIME = word_set("after within every in his her their the early mid late")

_CODES = "|".join(code for code in _CURRENCIES if len(code) == 3 and code.isalpha())
_SCALE = r"(?i:[a-z]{1,6}llion|thousand|lakh|crore|[mbt][rl]?n|[mb]il|mm|[kmbt])\b(?![.-]\w)|[mb]illion(?=-)"
_SUM = rf"{DECIMAL}(?:[ -]?(?:{_SCALE}))?"
_SUMS = rf"(?P<low>{_SUM})(?:(?: ?– ?|-| - (?=[{_SIGNS}]))[{_SIGNS}]?(?P<high>{_SUM})(?!%))?"


class _Sum:
    def __init__(self, written: str) -> None:
        number = written.lower().rstrip("abcdefghijklmnopqrstuvwxyz -")
        scale = written[len(number) :].lstrip(" -").lower()
        self.whole, _, decimals = number.replace(",", "").partition(".")
        self.decimals = decimals.rstrip("0")
        self.scale = _SCALES.get(scale, scale)

    def bare(self) -> str:
        number = f"{self.whole}.{self.decimals}" if self.decimals else self.whole or "0"
        return f"{amount(number)} {self.scale}".rstrip()

    def of(self, currency: str, *, singular: bool) -> str:
        hundredth = _HUNDREDTHS.get(currency.rpartition(" ")[2])
        if self.scale or not hundredth or len(self.decimals) not in (1, 2):
            return _with_name(self.bare(), currency, singular)
        small = _with_name(cardinal(self.decimals.ljust(2, "0")), hundredth, singular)
        return f"{_with_name(cardinal(self.whole), currency, singular)} {small}" if self.whole.strip("0") else small


def _with_name(number: str, currency: str, singular: bool) -> str:
    country, space, name = currency.rpartition(" ")
    return f"{number} {country}{space}{name if singular or number == 'one' else _PLURALS.get(name, name + 's')}"


def _say(found: Found, written_currency: str) -> str:
    currency = _CURRENCIES[written_currency]
    low, high = _Sum(found["low"]), _Sum(found["high"] or found["low"])
    singular = modifies_noun(found) or found.following in _PRICED
    is_named_later = found.following.lower().removesuffix("s") == currency or _shares_later_scale(found, high)
    spoken = high.bare() if is_named_later else high.of(currency, singular=singular)
    if not found["high"]:
        return spoken
    return f"{low.of(currency, singular=singular) if low.decimals and not high.scale else low.bare()} to {spoken}"


def _shares_later_scale(found: Found, first: _Sum) -> bool:
    """As in "$400 to $500 million"."""
    later = found.following in ("to", "and", "or") and re.match(r" \w+ \W(\d+)(?:\.\d+)? [a-z]+llion", found.right)
    return bool(later and not first.scale and len(first.whole) < 4 and int(first.whole or 0) <= int(later[1]))


@rule(rf"(?P<sign>[{_SIGNS}]) ?(?P<minus>[-−])?{_SUMS}(?: ?(?P<code>{_CODES})\b)?", starts=_SIGNS)
def sign_first(found: Found) -> Reading:
    return "minus " * bool(found["minus"]) + _say(found, found["code"] or found["sign"])


@rule(rf"(?P<sign>[{_SIGNS}])\({_SUMS}\)", starts=_SIGNS, needs="(")
def in_brackets(found: Found) -> Reading:
    """A loss, in accounts."""
    return "minus " + _say(found, found["sign"])


@rule(rf"\$(?P<country>US|A|AU|NZ|C|HK) ?{_SUMS}", starts="$", cue=r"\$[A-Z]")
def country_after_sign(found: Found) -> Reading:
    return _say(found, found["country"] + "$")


@rule(rf"(?P<code>[A-Z]{{1,2}}[$¥]|{_CODES}|Rs\.?) ?\$?{_SUMS}", starts=CAPITALS, cue=r".[A-Zs.$¥]{1,2} ?\$?\d")
def code_first(found: Found) -> Reading:
    return _say(found, found["code"]) if found["code"] in _CURRENCIES else None


@rule(
    rf"{_SUMS}(?: ?(?P<currency>[{_SIGNS}](?! ?\.?\d)|(?:{_CODES})\b)|(?<!\d{{3}})p\b(?!\.m))",
    starts=DIGITS,
    cue=rf"[\d,.–-]++(?: ?[a-zM]+)? ?(?:[{_SIGNS}](?!\d)|[A-Z]{{3}}\b)|\d\d?p",
)
def currency_last(found: Found) -> Reading:
    return _say(found, found["currency"] or "p")


@rule(rf"({AMOUNT})(?:(?<=⁄\d) )?([sdl])\b(\.(?=,| ?[a-z\d(]))?", starts=DIGITS, cue=r"[\d ,/⁄]+[sdl]\b")
def old_british(found: Found) -> Reading:
    """£27 10s. 6d. and 5l., in older books. Seconds, days and liters have no stop in the middle of a sentence."""
    number, letter = found[1].replace("⁄", "/"), found[2]
    near = found.left[-12:] + found[0] + found.right[:12]
    is_in_a_sum = re.search(r"\ds\.?,? ?\d[\d /⁄]*d\b|(?:£[\d,]+|\dl)[.,]* \d\d?[sd]\b", near)
    is_paid = found.comes_after(_PAYING, within=6) or found.comes_before(_PAYING, within=3)
    is_paid = is_paid or (letter == "l" and found.right_is(" (?:a year|per annum)"))
    is_price = is_paid and (found[3] or found.right.startswith(".") or letter == "d")
    is_time = found.comes_after(_TIMING, within=4) or found.comes_after(_BEFORE_A_TIME) or found.following == "ago"
    is_decade = letter == "s" and ((len(number) == 4 and number.isdecimal()) or found.left.endswith(("-", "'")))
    if not is_in_a_sum and (is_time or is_decade or not (is_price or (found[3] and letter != "l"))):
        return None
    if letter == "d" and number in ("1/2", "1/4"):
        return "a " * (not found.comes_after({"a"})) + ("halfpenny" if number == "1/2" else "farthing")
    name = {"l": "pound", "s": "shilling", "d": "penny"}[letter]
    return _with_name(amount(number), name, letter != "d" and not is_in_a_sum and modifies_noun(found))
