"""Guesses how an out-of-vocabulary word sounds. `recipes/english_g2p/oov_model.py` trains this small network."""

import functools
import re
from pathlib import Path

import numpy as np

from parrotlet.text.english.g2p.table import DATA
from parrotlet.text.network import Lstm, read_weights

WEIGHTS = DATA / "oov_model.npz"
LETTERS = "abcdefghijklmnopqrstuvwxyz"
_VOWEL_RUN = re.compile("(?P<may_be_silent>(?:e|(?<=[gq])ue)(?![aeiouy])|(?<=ic)a(?=lly))|[aeiouy]+")


def letter_ids(word: str) -> list[int]:
    """From last to first. Names have an alphabet of their own, as they are more often foreign."""
    offset = len(LETTERS) * word[0].isupper()
    return [offset + LETTERS.index(letter) for letter in reversed(word.lower())]


def syllable_letters(word: str) -> list[tuple[int, int]]:
    """The runs of vowel letters that must be heard: all but a later lone e, and those of "tongue" and "basically"."""
    runs = _VOWEL_RUN.finditer(word.lower())
    return [run.span() for n, run in enumerate(runs) if not (n and run["may_be_silent"])]


class OovModel:
    def __init__(self, path: Path) -> None:
        weights = read_weights(path)
        self._letters = weights["letters.weight"]
        self._encoder = [Lstm.of(weights, f"encoder.{{}}_l{n}", f"encoder.{{}}_l{n}_reverse") for n in range(2)]
        self._decoder = Lstm.of(weights, "decoder.{}_l0")
        labels = weights["labels.weight"]
        self._from_letter, from_label = np.split(self._decoder.input[0], [-labels.shape[1]])
        self._from_label = np.vecmat(labels, from_label) + self._decoder.bias[0]
        self._output, self._output_bias = weights["output.weight"], weights["output.bias"]
        self._names: list[str] = weights["names"].tolist()
        self._is_primary = ["1" in name for name in self._names]
        self._has_vowel = [any(map(str.isdigit, name)) for name in self._names]
        self._bias_after_primary = np.where(self._is_primary, -np.inf, self._output_bias)

    def guess(self, word: str) -> list[str]:
        """The ARPAbet symbols of a word of ASCII letters, with one main stress at most, and a vowel for each syllable.

        Each letter has a label, which may be silence. Left free, the model can choose that for a whole syllable.
        """
        encoded = self._letters[letter_ids(word)]
        for layer in self._encoder:
            both_ways = layer.run(np.stack([encoded, encoded[::-1]], axis=1))
            encoded = np.concatenate([both_ways[:, 0], both_ways[::-1, 1]], axis=1)
        step, output = self._decoder.stepper(), np.zeros(self._decoder.recurrent.shape[:2], np.float32)
        label, bias, labels = 0, self._output_bias, [0] * len(word)
        # The letter after the run counts too, as the r of "er" may bear the vowel.
        heard_in = {start: slice(start, end + 1) for start, end in syllable_letters(word)}
        for at, drive in zip(reversed(range(len(word))), np.vecmat(encoded, self._from_letter), strict=True):
            step(drive + self._from_label[label], output, output)
            scores = self._output @ output[0] + bias
            label = labels[at] = int(scores.argmax())
            if at in heard_in and not any(map(self._has_vowel.__getitem__, labels[heard_in[at]])):
                label = labels[at] = int(np.where(self._has_vowel, scores, -np.inf).argmax())
            if self._is_primary[label]:
                bias = self._bias_after_primary
        return " ".join(self._names[label] for label in labels).split()


@functools.cache
def oov_model() -> OovModel:
    return OovModel(WEIGHTS)
