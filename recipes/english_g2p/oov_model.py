"""Trains the model that guesses unknown words, and scores it on words whose stems it has not seen.

Each letter is aligned with no, one or two ARPAbet symbols. Two bidirectional LSTM layers read the letters, and a third
labels them from last to first, because English stress is counted from the end of the word.
"""

import random
import re
import time
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch
from quantize import quantized
from rapidfuzz.distance import Levenshtein
from sources import arguments, read_cmudict, read_misaki
from torch import nn

from parrotlet.text.english.g2p.arpabet import symbols_of
from parrotlet.text.english.g2p.oov_model import LETTERS, WEIGHTS, OovModel, letter_ids

EPOCHS, BATCH, LEARNING_RATE = 24, 192, 4e-3
Example = tuple[str, list[str]]


def examples(misaki: Path, cmudict: Path) -> list[Example]:
    """Words in ARPAbet, names with a capital. CMUdict has the say where both dictionaries know a word."""
    gold, silver = read_misaki(misaki, "gold"), read_misaki(misaki, "silver")
    words = {word: symbols_of(entry["DEFAULT"]) for word, entry in gold.items() if word[1:].islower()}
    for word, (usual, *_) in read_cmudict(cmudict).items():
        is_name = word not in gold and (word.title() in gold or word not in silver)
        words[word.title() if is_name else word] = usual
    return [
        (word, symbols)
        for word, symbols in sorted(words.items())
        if word.isalpha() and len(word) > 2 and sum(symbol[-1] == "1" for symbol in symbols) == 1
    ]


def is_held_out(word: str) -> bool:
    """True for one stem in forty, with all its forms."""
    stem = re.sub(r"(?<=...)(?:s|e|ed|ing|er|est|ly|ness|y|i)+$", "", word.lower())
    return zlib.crc32(re.sub(r"(.)\1$", r"\1", stem).encode()) % 40 == 0


def align(words: list[Example]) -> list[tuple[str, list[str]]]:
    """Each word with a label for each letter, by expectation maximisation. A label is up to two symbols."""
    sounds = sorted({symbol.rstrip("012") for _, symbols in words for symbol in symbols})
    shapes = defaultdict(list)
    for word, symbols in words:
        if len(symbols) <= 2 * len(word):
            shapes[len(word), len(symbols)].append((word, symbols))
    size = len(sounds) + 1

    def moves(group: list[Example]) -> torch.Tensor:
        """(words, letters, symbols + 1, 3): the cell of the table for a letter that ends there, taking 0, 1 or 2."""
        letters = torch.tensor([[LETTERS.index(letter) for letter in word.lower()] for word, _ in group])
        last = torch.tensor([[0] + [sounds.index(s.rstrip("012")) + 1 for s in symbols] for _, symbols in group])
        taken = torch.stack([0 * last, last, last + size * last.roll(1, 1)], -1)
        return letters[:, :, None, None] * size**2 + taken[:, None]

    def arrivals(before: torch.Tensor) -> torch.Tensor:
        return torch.stack([nn.functional.pad(before, (n, 0))[:, : before.shape[1]] for n in range(3)], -1)

    def start(cells: torch.Tensor) -> torch.Tensor:
        return torch.eye(cells.shape[2], dtype=torch.float64)[:1].expand(len(cells), -1)

    table = torch.full((len(LETTERS), size**2), 0.01, dtype=torch.float64)
    table[:, :size] = 1
    sample = [moves(group[::12]) for group in shapes.values()]
    for _ in range(8):
        table.requires_grad_()
        for cells in sample:
            reach = start(cells)
            for step in table.flatten()[cells].unbind(1):
                reach = (arrivals(reach) * step).sum(-1)
            reach[:, -1].log().sum().backward()
        counts = (table * table.grad).detach() + 1e-4  # the gradient of the log likelihood gives the expected counts
        table = counts / counts.sum(1, keepdim=True)

    aligned = []
    for group in shapes.values():
        cells = moves(group)
        reach, choices = start(cells), []
        for step in table.flatten()[cells].unbind(1):
            # The slight slope settles ties, as between the letters of "ll", the same way in every word.
            reach, choice = (arrivals(reach) * step * torch.tensor([1, 1 - 1e-4 * len(choices), 1])).max(-1)
            choices.append(choice)
        for (word, symbols), path in zip(group, torch.stack(choices, 1).tolist(), strict=True):
            labels, end = [], len(symbols)
            for choice in reversed(path):
                labels.append(" ".join(symbols[end - choice[end] : end]))
                end -= choice[end]
            aligned.append((word, labels[::-1]))
    return aligned


