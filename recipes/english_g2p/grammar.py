"""The small network that learns from the teacher what fits a place in a sentence."""

import random
import time
from collections import Counter, defaultdict

import torch
from corpus import TAGS
from teacher import WordVectors, principal
from torch import nn

from parrotlet.text.english.g2p.homograph_model import EDGE, GAP, REACH, SHAPES, TOPIC, shape_of, stand_ins

WIDTH, MEMORY, HIDDEN, MEANING = 64, 112, 112, 64
EPOCHS, BATCH_PIECES, LEARNING_RATE = 9, 1500, 6e-3
PADDING = 3
"""Edges on each side of a training sentence. The LSTMs soon settle, so more change little."""


class Grammar(nn.Module):
    def __init__(self, sentences: list[list[str]], teacher: WordVectors) -> None:
        super().__init__()
        counts = Counter(piece.lower() for sentence in sentences for piece in sentence)
        endings = Counter(stand_ins(word)[1] for word in sorted(counts.keys() - set(teacher.words)))
        known = [*teacher.words, EDGE, GAP, *(word for word, count in counts.items() if count >= 10)]
        self.rows = {word: row for row, word in enumerate(dict.fromkeys([*known, *dict(endings.most_common(600))]))}

        # A word's vector is its topic, and a learned view of its usage with a correction of its own.
        unknown = (0, 0, 0, len(self.rows) - len(teacher.words))
        self.topic = nn.functional.pad(principal(teacher.topic, TOPIC) * 0.7, unknown)
        self.usage = nn.functional.pad(
            torch.cat([principal(teacher.usage, 160), principal(teacher.topic, 96)], 1), unknown
        )
        self.view = nn.Linear(self.usage.shape[1], WIDTH - TOPIC, bias=False)
        self.corrections = nn.Parameter(torch.zeros(len(self.rows), WIDTH - TOPIC))
        self.shapes = nn.Embedding(SHAPES, WIDTH)
        nn.init.normal_(self.shapes.weight, std=0.3)
        self.from_left = nn.LSTM(WIDTH, MEMORY, batch_first=True)
        self.from_right = nn.LSTM(WIDTH, MEMORY, batch_first=True)
        self.context = nn.Linear(2 * MEMORY + 2 * WIDTH, 2 * HIDDEN)
        self.word = nn.Linear(WIDTH, 2 * HIDDEN, bias=False)
        self.hidden = nn.Linear(2 * HIDDEN, HIDDEN)
        self.tags = nn.Linear(HIDDEN, len(TAGS))

    def encode(self, pieces: list[str]) -> list[tuple[int, int, int]]:
        """Each piece's row, the row of its ending, and its shape."""
        encoded = []
        for piece in pieces:
            rows = [self.rows[name] for name in stand_ins(piece) if name in self.rows]
            encoded.append((rows[0], rows[-2:][0] if piece.isalpha() else rows[0], shape_of(piece)))
        return encoded

    def vectors(self, rows: torch.Tensor) -> torch.Tensor:
        usage = self.view(self.usage[rows]) + nn.functional.embedding(rows, self.corrections)
        return torch.cat([usage, self.topic[rows]], -1)

    def forward(self, encoded: torch.Tensor, gaps: torch.Tensor) -> torch.Tensor:
        """The hidden layer for all but the first and last piece, from the context alone where `gaps` is true."""
        rows, endings, shapes = encoded.unbind(-1)
        if self.training:
            rows = torch.where(torch.rand(rows.shape) < 0.03, endings, rows)
        inputs = self.vectors(rows) + self.shapes(shapes)
        if self.training:
            inputs = inputs * (torch.rand(len(inputs), 1, WIDTH) > 0.05) / 0.95
        left = self.from_left(inputs[:, :-2])[0]
        right = self.from_right(inputs[:, 2:].flip(1))[0].flip(1)
        word = torch.where(gaps[..., None], self._gap(shapes[:, 1:-1]), inputs[:, 1:-1])
        context = torch.cat([left, right, inputs[:, :-2], inputs[:, 2:]], -1)
        return self._hidden(context, word)

    def at_middle(self, windows: torch.Tensor) -> torch.Tensor:
        """(windows, 2, HIDDEN): the hidden layer for each window's middle piece, knowing the word and not."""
        rows, _, shapes = windows.unbind(-1)
        inputs = self.vectors(rows) + self.shapes(shapes)
        left, right = inputs[:, :REACH], inputs[:, REACH + 1 :].flip(1)
        context = torch.cat(
            [self.from_left(left)[0][:, -1], self.from_right(right)[0][:, -1], left[:, -1], right[:, -1]], -1
        )
        return self._hidden(context[:, None], torch.stack([inputs[:, REACH], self._gap(shapes[:, REACH])], 1))

    def _gap(self, shapes: torch.Tensor) -> torch.Tensor:
        return self.vectors(torch.tensor(self.rows[GAP])) + self.shapes(shapes)

    def _hidden(self, context: torch.Tensor, word: torch.Tensor) -> torch.Tensor:
        return self.hidden((self.context(context) + self.word(word)).relu()).relu()


