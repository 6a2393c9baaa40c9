"""Trains the model that tells homographs apart.

1. BERT reads the text, and classifiers on its vectors learn parts of speech and senses from the labels that there are.
2. A small LSTM learns to imitate BERT's tags and vectors on all the text, which serves every homograph.
3. Each sense learns how to weigh that LSTM's findings and the words nearby, from the labelled sentences and from the
   other homographs in the text as BERT reads them.
"""

import itertools
import random
from pathlib import Path

import numpy as np
import torch
from choosing import MOST_SENSES, Chooser, Findings, suggestions
from corpus import Passage, read_passages, tags_of
from grammar import HIDDEN, Grammar, train_grammar
from quantize import quantized
from senses import Example, Inventory, everyday_examples, read_inventory, wikipedia_examples
from sources import arguments
from teacher import principal, read_in_context, tag, word_vectors
from torch import nn

from parrotlet.files import replacing
from parrotlet.text.english.g2p.homograph_model import TOPIC, WEIGHTS, closeness, fingerprint, window
from parrotlet.text.english.g2p.homographs import HAS_NAME, PATH
from parrotlet.text.english.g2p.table import pack

# Chosen on a quarter of the training split.
SPREAD = {"teacher": 0.15, "hidden": 0.2, "topic": 0.6}
TRUST = (1.0, 0.2)
"""In the LSTM's tags, with the word and without. Fitted, it comes out too high: the LSTM has seen the text."""
GUESSED_WEIGHT = 0.3
"""What a sentence labelled by the teacher counts for."""


def as_passage(inventory: Inventory, example: Example) -> Passage:
    sense = inventory.senses[inventory.words[example.word][0][example.choice]]
    return Passage(example.pieces, {example.at: tags_of(sense.kinds)})


def certain(examples: list[Example]) -> torch.Tensor:
    return nn.functional.one_hot(torch.tensor([example.choice for example in examples]), MOST_SENSES).float()


def _others(inventory: Inventory, passages: list[Passage], labelled: list[Example]) -> tuple[list[Example], list[int]]:
    """The homographs in the text that have no label, and their rows among all its pieces."""
    examples, rows, start = [], [], 0
    known = {(tuple(example.pieces), example.at) for example in labelled}
    for pieces, _ in passages:
        for at, piece in enumerate(pieces):
            if piece.lower() in inventory.words and (tuple(pieces), at) not in known:
                examples.append(Example(piece.lower(), 0, pieces, at))
                rows.append(start + at)
        start += len(pieces)
    return examples, rows


def label_the_rest(
    inventory: Inventory,
    labelled: list[Example],
    passages: list[Passage],
    findings: tuple[torch.Tensor, torch.Tensor],
    suggested: dict[str, float],
) -> tuple[list[Example], torch.Tensor]:
    """The teacher's reading of the other homographs in the passages, which begin with those of `labelled`."""
    vectors, tags = findings
    starts = itertools.accumulate((len(example.pieces) for example in labelled), initial=0)
    others, other_rows = _others(inventory, passages, labelled)
    rows = [start + example.at for start, example in zip(starts, labelled, strict=False)] + other_rows
    features, odds = principal(vectors[rows], 256), tags[rows].float()[:, None].expand(-1, 2, -1)
    count = len(labelled)
    teacher = Chooser(inventory, labelled, suggested, torch.full((len(inventory.senses), 256), SPREAD["teacher"]))
    teacher.fit(teacher.prepare(labelled, Findings(features[:count], odds[:count])), certain(labelled))
    return others, teacher(teacher.prepare(others, Findings(features[count:], odds[count:]))).detach().softmax(-1)


@torch.no_grad()
def findings_of(network: Grammar, examples: list[Example]) -> Findings:
    """What `HomographModel.scores` computes before it turns to the senses."""
    windows = torch.tensor([network.encode(window(example.pieces, example.at)) for example in examples])
    both = torch.cat([network.at_middle(batch) for batch in windows.split(200)])
    topics = [
        torch.tensor(closeness(e.pieces, e.at)) @ network.topic[[row for row, _, _ in network.encode(e.pieces)]]
        for e in examples
    ]
    return Findings(torch.cat([both.flatten(1), torch.stack(topics)], 1), network.tags(both).softmax(-1))


