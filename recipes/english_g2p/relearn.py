"""Teaches the homograph model new sentences of `everyday.txt` in seconds, without BERT or the texts.

The network stays as it is. Only the weights of the named words' clues move, as far as their labelled sentences ask.
"""

from pathlib import Path

import numpy as np
import torch
from senses import everyday_examples, read_inventory, wikipedia_examples
from sources import arguments

from parrotlet.files import replacing
from parrotlet.text.english.g2p.homograph_model import WEIGHTS, HomographModel, clues, fingerprint

SPREAD = 1.5
"""How far a weight is expected to move."""


def changes(scores: torch.Tensor, keys: list[list[list[int]]], choices: torch.Tensor) -> dict[int, float]:
    """What to add to each clue's weight. `keys` has the clues of each sense of each example."""
    columns = {key: n for n, key in enumerate({key: None for example in keys for sense in example for key in sense})}
    present = torch.zeros(*scores.shape, len(columns))
    for n, example in enumerate(keys):
        for choice, sense in enumerate(example[1:], 1):  # the first sense is the yardstick
            present[n, choice, [columns[key] for key in sense]] = 1
    change = torch.zeros(len(columns), requires_grad=True)
    optimizer = torch.optim.LBFGS([change], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = torch.nn.functional.cross_entropy(scores + present @ change, choices, reduction="sum")
        total = total + (change / SPREAD).square().sum() / 2
        total.backward()
        return total

    optimizer.step(loss)
    return dict(zip(columns, change.tolist(), strict=True))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("homographs", type=Path, help="the folder of homograph_train.tsv and homograph_wordids.tsv")
    parser.add_argument("words", nargs="+")
    options = parser.parse_args()
    inventory, model = read_inventory(options.misaki, options.cmudict), HomographModel(WEIGHTS)
    labelled = [*wikipedia_examples(inventory, options.homographs, "train"), *everyday_examples(inventory)]
    with np.load(WEIGHTS) as file:
        arrays = dict(file)
    weights = dict(zip(arrays["clue_keys"].tolist(), arrays["clues"].tolist(), strict=True))
    for word in options.words:
        senses, examples = inventory.words[word][0], [example for example in labelled if example.word == word]
        scores = torch.tensor(np.array([model.scores(senses, e.pieces, e.at) for e in examples], np.float32))
        keys = [[[fingerprint(f"{s} {clue}") for clue in clues(e.pieces, e.at)] for s in senses] for e in examples]
        for key, change in changes(scores, keys, torch.tensor([e.choice for e in examples])).items():
            if steps := round(change / float(arrays["clue_scale"])):
                weights[key] = weights.get(key, 0) + steps
    arrays["clue_keys"] = np.array(sorted(weights), np.uint32)
    arrays["clues"] = np.array([weights[key] for key in sorted(weights)]).clip(-127, 127).astype(np.int8)
    with replacing(WEIGHTS) as file:
        np.savez(file, **arrays)


if __name__ == "__main__":
    main()
