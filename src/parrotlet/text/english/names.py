"""The spoken names of signs, Greek letters, units, months and days, by every way of writing them."""

from parrotlet.text.english.numbers import in_pairs, ordinal, pair
from parrotlet.text.english.rule import table, word_set, words

GREEK = table(
    """α|Α alpha, β|Β beta, γ|Γ gamma, δ|Δ delta, ε|Ε epsilon, ζ|Ζ zeta, η|Η eta, θ|Θ theta, ι|Ι iota, κ|Κ kappa
    λ|Λ lambda, μ|Μ mu, ν|Ν nu, ξ|Ξ xi, ο|Ο omicron, π|Π pi, ρ|Ρ rho, σ|ς|Σ sigma, τ|Τ tau, υ|Υ upsilon, φ|Φ phi
    χ|Χ chi, ψ|Ψ psi, ω|Ω omega"""
)
SIGNS = table(
    """& and, + plus, = equals, @ at, % percent, ‰ per mille, ° degrees, × times, ÷ divided by, − minus
    ± plus or minus, ∓ minus or plus, ≠ is not equal to, ≈|≅|≃ is approximately, ≡ is equivalent to
    ≤|⩽ is less than or equal to, ≥|⩾ is greater than or equal to, ≪ is much less than, ≫ is much greater than
    ∝ is proportional to, √ the square root of, ∛ the cube root of, ∞ infinity, ∑ the sum of, ∏ the product of
    ∫ the integral of, ∂ partial, ∇ del, ∈ in, ∉ not in, ⊂|⊆ is a subset of, ∪ union, ∩ intersection, ∅ the empty set
    ∀ for all, ∃ there exists, ¬ not, ∧ and, ∨ or, ∴ therefore, ∠ angle, ⊥ is perpendicular to, →|⟶|➔ to, ⇒ implies
    ⇔ if and only if, ← left arrow, ↑ up, ↓ down, § section, ¶ paragraph, © copyright, ♯ sharp, ♭ flat, ♮ natural
    ⌘ command, ⌥ option, ⇧ shift, $ dollar, ¢ cent, £ pound, € euro, ¥ yen, ₹ rupee, ₩ won, ₽ ruble, ₿ bitcoin
    ₺ lira, ₪ shekel, ₫ dong, ₱ peso, ฿ baht, ₦ naira, ₴ hryvnia"""
)
COMPASS = table("N north, S south, E east, W west, NE northeast, NW northwest, SE southeast, SW southwest")


# Case matters here: mW is not MW.
_BY_CASE = table(
    """m meter, Mm megameter, nm nanometer, μm|um micrometer, pm picometer, Å angstrom, in inch, mi mile
    AU astronomical unit, ly light year, ha hectare, ac acre, g gram, μg microgram, ng nanogram, t ton, st stone
    ct carat, l|L liter, μl|μL microliter, dl|dL deciliter, cl|cL centiliter, pt point, px pixel, s second
    ms millisecond, μs microsecond, ns nanosecond, h hour, d day, mo|mos month, K kelvin, A amp, mA milliamp
    μA microamp, Ah amp hour, V|v volt, mV millivolt, kV kilovolt, W|w watt, mW milliwatt, MW megawatt, GW gigawatt
    TW terawatt, Wh watt hour, Ω ohm, kΩ kilohm, MΩ megohm, μF|uF microfarad, nF nanofarad, pF picofarad, J joule
    kJ kilojoule, MJ megajoule, eV electron volt, keV kilo electron volt, MeV mega electron volt
    GeV giga electron volt, N newton, kN kilonewton, Nm newton meter, Pa pascal, kPa kilopascal, hPa hectopascal
    MPa megapascal, GPa gigapascal, mbar millibar, atm atmosphere, mmHg millimeter of mercury, mol mole
    mmol millimole, μmol micromole, lm lumen, cal|Cal calorie, Kb|kbit kilobit, Mb|Mbit megabit, Gb|Gbit gigabit
    MBps megabyte per second, GBps gigabyte per second, MP megapixel, bps bit per second, bp basis point
    kn|kt|kts knot, IU international unit, mSv millisievert, rad radian, pts point, pc|pcs piece, doz dozen
    Tbs|tbs tablespoon, mM millimolar, μM|uM micromolar, nM nanomolar, pp percentage point, bbl barrel"""
)
_ANY_CASE = table(
    """km|kms kilometer, cm centimeter, mm millimeter, ft foot, yd|yds yard, nmi nautical mile, kg|kgs kilogram
    gm|gms|gr gram, cc cubic centimeter, mg milligram, mcg microgram, lb|lbs pound, oz ounce, ml milliliter
    gal gallon, qt|qts quart, floz fluid ounce, tsp|tsps teaspoon, tbsp|tbsps|tbl tablespoon, sec|secs second
    msec millisecond, min|mins minute, hr|hrs hour, wk|wks week, yr|yrs year, mph mile per hour
    kph|kmh|kmph kilometer per hour, mpg mile per gallon, rpm revolution per minute, bpm beat per minute
    wpm word per minute, fps frame per second, dpi dot per inch, ppi pixel per inch, psi pound per square inch
    ppm part per million, ppb part per billion, hz hertz, khz kilohertz, mhz megahertz, ghz gigahertz, thz terahertz
    kw kilowatt, kwh kilowatt hour, mwh megawatt hour, gwh gigawatt hour, twh terawatt hour, mah milliamp hour
    hp horsepower, kcal kilocalorie, db decibel, kb kilobyte, mb megabyte, gb gigabyte, tb terabyte, pb petabyte
    kib kibibyte, mib mebibyte, gib gibibyte, tib tebibyte, kbps kilobit per second, mbps megabit per second
    gbps gigabit per second, deg degree, sqft square foot, sqm square meter, pct percent, pkg package
    cwt hundredweight, gals gallon, ozs ounce"""
)
SHORT_UNITS = frozenset(_ANY_CASE) | word_set("mi sq cu fl pt pts")
"""Those that are written like a word in lower case."""
UNITS = frozenset([*_BY_CASE.values(), *_ANY_CASE.values()])
_SIGNS = table("% percent, ‰ per mille, ° degree, °C|°c degree celsius, °F|°f degree fahrenheit, °K degree kelvin")
_POWERS = table("sq|2 square, cu|3 cubic")
_LENGTHS = word_set("meter kilometer centimeter millimeter micrometer nanometer inch foot yard mile")
_PLURALS = {
    "foot": "feet",
    "inch": "inches",
    **{
        same: same
        for same in word_set("percent hundredweight horsepower stone dozen kelvin millimolar micromolar nanomolar")
    },
}


