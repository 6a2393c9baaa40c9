"""Sums of money, with the currency before or after, a scale, and perhaps a range."""

from typing import NamedTuple

from parrotlet.text.english.grammar import modifies_noun
from parrotlet.text.english.numbers import DECIMAL, SCALES, amount, cardinal
from parrotlet.text.english.rule import CAPITALS, DIGITS, Found, Reading, rule, table, word_set
from parrotlet.text.english.signs import SIGNS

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
_PRICED = word_set("bill bills note notes coin coins tickets vouchers fines")


def _sum(name: str) -> str:
    return rf"(?P<{name}>\d++,\d\d(?![\d,])|{DECIMAL})(?:[ -]?(?P<{name}_scale>(?i:[a-z]{{1,6}}llion|thousand|lakh|crore|[kmbt]|[mbt]r?l?n|[mb]il|mm))\b)?"


class _Sum(NamedTuple):
    number: str
    scale: str

    @classmethod
    def of(cls, found: Found, name: str) -> "_Sum":
        number, scale = found[name], found[f"{name}_scale"].lower()
        has_decimal_comma = number[-3:-2] == ","
        return cls(number.replace(",", "." if has_decimal_comma else ""), _SCALES.get(scale, scale))

    @property
    def has_hundredths(self) -> bool:
        return not self.scale and bool(self.number.partition(".")[2].strip("0"))

    def bare(self) -> str:
        whole, _, decimals = self.number.partition(".")
        return f"{amount(self.number if decimals.strip('0') else whole or '0')} {self.scale}".rstrip()

    def of_currency(self, currency: str, *, singular: bool) -> str:
        whole, _, decimals = self.number.partition(".")
        hundredth = _HUNDREDTHS.get(currency.rpartition(" ")[2])
        if not (self.has_hundredths and hundredth and len(decimals.rstrip("0")) <= 2):
            return _counted(self.bare(), currency, singular=singular)
        small = _counted(cardinal(decimals.ljust(2, "0")[:2]), hundredth, singular=singular)
        return f"{_counted(cardinal(whole), currency, singular=singular)} {small}" if whole.strip("0") else small


def _counted(number: str, currency: str, *, singular: bool) -> str:
    if singular or number == "one":
        return f"{number} {currency}"
    country, space, name = currency.rpartition(" ")
    return f"{number} {country}{space}{_PLURALS.get(name, name + 's')}"


def _say(found: Found, currency: str, *sums: _Sum) -> str:
    if found.following.lower().removesuffix("s") == currency:
        return " to ".join(each.bare() for each in sums)  # "$5 million dollars"
    singular = modifies_noun(found) or found.following in _PRICED
    *lower, upper = sums
    first = [
        each.of_currency(currency, singular=singular) if each.has_hundredths and not upper.scale else each.bare()
        for each in lower
    ]
    return " to ".join([*first, upper.of_currency(currency, singular=singular)])


def _sums(found: Found) -> list[_Sum]:
    return [_Sum.of(found, name) for name in ("low", "high") if found[name]]


_CODES = "|".join(code for code in _CURRENCIES if len(code) == 3 and code.isalpha())
_SUMS = rf"{_sum('low')}(?:(?: ?– ?|-| - (?=[{_SIGNS}]))[{_SIGNS}]?{_sum('high')}(?!%))?"


@rule(rf"(?P<sign>[{_SIGNS}]) ?(?P<minus>[-−])?{_SUMS}(?: ?(?P<code>{_CODES})\b)?", starts=_SIGNS)
def sign_first(found: Found) -> Reading:
    return "minus " * bool(found["minus"]) + _say(found, _CURRENCIES[found["code"] or found["sign"]], *_sums(found))


@rule(rf"(?P<code>[A-Z]{{1,2}}[$¥]|{_CODES}|Rs\.?) ?\$?{_SUMS}", starts=CAPITALS, cue=r"[A-Z][A-Zs.$¥]{1,2} ?\$?\d")
def code_first(found: Found) -> Reading:
    return _say(found, _CURRENCIES[found["code"]], *_sums(found)) if found["code"] in _CURRENCIES else None


@rule(
    rf"{_SUMS}(?: ?(?P<currency>[{_SIGNS}](?! ?[\d.]?\d)|(?:{_CODES})\b)|(?<!\d{{3}})p\b(?!\.m))",
    starts=DIGITS,
    cue=rf"[\d,.–-]++ ?(?:[a-z]++ )?(?:[{_SIGNS}]|[kKmM]?[A-Z]{{3}}|p\b|[kKmM][{_SIGNS}])",
)
def currency_last(found: Found) -> Reading:
    return _say(found, _CURRENCIES[found["currency"] or "p"], *_sums(found))
