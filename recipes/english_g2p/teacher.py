"""What large models make of the text, for the small homograph model to imitate."""

import re
from typing import NamedTuple

import torch
from corpus import TAGS, Passage
from torch import nn
from transformers import AutoModel, AutoTokenizer

READER, LAYERS = "google-bert/bert-base-cased", 7  # the middle layers know most about grammar
USAGE = "google-bert/bert-base-uncased"
TOPICS = "sentence-transformers/all-MiniLM-L6-v2"


@torch.inference_mode()
def read_in_context(sentences: list[list[str]]) -> list[torch.Tensor]:
    """BERT's vector for each piece of each sentence."""
    tokenizer = AutoTokenizer.from_pretrained(READER)
    model = AutoModel.from_pretrained(READER, num_hidden_layers=LAYERS, add_pooling_layer=False).bfloat16()
    encoded = tokenizer(
        [[piece.replace("0", "20") for piece in pieces] for pieces in sentences], is_split_into_words=True
    )
    lengths = torch.tensor([len(ids) for ids in encoded.input_ids])
    vectors = {}
    for length in lengths.unique().tolist():
        for batch in (lengths == length).nonzero()[:, 0].split(1 + 1000 // length):
            states = model(torch.tensor([encoded.input_ids[n] for n in batch])).last_hidden_state
            for n, state in zip(batch.tolist(), states, strict=True):
                owners = encoded.word_ids(n)
                vectors[n] = state[[owners.index(at) if at in owners else 0 for at in range(len(sentences[n]))]]
    return [vectors[n] for n in range(len(sentences))]


def tag(passages: list[Passage], vectors: torch.Tensor) -> torch.Tensor:
    """The probability of each tag for every piece, by a classifier fitted to the pieces whose tags are known."""
    places, allowed, start = [], [], 0
    for pieces, known in passages:
        for at, tags in known.items():
            # A word that is labelled alone was chosen for being hard, so it counts for more.
            for _ in range(4 if len(known) == 1 else 1):
                places.append(start + at)
                allowed.append([each in tags for each in TAGS])
        start += len(pieces)
    rows, targets = torch.tensor(places), torch.tensor(allowed)
    classifier = nn.Sequential(
        nn.Dropout(0.1), nn.Linear(vectors.shape[1], 384), nn.GELU(), nn.Dropout(0.2), nn.Linear(384, len(TAGS))
    )
    optimizer = torch.optim.AdamW(classifier.parameters(), weight_decay=0.1, fused=True)
    batches = [batch for _ in range(3) for batch in torch.randperm(len(rows)).split(512)]
    for step, batch in enumerate(batches):
        optimizer.param_groups[0]["lr"] = 2e-3 * (1 - step / len(batches))
        with torch.autocast("cpu", torch.bfloat16):
            scores = classifier(vectors[rows[batch]])
        optimizer.zero_grad()
        (-scores.float().log_softmax(-1).masked_fill(~targets[batch], -1e4).logsumexp(-1).mean()).backward()
        optimizer.step()
    classifier.eval().bfloat16().requires_grad_(False)
    return torch.cat([classifier(batch).softmax(-1) for batch in vectors.split(4096)])


def principal(vectors: torch.Tensor, count: int) -> torch.Tensor:
    """The vectors in their strongest directions, scaled to unit variance overall."""
    sample = vectors[:: 1 + len(vectors) // 50_000].float()
    directions = torch.linalg.eigh(sample.T.cov())[1][:, -count:]
    reduced = torch.cat([(batch.float() - sample.mean(0)) @ directions for batch in vectors.split(4096)])
    return reduced / reduced.std()


class WordVectors(NamedTuple):
    words: list[str]
    usage: torch.Tensor
    """BERT's input vectors, which know how a word is used."""
    topic: torch.Tensor
    """A sentence encoder's vectors, which know what it is about."""


@torch.no_grad()
def word_vectors() -> WordVectors:
    """For each word that the uncased BERT, whose vocabulary the sentence encoder shares, knows whole."""
    tokenizer, encoder = AutoTokenizer.from_pretrained(TOPICS), AutoModel.from_pretrained(TOPICS).bfloat16()
    rows = {word: row for word, row in sorted(tokenizer.get_vocab().items()) if re.fullmatch("[a-z]+", word)}
    ids = torch.tensor([[tokenizer.cls_token_id, row, tokenizer.sep_token_id] for row in rows.values()])
    topic = torch.cat([encoder(batch).last_hidden_state.float().mean(1) for batch in ids.split(512)])
    usage = AutoModel.from_pretrained(USAGE, num_hidden_layers=0).get_input_embeddings()(ids[:, 1])
    return WordVectors(list(rows), *(nn.functional.normalize(each - each.mean(0)) for each in (usage, topic)))
