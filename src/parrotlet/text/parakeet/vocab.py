"""Parakeet's tables of symbols. Trained weights depend on their order."""

from collections.abc import Iterable
from typing import Protocol

SPECIALS = ("<pad>", "<unk>", "<s>", "</s>")

_MARKS = (" ", "-", "...", ",", ".", "?", "!")
_VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW"
_CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH"
_STRESSED = [vowel + stress for vowel in _VOWELS.split() for stress in "012"]
_INITIALS = "b p m f d t n l g k h j q x zh ch sh r z c s"
_FINALS = """a ai an ang ao e ea ei en eng er i ia iai ian iang iao ie ien ieng ii iii io iou o ou
    u ua uai uan uang uei uen ueng uo v van ve ven veng"""

CHARACTERS = (*SPECIALS, *"abcdefghijklmnopqrstuvwxyz", *_MARKS)
PHONEMES = (*SPECIALS, *sorted([*_STRESSED, "UW", *_CONSONANTS.split()]), *_MARKS)
AISHELL3_PHONES = (*SPECIALS, *sorted(["$", "%", "&r", *_INITIALS.split(), *_FINALS.split()]))
AISHELL3_TONES = (*SPECIALS, *"012345")


class Vocab:
    """Symbols and their ids. The four special symbols come first."""

    padding_symbol, unk_symbol, start_symbol, end_symbol = SPECIALS
    padding_index, unk_index, start_index, end_index = range(len(SPECIALS))
    num_specials = len(SPECIALS)

    def __init__(self, symbols: Iterable[str]) -> None:
        self.itos = dict(enumerate(dict.fromkeys([*SPECIALS, *symbols])))
        self.stoi = {symbol: index for index, symbol in self.itos.items()}

    def __len__(self) -> int:
        return len(self.itos)

    def lookup(self, symbol: str) -> int:
        return self.stoi[symbol]

    def reverse(self, index: int) -> str:
        return self.itos[int(index)]


class Frontend(Protocol):
    """All that a model asks of a front end."""

    @property
    def vocab(self) -> Vocab: ...

    @property
    def vocab_size(self) -> int: ...
