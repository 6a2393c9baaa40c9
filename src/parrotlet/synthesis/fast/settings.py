"""What a fast voice's file says besides its graphs."""

from typing import NamedTuple

from parrotlet.audio.framing import FFT_SIZES
from parrotlet.voices.file import check_types

_RANGES = {"max_tokens": (16, 2000), "fft_samples": FFT_SIZES, "silence_db": (-200, -40)}


class Settings(NamedTuple):
    symbols: list[str]
    languages: list[str]
    max_tokens: int
    vocoder_reach_frames: int
    fft_samples: int
    """900 is faster than the 1,200 of training, and suits some voices."""
    silence_db: float
    """Frames under this level, of full scale, are not vocoded."""
    onset_frames: float = 0.0
    """How long before its token a sound is heard."""

    # The remedies for faults that a voice may have.
    lead_in: str = ""
    """Tokens that are read before a sentence and never heard. They end in a mark and a space."""
    lead_in_max_tokens: int | None = None
    """Longer sentences go without it."""
    lead_in_pause_steps: int = 0
    """With a pause, the lead-in is spoken and cut off there. With none, only the encoder sees it."""
    lone_word_stretch: float = 1.0
    """For a word said alone, which has no context to be understood by."""
    first_consonant_max_steps: int | None = None
    """A longer one comes out with a stray vowel before it."""
    last_voiceless_max_steps: int | None = None
    """A longer one comes out with a stray vowel after it."""
    pause_steps: int = 0
    """Added to each mark inside a sentence, for a voice that falls silent there."""
    pause_silence_steps: int = 0
    """Cut in at each such mark instead, for a voice that would go on sounding."""
    repeat_silence_steps: int = 0
    """Cut in between two equal vowels that are whole syllables, as in 二二 or "oh oh", which would merge."""

    def check(self) -> None:
        """Raises ValueError or TypeError for what a sound voice cannot have."""
        check_types(self)
        for name, value in self._asdict().items():
            low, high = _RANGES.get(name, (0, 200))
            if isinstance(value, int | float) and not low <= value <= high:
                raise ValueError(f"its {name} is not from {low} to {high}")
        if self.fft_samples not in FFT_SIZES:
            raise ValueError("its fft_samples is not a whole number of hops")
