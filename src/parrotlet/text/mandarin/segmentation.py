"""Cutting a run of characters into its likeliest words, each taken as independent of the others."""

from parrotlet.text.mandarin.dictionary import Entry, lookup, words_starting


def segment(text: str) -> list[Entry]:
    """The words of a text whose characters are all in the dictionary."""
    costs = [0.0] * (len(text) + 1)  # of the best cut from each position to the end
    first: dict[int, Entry] = {}
    for start in reversed(range(len(text))):
        words = [text[start]]
        if start + 1 < len(text):
            words += [word for word in words_starting(text[start : start + 2]) if text.startswith(word, start)]
        for word in words:
            if entry := lookup(word):
                cost = entry.cost + costs[start + len(word)]
                if start not in first or cost < costs[start]:
                    costs[start], first[start] = cost, entry
    entries, start = [], 0
    while start < len(text):
        entries.append(first[start])
        start += len(first[start].word)
    return entries
