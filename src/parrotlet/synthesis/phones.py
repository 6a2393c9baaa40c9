"""The times of a word's phones, and the shape of the mouth for each."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, Self

from parrotlet.text.words import Phones

# The 15 visemes of Oculus Lipsync, spelt as in Ready Player Me and TalkingHead. The last, "sil", is for the gaps.
# A diphthong or a Mandarin final takes the shape of its main vowel.
_SYMBOLS = {
    "PP": ("p b m", "b p m"),
    "FF": ("f v", "f"),
    "TH": ("θ ð", ""),
    "DD": ("t d T", "d t"),
    "kk": ("k ɡ ŋ h ʔ", "g k h"),
    "CH": ("ʃ ʒ ʧ ʤ", "zh ch sh j q x"),
    "SS": ("s z", "z c s"),
    "nn": ("n l", "n l"),
    "RR": ("ɹ", "r er iii"),
    "aa": ("ɑ ɑː æ a ʌ ɐ I W", "a ai an ang ao ia iang iao ua uai uan uang"),
    "E": ("ɛ ɛː A ə ᵊ ɜ ɜː", "e ei en eng ie ian uei uen ueng ve van"),
    "I": ("ɪ i iː ᵻ j", "i ii in ing"),
    "O": ("ɔ ɔː ɒ O Q Y", "o ou uo iou ong iong"),
    "U": ("ʊ u uː w", "u v vn"),
}
VISEMES = {
    symbol: viseme
    for viseme, (english, mandarin) in _SYMBOLS.items()
    for symbol in (*english.split(), *(f"zh:{each}" for each in mandarin.split()))
}
_SHORTEST_SECONDS = 0.005


class TimedPhone(NamedTuple):
    """One sound of a spoken word.

    Attributes:
        symbol: The voices' name for it, such as `ɛ` or `zh:ang`.
        viseme: The shape of the mouth, from Oculus Lipsync's set: `PP`, `FF`, `TH`, `DD`, `kk`, `CH`, `SS`, `nn`, `RR`,
            `aa`, `E`, `I`, `O` or `U`. Between words, the mouth is at rest (`sil`).
        start: In seconds, as for the word.
        end: In seconds. It is the start of the word's next phone.
    """

    symbol: str
    viseme: str
    start: float
    end: float


class PhoneTiming(NamedTuple):
    """What a word's timed phones are made from, when they are asked for."""

    phones: Sequence[Phones] = ()
    edges: Sequence[float] = ()
    """When the word starts, each later token of the model's starts, and the word ends, on any clock."""

    def between(self, start: float, end: float) -> list[TimedPhone]:
        """The phones fill that time. If the model's tokens are not phones, as letters are not, they share those."""
        symbols = [phone.symbol for group in self.phones for phone in group]
        if not symbols:
            return []
        count, first, last = len(symbols), self.edges[0], self.edges[-1]
        # Fast speech may give a phone no frame. A little of the time is shared evenly, so that each has some.
        even = min(count * _SHORTEST_SECONDS / (end - start), 1) if end > start and last > first else 1
        times, share = [start], 0.0
        for index in range(1, count):
            token, rest = divmod(index * (len(self.edges) - 1), count)
            edge = self.edges[token] + (self.edges[token + 1] - self.edges[token]) * rest / count
            share = min(max((edge - first) / (last - first or 1), share), 1)
            times.append(start + (end - start) * ((1 - even) * share + even * index / count))
        spans = itertools.pairwise([*times, end])
        return [TimedPhone(each, VISEMES.get(each, "sil"), *span) for each, span in zip(symbols, spans, strict=True)]

    def followed_by(self, rest: Self, times: Sequence[TimedPhone]) -> Self:
        """For a word that was spoken in two parts, whose phones had these times."""
        return type(self)((*self.phones, *rest.phones), (*(phone.start for phone in times), times[-1].end))
