"""The settings of a distillation. A preset gives those that have no default, and a user's file overrides any."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from parrotlet.errors import InputError
from parrotlet.models.storage import Depth, Positive
from parrotlet.training.settings import read_toml

PRESETS = Path(__file__).with_name("presets.toml")

Steps = Annotated[int, msgspec.Meta(ge=1)]
SpeakerName = Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9][a-z0-9_-]*\Z")]
"""It becomes a file's name, on systems that ignore case too."""
TeacherName = Annotated[str, msgspec.Meta(pattern=r"^[abz][fm]_\w+\Z")]
"""Kokoro's begin with a letter for the language and one for the gender."""

_LANGUAGES = {"a": "en", "b": "en-GB", "z": "zh"}


class Plan(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    language: Literal["en", "zh"]
    sentences: Steps
    """At most. All of them teach durations and pitch."""
    heard_sentences: Annotated[int, msgspec.Meta(ge=2)]
    """Those among them that the teacher reads aloud, which teach the mel and the vocoder too."""
    fast_sentences: Annotated[int, msgspec.Meta(ge=0)]
    """Those that it also reads aloud fast, which teach all but durations."""
    regression_steps: Steps
    critic_steps: Steps
    """The vocoder takes both in turn, and the acoustic model as many as they are together."""
    teacher: str = ""
    """A voice of Kokoro's, or for `any_speaker` a pattern that matches several."""
    speakers: dict[SpeakerName, TeacherName] = {}
    """In place of `teacher`, for a model of many speakers: the name of each, and its teacher."""
    expressive_sentences: Annotated[int, msgspec.Meta(ge=0)] = 0
    """Those that it also reads aloud with rises and accents, which teach all but pitch."""
    rehearsed_sentences: Annotated[int, msgspec.Meta(ge=0)] = 0
    """More, which the voice to start from reads, as the first speaker, so that it forgets no text that it knew."""
    model: dict[str, int] = {}
    """Sizes of `FastVoice`. The voice to start from is pruned to them."""
    lead_in: str = "Now listen."
    """What the teacher reads before each sentence, ending in a mark. It is cut off."""
    any_speaker: bool = False
    """Only the vocoder learns, from mixtures of the voices that are made to sound like home recordings."""
    batch_seconds: Annotated[float, msgspec.Meta(ge=1, le=10_000)] = 205
    """Of the speech that the mel decoder learns from in a step. The vocoder's batches follow it."""
    pieces: Depth = 1
    learning_rate: Positive = 2e-3

    @property
    def teachers(self) -> list[str]:
        return list(self.speakers.values()) or [self.teacher]

    def language_of(self, teacher: str) -> str:
        """What it reads. A lone teacher reads the plan's language, with its own accent if it has one."""
        own = _LANGUAGES.get(teacher[:1], self.language)
        return own if self.speakers or (own.startswith(self.language) and not self.any_speaker) else self.language


def presets() -> dict[str, dict[str, Any]]:
    return read_toml(PRESETS)


def read_plan(preset: str, config: Path | None, teacher: str | None) -> Plan:
    changes = read_toml(config) if config else {}
    try:
        plan = msgspec.convert(presets()[preset] | changes | ({"teacher": teacher} if teacher else {}), Plan)
    except msgspec.ValidationError as error:
        known = ", ".join(Plan.__struct_fields__)
        raise InputError(f"{config}: {str(error).replace('$.', '')} (the settings are {known})") from error
    if plan.speakers and (plan.teacher or plan.any_speaker):
        raise InputError("[speakers] names each speaker's teacher: leave out --teacher, teacher and any_speaker")
    return plan
