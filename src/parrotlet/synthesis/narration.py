"""Who reads a document, and how."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from parrotlet.files import digest_of
from parrotlet.synthesis.delivery import Delivery
from parrotlet.synthesis.voice import Voice
from parrotlet.text.lexicon import Lexicon
from parrotlet.text.reader import read_script
from parrotlet.text.script import Cue
from parrotlet.text.words import Sentence

Reader = Callable[[Iterable[Cue]], Iterator[Sentence]]


class Narration(NamedTuple):
    voice: Voice
    delivery: Delivery
    rate: int
    language: str | None = None
    lexicon: Lexicon | None = None
    dialogue_voice: str | None = None
    """As `VoiceRouter.add` names it."""

    def read(self, script: Iterable[Cue]) -> Iterator[Sentence]:
        from parrotlet.text.dialogue import with_dialogue

        return read_script(with_dialogue(script, self.dialogue_voice), self.language, self.voice.language, self.lexicon)

    def settings(self) -> str:
        """What the sound depends on, beside the sentences. Folders store a digest of it."""
        rate = [] if self.rate == self.voice.rate else [self.rate]
        return repr((digest_of(self.voice.file.path), tuple(self.delivery), *rate))
