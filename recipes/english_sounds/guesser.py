"""Trains the model that guesses unknown words, and scores it on words whose stems it has not seen.

Each letter is aligned with no, one or two ARPAbet symbols. Two bidirectional LSTM layers read the letters, and a third
labels them from last to first, because English stress is counted from the end of the word.

A large teacher learns from all the dictionaries, and is told which each word is from, as their conventions differ.
The small model then learns what the teacher says, in CMUdict's conventions, of real and made-up words.
"""

import random
import re
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from quantize import quantized
from sources import read_cmudict, read_isle, read_misaki, read_wikipron, wider_arguments
from torch import nn

from parrotlet.text.english.sounds.arpabet import symbols_of
from parrotlet.text.english.sounds.guesser import LETTERS, WEIGHTS, Guesser, letter_ids

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SOURCES = 3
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


def wider_examples(known: list[Example], isle: Path, wikipron: Path) -> list[list[Example]]:
    """ISLE's words that are not yet known, and all of Wiktionary's."""
    seen, wiktionary = {word.lower() for word, _ in known}, read_wikipron(wikipron, "us")
    new = {w.title() if w.title() in wiktionary else w: v for w, v in read_isle(isle).items() if w not in seen}
    return [
        [(word, variants[0]) for word, variants in source.items() if re.fullmatch("[A-Za-z][a-z]{2,}", word)]
        for source in (new, wiktionary)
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
    def __init__(self, labels: int, sizes: tuple[int, int, int], layers: int, dropout: float) -> None:
        super().__init__()
        embedding, encoder, decoder = sizes
        self.letters = nn.Embedding(2 * len(LETTERS), embedding)
        self.sources = nn.Embedding(SOURCES, embedding, padding_idx=0)
        self.encoder = nn.LSTM(embedding, encoder, num_layers=layers, bidirectional=True, dropout=dropout)
        self.dropout = nn.Dropout(dropout)
        self.labels = nn.Embedding(labels, embedding)
        self.decoder = nn.LSTM(2 * encoder + embedding, decoder)
        self.output = nn.Linear(decoder, labels)

    def forward(self, letters: torch.Tensor, labels: torch.Tensor, sources: torch.Tensor | None = None) -> torch.Tensor:
        """Both are (words, letters), from the last letter to the first. Label 0, silence, also starts the word."""
        previous = self.labels(nn.functional.pad(labels, (1, 0))[:, :-1].T)
        if sources is not None:
            previous = previous + self.sources(sources)
        encoded = self.dropout(self.encoder(self.letters(letters.T))[0])
        return self.output(self.dropout(self.decoder(torch.cat([encoded, previous], -1))[0])).transpose(0, 1)

    @torch.no_grad()
    def lesson(self, letters: torch.Tensor, known: torch.Tensor, labels: int) -> list[torch.Tensor]:
        """The letters, their labels (guessed where `known` is -1), and the likeliest few with their probabilities."""
        label, state, steps = torch.zeros_like(known[:, 0]), None, []
        for encoded, given in zip(self.encoder(self.letters(letters.T))[0], known.T, strict=True):
            output, state = self.decoder(torch.cat([encoded, self.labels(label)], -1)[None], state)
            best = self.output(output[0])[:, :labels].topk(6)
            label = torch.where(given < 0, best.indices[:, 0], given)
            steps.append((label, best.indices, best.values.softmax(-1)))
        return [letters, *(torch.stack(part, 1) for part in zip(*steps, strict=True))]


def by_length(rows: Iterable[tuple]) -> list[list[torch.Tensor]]:
    """For each length of word, a tensor for each column."""
    groups = defaultdict(list)
    for row in rows:
        groups[len(row[0])].append(row)
    return [
        [torch.from_numpy(np.array(column, np.int64)).to(DEVICE) for column in zip(*group, strict=True)]
        for group in groups.values()
    ]


def fit(
    network: Network,
    groups: list[list[torch.Tensor]],
    loss_of: Callable[..., torch.Tensor],
    *,
    batch: int,
    rate: float,
    epochs: int,
    seconds: float,
) -> None:
    """Trains for so many epochs or seconds, whichever end first. `loss_of` gives a batch's summed loss."""
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, betas=(0.9, 0.98), fused=True)
    start, words = time.monotonic(), sum(len(group[0]) for group in groups)
    for epoch in range(epochs):
        batches = [(g, rows) for g in groups for rows in torch.randperm(len(g[0]), device=DEVICE).split(batch)]
        random.shuffle(batches)
        total = torch.zeros((), device=DEVICE)
        for step, (group, rows) in enumerate(batches):
            progress = max((epoch + step / len(batches)) / epochs, (time.monotonic() - start) / seconds)
            if progress >= 1:
                return
            optimizer.param_groups[0]["lr"] = rate * min(progress / 0.05, (1 - progress) / 0.95)
            loss = loss_of(*(column[rows] for column in group))
            optimizer.zero_grad()
            (loss / (8 * batch)).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            total += loss.detach()
        print(
            f"epoch {epoch + 1}: loss {total.item() / words:.3f} a word, {time.monotonic() - start:.0f} s", flush=True
        )


