"""How a whole text is to be spoken."""

import numbers
from collections.abc import Sequence
from typing import NamedTuple

from parrotlet.errors import InputError
from parrotlet.text.words import STYLE_LIMITS, Style


class Delivery(NamedTuple):
    speed: float = 1.0
    pitch: float = 0.0
    """Semitones."""
    volume: float = 1.0
    seed: int | None = None
    speaker: str | int | None = None
    """A name, or a number that counts from 0."""

    def check(self, speakers: Sequence[str]) -> None:
        for name, (low, high) in STYLE_LIMITS.items():
            value = getattr(self, name)
            if not isinstance(value, numbers.Real) or not low <= float(value) <= high:
                raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
        if not isinstance(self.seed, numbers.Integral | None):
            raise InputError(f"seed must be a whole number, not {self.seed!r}")
        self.speaker_among(speakers)

    def speaker_among(self, speakers: Sequence[str]) -> str | None:
        """The speaker's name. Some corpora name their speakers with digits, so a name wins over a number."""
        if self.speaker is None or (isinstance(self.speaker, str) and self.speaker in speakers):
            return self.speaker
        number = str(self.speaker)
        if number.isdecimal() and len(number) < 10 and int(number) < len(speakers):
            return speakers[int(number)]
        some = ", ".join(speakers[:8]) + f" and {len(speakers) - 8} more" * (len(speakers) > 8)
        some += f", numbered from 0 to {len(speakers) - 1}" * (len(speakers) > 1)
        raise InputError(f"unknown speaker {self.speaker!r}: this voice has {some or 'only one'}")

    def style_of(self, style: Style) -> Style:
        """A word's own style on top of this one, held within the limits."""
        return Style(self.speed, self.pitch, self.volume).changed_by(style).within_limits()
