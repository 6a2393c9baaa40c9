"""Cutting a run of characters into its likeliest words, each taken as independent of the others."""

from parrotlet.text.mandarin.dictionary import Entry, character, lookup, words_starting


def segment(text: str) -> list[Entry]:
    """The words of a text whose characters are all in the dictionary."""
    costs = [0.0] * (len(text) + 1)  # of the best cut from each position to the end
    first: dict[int, Entry] = {}
    for start in reversed(range(len(text))):
        best = character(text[start])
        assert best
        least = best.cost + costs[start + 1]
        for word in words_starting(text[start : start + 2]) if start + 1 < len(text) else ():
            if text.startswith(word, start) and (entry := lookup(word)):
                cost = entry.cost + costs[start + len(word)]
                if cost < least:
                    least, best = cost, entry
        costs[start], first[start] = least, best
    entries, start = [], 0
    while start < len(text):
        entries.append(first[start])
        start += len(first[start].word)
    return entries
