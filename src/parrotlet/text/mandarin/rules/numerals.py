"""Digits as Chinese numerals, with spaces between the spoken words."""

LEVEL_ONE = "壹"
"""Stands for the 一 that keeps its first tone, as in 1998 or 1.5, until the tones are settled."""
NUMBER = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,5}(?!\d)|\d{1,16}(?!\d))(?:\.\d{1,64})?"
_DIGITS = f"零{LEVEL_ONE}二三四五六七八九"


def digits(text: str, *, yao: bool = False) -> str:
    """Each digit by itself, ignoring other characters. With `yao`, 1 is 幺, as in 110 and in room numbers."""
    spoken = " ".join(_DIGITS[int(digit)] for digit in text if digit.isdecimal())
    return spoken.replace(LEVEL_ONE, "幺") if yao else spoken


def cardinal(value: int, *, liang: bool = True) -> str:
    """A whole number. Without `liang`, 2 is 二 before 百, 千, 万 and 亿 too, as in ordinals."""
    if value < 10:
        return _DIGITS[value]
    spoken = _places(value, liang).replace("一十", "十", 1 if _leads_with_ten(value) else 0)
    return "两" + spoken[1:] if liang and spoken.startswith("二百") and " " not in spoken else spoken


def _leads_with_ten(value: int) -> bool:
    return len(str(value)) % 4 == 2 and str(value)[0] == "1"


def _places(value: int, liang: bool) -> str:
    for size, name in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if value >= size:
            count, rest = divmod(value, size)
            head = "一" if count == 1 else "两" if count == 2 and liang and size > 100 else _places(count, liang)
            if not rest:
                return head + name
            return head + name + ("" if size == 10 else " 零" if rest < size // 10 else " ") + _places(rest, liang)
    return _DIGITS[value]


def number(text: str, *, counting: bool = False, liang: bool = True) -> str:
    """A `NUMBER`. When `counting`, as before a measure word, 2 is 两 and 一 changes its tone."""
    whole, _, decimals = text.replace(",", "").partition(".")
    if decimals:
        return f"{cardinal(int(whole), liang=liang)}点 {digits(decimals)}"
    if counting and int(whole) in (1, 2):
        return "一两"[int(whole) - 1]
    return cardinal(int(whole), liang=liang)


def value_of(text: str) -> float:
    return float(text.replace(",", ""))