def feature_spread(inventory: Inventory) -> torch.Tensor:
    spread = torch.full((len(inventory.senses), 2 * HIDDEN + TOPIC), SPREAD["hidden"])
    for word, (numbers, _) in inventory.words.items():
        spread[numbers, -TOPIC:] = SPREAD["topic"] * inventory.is_topical(word)
    return spread


def fit_chooser(
    inventory: Inventory, network: Grammar, examples: list[Example], targets: torch.Tensor, suggested: dict[str, float]
) -> Chooser:
    chooser = Chooser(inventory, examples, suggested, feature_spread(inventory))
    chooser.trust = nn.Parameter(torch.tensor(TRUST), requires_grad=False)
    chooser.fit(chooser.prepare(examples, findings_of(network, examples)), targets)
    return chooser


@torch.no_grad()
def save(network: Grammar, chooser: Chooser) -> None:
    def by_fingerprint(names: list[str], values: torch.Tensor) -> tuple[np.ndarray, ...]:
        keys, firsts = np.unique(np.array([fingerprint(name) for name in names], np.uint32), return_index=True)
        scale = values.abs().max() / 127
        return keys, (values[firsts] / scale).round().to(torch.int8).numpy(), scale.numpy()

    learned = {
        name: weights for name, weights in network.state_dict().items() if name not in ("view.weight", "corrections")
    }
    arrays = quantized(learned | {"sense_features": chooser.feature_weights(), "sense_bias": chooser.bias.data})
    arrays["trust"], arrays["sense_tags"] = chooser.trust.numpy(), chooser.tags.half().numpy()
    vectors = network.vectors(torch.arange(len(network.rows)))
    arrays["word_keys"], arrays["words"], arrays["word_scale"] = by_fingerprint(list(network.rows), vectors)
    weights = chooser.clue_weights()
    kept = weights.abs() > 0.02
    names = list(itertools.compress(chooser.columns, kept.tolist()))
    arrays["clue_keys"], arrays["clues"], arrays["clue_scale"] = by_fingerprint(names, weights[kept])
    with replacing(WEIGHTS) as file:
        np.savez(file, **arrays)  # not compressed, as it may be needed for the first sentence

    entries = {}
    for word, (numbers, sounds) in chooser.inventory.words.items():
        has_name = any(chooser.inventory.senses[number].kinds[0] == "P" for number in numbers)
        entries[word] = HAS_NAME * has_name + " ".join([str(numbers.start), *sounds])
    with replacing(PATH) as file:
        file.write(pack(entries))


def train(
    inventory: Inventory, labelled: list[Example], passages: list[Passage], vectors: torch.Tensor
) -> tuple[Grammar, Chooser]:
    words, tags = word_vectors(), tag(passages, vectors)
    suggested = suggestions(inventory, words)
    others, guesses = label_the_rest(inventory, labelled, passages, (vectors, tags), suggested)

    sentences = [pieces for pieces, _ in passages]
    network = Grammar(sentences, words)
    train_grammar(network, sentences, tags, vectors)
    return network, fit_chooser(
        inventory, network, labelled + others, torch.cat([certain(labelled), GUESSED_WEIGHT * guesses]), suggested
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("homographs", type=Path, help="the folder of homograph_train.tsv and homograph_wordids.tsv")
    parser.add_argument("texts", type=Path, nargs="+", help="*.txt, *.conll or *.conllu files, or WordNet's folder")
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    inventory = read_inventory(options.misaki, options.cmudict)
    labelled = [*wikipedia_examples(inventory, options.homographs, "train"), *everyday_examples(inventory)]
    passages = [as_passage(inventory, example) for example in labelled]
    passages += [passage for path in options.texts for passage in read_passages(path)]
    save(*train(inventory, labelled, passages, torch.cat(read_in_context([pieces for pieces, _ in passages]))))


if __name__ == "__main__":
    main()
