"""Units of measure, by their abbreviations."""

from parrotlet.text.english.rule import table, word_set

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