def unit_named(written: str) -> str | None:
    """The singular of "kg", "sq. ft", "m^2" or "°C"."""
    name = written.replace(" ", "").replace(".", "").replace("^", "")
    if unit := _SIGNS.get(name) or _BY_CASE.get(name) or _ANY_CASE.get(name.lower()):
        return unit
    for power, base in ((name[:2].lower(), name[2:]), (name[-1:], name[:-1])):
        unit = _BY_CASE.get(base) or _ANY_CASE.get(base.lower())
        if power in _POWERS and unit in _LENGTHS:
            return f"{_POWERS[power]} {unit}"
    return "second squared" if name in ("s2", "sec2") else None


def several(unit: str) -> str:
    """The plural, which falls on the head noun: "miles per hour", "degrees celsius", "kilowatt hours"."""
    names = unit.split()
    tails = [index for index, name in enumerate(names) if name in ("per", "of", "celsius", "fahrenheit", "squared")]
    head = tails[0] - 1 if tails else 0 if names[0] == "degree" else len(names) - 1
    if head >= 0 and not names[head].endswith("hertz"):
        names[head] = _PLURALS.get(names[head], names[head] + "s")
    return " ".join(names)


MONTHS = words("january february march april may june july august september october november december")
WEEKDAYS = words("monday tuesday wednesday thursday friday saturday sunday")
SHORT_MONTHS = {month[:3]: month for month in MONTHS if month != "may"} | {"sept": "september"}
SHORT_WEEKDAYS = {day[:3]: day for day in WEEKDAYS} | table("tues tuesday, weds wednesday, thur|thurs thursday")


def month_named(word: str) -> str | None:
    name = word.lower().removesuffix(".")
    return name if name in MONTHS else SHORT_MONTHS.get(name)


def is_calendar_name(word: str) -> bool:
    name = word.lower().rstrip(".,")
    return word[:1].isupper() and (name in WEEKDAYS or name in SHORT_WEEKDAYS or month_named(name) is not None)


def say_date(month: str, day: str = "", year: str = "", *, day_first: bool = False) -> str | None:
    """None if there is no such month or day. The month is a number or a name."""
    is_number = month.isdecimal() and len(month) <= 2 and 1 <= int(month) <= 12
    name = MONTHS[int(month) - 1] if is_number else month_named(month)
    if not name or not 1 <= int(day or 1) <= 31:
        return None
    name = name.title()  # or August could be taken for the adjective
    date = name if not day else f"the {ordinal(day)} of {name}" if day_first else f"{name} {ordinal(day)}"
    year = "2000" if year == "00" else year
    return f"{date} {pair(year) if len(year) == 2 else in_pairs(year)}" if year else date
