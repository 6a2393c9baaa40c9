"""What a fast voice's file says besides its graphs."""

from typing import NamedTuple, get_origin


class Settings(NamedTuple):
    symbols: list[str]
    languages: list[str]
    max_tokens: int
    vocoder_reach_frames: int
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
        for name, kind in type(self).__annotations__.items():
            value = getattr(self, name)
            if not isinstance(value, int | float if kind is float else get_origin(kind) if kind == list[str] else kind):
                raise TypeError(f"the setting {name} has the wrong type")
            low, high = (16, 2000) if name == "max_tokens" else (0, 200)
            if isinstance(value, int | float) and not low <= value <= high:
                raise ValueError(f"the setting {name} is not from {low} to {high}")