def made_up(words: list[str]) -> list[str]:
    """Each word's start, joined to the end of another where the two share a pair of letters."""
    ends = defaultdict(list)
    for word in words:
        for at in range(1, len(word) - 1):
            ends[word[at : at + 2]].append(word[at:])
    cuts = [(word, random.randrange(1, len(word) - 1)) for word in words for _ in range(2)]
    return [word[:at] + random.choice(ends[word[at : at + 2]]) for word, at in cuts]


def train(sources: list[list[Example]], output: Path, seconds: float) -> None:
    """The first source has the conventions that are wanted. Held-out words are left out here."""
    torch.backends.cuda.matmul.allow_tf32 = True
    aligned = [align([example for example in source if not is_held_out(example[0])]) for source in sources]
    counts = [Counter(label for _, labels in source for label in labels) for source in aligned]
    # Rare labels are those of abbreviations and misprints.
    common = [sorted(label for label, count in counted.items() if count >= 20) for counted in counts]
    names, index = common[0], {label: n for n, label in enumerate(dict.fromkeys(chain(*common)))}
    rows = [
        (letter_ids(word), [index[label] for label in reversed(labels)], n)
        for n, allowed in enumerate(map(set, common))
        for word, labels in aligned[n]
        if allowed.issuperset(labels)
    ]
    print(f"{len(rows)} words, {len(names)} labels", flush=True)
    teacher = Network(len(index), (96, 384, 512), layers=3, dropout=0.3).to(DEVICE)

    def teachers_loss(letters: torch.Tensor, labels: torch.Tensor, source: torch.Tensor) -> torch.Tensor:
        scores = teacher(letters, labels, source).flatten(0, 1)
        return nn.functional.cross_entropy(scores, labels.flatten(), reduction="sum", label_smoothing=0.05)

    fit(teacher, by_length(rows), teachers_loss, batch=512, rate=2.5e-3, epochs=30, seconds=seconds / 2)
    teacher.eval()

    real = sorted({word for source in aligned for word, _ in source})
    others = {*real, *(word[0].swapcase() + word[1:] for word in real), *made_up(real)}
    others -= {word for word, _ in aligned[0]}
    questions = [(letters, labels) for letters, labels, n in rows if n == 0] * 2
    questions += [(letter_ids(w), [-1] * len(w)) for w in sorted(others) if len(w) <= 20 and not is_held_out(w)]
    lessons = [
        teacher.lesson(*part, len(names))
        for letters, known in by_length(questions)
        for part in zip(letters.split(16384), known.split(16384), strict=True)
    ]
    student = Network(len(names), (48, 128, 160), layers=2, dropout=0.05).to(DEVICE)

    def students_loss(letters: torch.Tensor, labels: torch.Tensor, best: torch.Tensor, p: torch.Tensor) -> torch.Tensor:
        return -(student(letters, labels).log_softmax(-1).gather(-1, best) * p).sum()

    fit(student, lessons, students_loss, batch=1024, rate=5e-3, epochs=60, seconds=seconds / 2)
    weights = {name: tensor.cpu() for name, tensor in student.state_dict().items() if name != "sources.weight"}
    np.savez_compressed(output, names=np.array(names), **quantized(weights))


def score(model: Guesser, words: list[Example], cmudict: Path) -> None:
    """Prints the error rates, each word against the nearest of its pronunciations."""
    from rapidfuzz.distance import Levenshtein  # training does without it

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
    parser = wider_arguments(__doc__)
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    parser.add_argument("--seconds", type=float, default=230, help="the longest that training may take")
    parser.add_argument("--score-only", action="store_true", help="score the weights as they are")
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    words = examples(options.misaki, options.cmudict)
    if not options.score_only:
        train([words, *wider_examples(words, options.isle, options.wikipron)], options.weights, options.seconds)
    score(Guesser(options.weights), [example for example in words if is_held_out(example[0])], options.cmudict)


if __name__ == "__main__":
    main()
