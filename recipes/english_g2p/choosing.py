"""What each sense of a homograph makes of a context: a logistic regression, with a few weights that all share."""

from typing import NamedTuple

import torch
from corpus import TAGS, tags_of
from senses import Example, Inventory
from teacher import WordVectors
from torch import nn

from parrotlet.text.english.g2p.homograph_model import clues

MOST_SENSES = 3
# The spread expected of each kind of weight, chosen on a quarter of the training split.
SPREAD = {"bias": 1.0, "neighbour": 0.8, "word": 0.8}


class Findings(NamedTuple):
    """What a network makes of some examples."""

    features: torch.Tensor
    """(examples, features)"""
    odds: torch.Tensor
    """(examples, views, tags)"""


class Prepared(NamedTuple):
    senses: torch.Tensor
    """(examples, MOST_SENSES), and -1 where a word has fewer."""
    features: torch.Tensor
    grammar: torch.Tensor
    """(examples, MOST_SENSES, views): the log probability of the sense's parts of speech."""
    places: torch.Tensor
    """For each clue found, its place in the flattened `senses`."""
    columns: torch.Tensor


def suggestions(inventory: Inventory, teacher: WordVectors) -> dict[str, float]:
    """For each clue that is a word, how near the teacher finds it to one of the sense's cues, from 0 to 1."""
    nearness = {}
    for number, sense in enumerate(inventory.senses):
        if cues := [teacher.words.index(cue) for cue in sense.cues if cue in teacher.words]:
            scores = ((teacher.topic @ teacher.topic[cues].T).amax(1) - 0.35).div(0.5).clamp(max=1)
            nearness |= {f"{number} {teacher.words[row]}": float(scores[row]) for row in (scores > 0.1).nonzero()[:, 0]}
        nearness |= {f"{number} {cue}": 1.0 for cue in sense.cues}
    return nearness


class Chooser(nn.Module):
    def __init__(
        self, inventory: Inventory, examples: list[Example], suggested: dict[str, float], spread: torch.Tensor
    ) -> None:
        """`spread` is (senses, features): how large each feature's weight is expected to be."""
        super().__init__()
        self.inventory, self.spread = inventory, spread
        # No tag is ruled out, since the network may be wrong.
        self.tags = torch.tensor([[1.0 if tag in tags_of(s.kinds) else 1e-3 for tag in TAGS] for s in inventory.senses])
        # Words farther off are clues only where the topic matters. The first sense needs none: it is the yardstick.
        seen = (
            f"{sense} {clue}"
            for example in examples
            for sense in inventory.words[example.word][0][1:]
            for clue in clues(example.pieces, example.at)
            if " " in clue or inventory.is_topical(example.word)
        )
        self.columns = {clue: column for column, clue in enumerate(dict.fromkeys([*seen, *suggested]))}
        self.suggested = torch.tensor([suggested.get(clue, 0.0) for clue in self.columns])
        self.clue_spread = torch.tensor(
            [SPREAD["neighbour" if clue.count(" ") > 1 else "word"] for clue in self.columns]
        )
        self.trust = nn.Parameter(torch.tensor([0.5, 0.5]))
        self.trust_in_cues = nn.Parameter(torch.tensor(1.0))
        self.bias = nn.Parameter(torch.zeros(len(inventory.senses)))
        self.features = nn.Parameter(torch.zeros_like(spread))
        self.clues = nn.Parameter(torch.zeros(len(self.columns)))

    def clue_weights(self) -> torch.Tensor:
        return self.clues * self.clue_spread + self.trust_in_cues * self.suggested

    def feature_weights(self) -> torch.Tensor:
        return self.features * self.spread

    def prepare(self, examples: list[Example], findings: Findings) -> Prepared:
        senses, cells = [], []
        for n, example in enumerate(examples):
            numbers = self.inventory.words[example.word][0]
            senses.append([*numbers, *[-1] * (MOST_SENSES - len(numbers))])
            facts = clues(example.pieces, example.at)
            for choice, sense in enumerate(numbers):
                names = (f"{sense} {clue}" for clue in facts)
                cells += [(n * MOST_SENSES + choice, self.columns[name]) for name in names if name in self.columns]
        candidates = torch.tensor(senses)
        grammar = (self.tags[candidates] @ findings.odds.mT).log()
        return Prepared(candidates, findings.features, grammar, *torch.tensor(cells).T.contiguous())

    def forward(self, prepared: Prepared) -> torch.Tensor:
        senses, features, grammar, places, columns = prepared
        words = torch.zeros(senses.numel()).index_add(0, places, self.clue_weights().index_select(0, columns))
        own = (nn.functional.embedding(senses.clamp(min=0), self.feature_weights()) * features[:, None]).sum(-1)
        scores = grammar @ self.trust + self.bias[senses] + own + words.view_as(senses)
        return scores.masked_fill(senses < 0, -1e4)

    def fit(self, prepared: Prepared, targets: torch.Tensor) -> None:
        """`targets` is (examples, MOST_SENSES): each example's weight, shared among the senses that may be right."""
        optimizer = torch.optim.LBFGS(self.parameters(), max_iter=90, history_size=10, line_search_fn="strong_wolfe")

        def loss() -> torch.Tensor:
            optimizer.zero_grad()
            squares = sum(each.square().sum() for each in (self.bias / SPREAD["bias"], self.features, self.clues))
            total = squares / 2 - (self(prepared).log_softmax(-1) * targets).sum()
            total.backward()
            return total

        optimizer.step(loss)
