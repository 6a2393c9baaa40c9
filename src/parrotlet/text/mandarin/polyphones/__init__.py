"""Choosing among a character's readings.

Most are settled by the dictionary word that they stand in. For the rest, rules know everyday speech, and a network
that learned from Wikipedia knows names and formal prose.
"""

from parrotlet.text.mandarin.dictionary import OPEN, character
from parrotlet.text.mandarin.polyphones import network
from parrotlet.text.mandarin.polyphones.rules import (
    lines_by_word,
    reading_in_context,
    set_measure_words,
    surname_reading,
)
from parrotlet.text.mandarin.utterance import Utterance

_LEANING = 6.0  # in logits


def choose_readings(utterance: Utterance) -> None:
    """Replace every `OPEN` syllable."""
    syllables, text = utterance.syllables, utterance.text
    ruled_words = lines_by_word()
    for place in utterance.places:
        start, stop = place.start, place.stop
        is_ruled_word = stop - start > 1 and text[start:stop] in ruled_words and start not in utterance.settled
        if is_ruled_word and syllables[start] and (reading := reading_in_context(utterance, start, stop)):
            syllables[start:stop] = reading
    set_measure_words(utterance)
    leanings: dict[int, str] = {}
    open_positions = [position for position, syllable in enumerate(syllables) if syllable == OPEN]
    for position in open_positions:
        ruled = surname_reading(utterance, position) or reading_in_context(utterance, position, position + 1)
        syllables[position] = ruled[0].rstrip("?") if ruled else _usual(text[position])
        if (not ruled or ruled[0].endswith("?")) and len(network.choices(text[position])) > 1:
            leanings[position] = syllables[position] if ruled else ""
    if leanings:
        all_scores = network.scores(text[1:-1], [position - 1 for position in leanings])
        for (position, leaning), scores in zip(leanings.items(), all_scores, strict=True):
            if leaning in scores:
                scores[leaning] += _LEANING
            syllables[position] = max(scores, key=scores.__getitem__)
    for position in reversed(open_positions):
        if text[position - 2 : position] == f"{text[position]}了" and utterance.word(position - 2) == text[position]:
            syllables[position] = syllables[position - 2]  # a verb said twice is said alike: 数了数, 量了量
        elif text.startswith("地、", position) and syllables[text.find("地", position + 2, position + 12)] == "de5":
            syllables[position] = "de5"  # adverbs in a row: 历史地、辩证地看


def _usual(written: str) -> str:
    entry = character(written)
    assert entry
    return entry.usual