def train_grammar(network: Grammar, sentences: list[list[str]], tags: torch.Tensor, vectors: torch.Tensor) -> None:
    """`tags` and `vectors` are the teacher's, a row for each piece.

    Besides the tag, the network predicts the teacher's vector: all of it across a gap, and otherwise the part that is
    due to the context. That teaches it what kind of thing is spoken of, which a tag does not.
    """
    lengths, start = defaultdict(list), 0
    for sentence in sentences:
        places = [-1] * PADDING + [*range(start, start + len(sentence))] + [-1] * PADDING
        encoded = network.encode([EDGE] * PADDING + sentence + [EDGE] * PADDING)
        lengths[len(places)].append([(*codes, place) for codes, place in zip(encoded, places, strict=True)])
        start += len(sentence)
    groups = [torch.tensor(group) for group in lengths.values()]

    rows = torch.tensor([row for sentence in sentences for row, _, _ in network.encode(sentence)])
    meanings = principal(vectors, MEANING)
    counts = rows.bincount(minlength=len(network.rows))[:, None].clamp(min=1)
    usual_meaning = torch.zeros(len(counts), MEANING).index_add(0, rows, meanings) / counts
    usual_tags = torch.zeros(len(counts), len(TAGS)).index_add(0, rows, tags.float()) / counts
    # Words that are now verbs and now not are what homographs are like, so they count for more.
    verb_share = usual_tags[:, [tag.startswith("VB") for tag in TAGS]].sum(1)
    importance = 1 + 3 * ((verb_share - 0.5).abs() < 0.46)

    predict = nn.Linear(HIDDEN, 2 * MEANING)
    parameters = [*network.parameters(), *predict.parameters()]
    optimizer = torch.optim.AdamW(parameters, weight_decay=0.05, betas=(0.9, 0.99), fused=True)
    steps = EPOCHS * sum(len(group.split(BATCH_PIECES // group.shape[1])) for group in groups)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, steps, pct_start=0.03, anneal_strategy="linear", cycle_momentum=False
    )
    for epoch in range(EPOCHS):
        batches = [
            b for group in groups for b in group[torch.randperm(len(group))].split(BATCH_PIECES // group.shape[1])
        ]
        random.shuffle(batches)
        total = 0.0
        for batch in batches:
            words, places = batch[:, 1:-1, 0], batch[:, 1:-1, 3]
            gaps = torch.rand(words.shape) < 0.35
            with torch.autocast("cpu", torch.bfloat16):
                hidden = network(batch[..., :3], gaps)
                scores, (whole, departure) = network.tags(hidden), predict(hidden).chunk(2, -1)
            predicted = torch.where(gaps[..., None], whole, departure + usual_meaning[words])
            losses = (predicted - meanings[places]).square().mean(-1) * 2
            losses = losses - (scores.float().log_softmax(-1) * tags[places]).sum(-1)
            loss = (losses * importance[words] * (places >= 0)).sum() / BATCH_PIECES
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / len(batches):.3f}, {time.process_time():.0f} s", flush=True)
    network.eval()
