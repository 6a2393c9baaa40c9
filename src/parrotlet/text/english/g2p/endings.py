"""How an ending sounds after a stem."""

from parrotlet.text.english.g2p.transcription import SIBILANTS, VOWELS


def joined(stem: str, ending: str) -> str:
    """The two together. A final t after a vowel becomes a flap if an unstressed vowel follows."""
    if ending[0] in VOWELS and len(stem) > 1 and stem[-1] == "t" and stem[-2] in VOWELS + "ɹ":
        return stem[:-1] + "T" + ending
    return stem + ending


def with_s(stem: str) -> str:
    return stem + ("ᵻz" if stem[-1] in SIBILANTS else "s" if stem[-1] in "ptkfθ" else "z")


def with_ed(stem: str) -> str:
    return joined(stem, "ᵻd" if stem[-1] in "td" else "t" if stem[-1] in "pkfθsʃʧ" else "d")


def with_clitic(stem: str, clitic: str) -> str | None:
    """The stem with what is written after its apostrophe, if that is a possessive or a shortened word."""
    after_vowel = stem[-1] in VOWELS
    match clitic:
        case "":
            return stem
        case "s":
            return with_s(stem)
        case "d" | "ed":
            return with_ed(stem) if clitic == "ed" else joined(stem, "əd" if stem[-1] in "td" else "d")
        case "ll" | "l":
            return joined(stem, "l" if after_vowel else "ᵊl")
        case "ve":
            return joined(stem, "v" if after_vowel else "əv")
        case "re":
            return joined(stem, "əɹ")
        case "m" | "em":
            return joined(stem, "m" if after_vowel and clitic == "m" else "əm")
        case "n":
            return joined(stem, "n" if after_vowel else "ən")
        case "rt" | "lt" | "st":
            return stem + clitic.replace("r", "ɹ") if after_vowel else joined(stem, "ə" + clitic.replace("r", "ɹ"))
        case "ing":
            return joined(stem, "ɪŋ")
    return None