class Network(nn.Module):
    def __init__(self, labels: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(2 * len(LETTERS), 48)
        self.encoder = nn.LSTM(48, 128, num_layers=2, bidirectional=True, dropout=0.2)
        self.labels = nn.Embedding(labels, 48)
        self.decoder = nn.LSTM(256 + 48, 160)
        self.output = nn.Linear(160, labels)

    def forward(self, letters: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        """Both are (letters, words), from the last letter to the first. Label 0, silence, also starts the word."""
        previous = self.labels(nn.functional.pad(labels, (0, 0, 1, 0))[:-1])
        encoded = nn.functional.dropout(self.encoder(self.letters(letters))[0], 0.2, self.training)
        return self.output(self.decoder(torch.cat([encoded, previous], -1))[0])


def train(aligned: list[tuple[str, list[str]]], output: Path) -> None:
    counts = Counter(label for _, labels in aligned for label in labels)
    index = {label: n for n, label in enumerate(sorted(label for label, count in counts.items() if count >= 20))}
    lengths = defaultdict(list)
    for word, labels in aligned:
        if all(label in index for label in labels):  # the rest are abbreviations and misprints
            lengths[len(word)].append([letter_ids(word), [index[label] for label in reversed(labels)]])
    groups = [torch.tensor(rows) for rows in lengths.values()]
    print(f"{sum(map(len, groups))} words, {len(index)} labels", flush=True)

    network = Network(len(index))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, betas=(0.9, 0.98), fused=True)
    steps = EPOCHS * sum(-(-len(group) // BATCH) for group in groups)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, steps, pct_start=0.05, anneal_strategy="linear", cycle_momentum=False
    )
    for epoch in range(EPOCHS):
        batches = [batch for group in groups for batch in group[torch.randperm(len(group))].split(BATCH)]
        random.shuffle(batches)
        total = 0.0
        for batch in batches:
            letters, labels = batch.permute(1, 2, 0)
            with torch.autocast("cpu", torch.bfloat16):
                scores = network(letters, labels)
            loss = nn.functional.cross_entropy(scores.float().flatten(0, 1), labels.flatten(), reduction="sum")
            optimizer.zero_grad()
            (loss / (8 * BATCH)).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / len(aligned):.3f} a word, {time.process_time():.0f} s", flush=True)
        np.savez_compressed(output, names=np.array(list(index)), **quantized(network.state_dict()))


def score(model: OovModel, words: list[Example], cmudict: Path) -> None:
    """Prints the error rates, each word against the nearest of its pronunciations."""
    variants = read_cmudict(cmudict)
    for kind, is_name in (("ordinary words", False), ("names", True), ("all", None)):
        chosen = [(word, symbols) for word, symbols in words if is_name in (None, word[0].isupper())]
        guesses = [model.guess(word) for word, _ in chosen]
        for stress, digits in (("with", ""), ("without", "012")):
            errors = [
                min(
                    Levenshtein.distance([s.rstrip(digits) for s in guess], [s.rstrip(digits) for s in right])
                    for right in [symbols, *variants.get(word.lower(), [])]
                )
                for guess, (word, symbols) in zip(guesses, chosen, strict=True)
            ]
            wrong, phones = np.count_nonzero(errors) / len(chosen), sum(errors) / sum(len(s) for _, s in chosen)
            print(f"{kind} ({len(chosen)}), {stress} stress: {wrong:.1%} of words, {phones:.1%} of phones")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    parser.add_argument("--score-only", action="store_true", help="score the weights as they are")
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    words = examples(options.misaki, options.cmudict)
    if not options.score_only:
        train(align([example for example in words if not is_held_out(example[0])]), options.weights)
    score(OovModel(options.weights), [example for example in words if is_held_out(example[0])], options.cmudict)


if __name__ == "__main__":
    main()
