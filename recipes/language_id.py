"""Trains the model that tells a word's language: a linear classifier over hashed runs of letters, as in fastText.

    python recipes/language_id.py TEXTS DJANGO

TEXTS has a folder for each language, named by its code, of .txt or .xhtml files. The shipped model had:

- Common Voice's sentences (CC0): `server/data` of MozillaItalia/voice-web at 41a449a. For es, fr, de, it and pt, about
  7,900 of them each, with two thirds of the Spanish from the public-domain novels of ELTeC.
- For Latin, works of Cicero, Seneca and Virgil (public domain) from cltk/lat_text_latin_library.
- For dialect, Standard Ebooks' (CC0) Huckleberry Finn, Uncle Tom's Cabin and Wuthering Heights.

DJANGO is the unpacked wheel of Django 5.2 (BSD-3-Clause). Its translations cover the languages that Common Voice then
lacked, and its source teaches that code is English. Training takes about a minute on one core.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from parrotlet.text.english.g2p.dictionary import EVERYDAY, PATH
from parrotlet.text.english.g2p.table import Table
from parrotlet.text.language_id import MODEL, NAMES, features_of, words_of

BUCKETS, WIDTH = 1 << 15, 20
STEPS, BATCH = 4000, 2048
ENGLISH_SHARE = 0.25
"""Of the examples, since a false alarm costs most. A bias in training keeps it out of the likelihoods."""


def counted(texts: Iterable[str]) -> Counter[str]:
    """Capitalised words count for less, because many are names."""
    counts: Counter[str] = Counter()
    for text in texts:
        for word in words_of(re.sub(r"<[^>]*>|%\(\w+\)\w|\{\w*\}|\\n", " ", text)):
            counts[word.lower()] += 5 if word.islower() else 1
    return counts


def sources_of(code: str, texts: Path, django: Path) -> list[Counter[str]]:
    def read(folder: Path, pattern: str) -> list[str]:
        return [path.read_text("utf-8") for path in sorted(folder.glob(pattern))]

    sources = [counted(read(texts / code, "*.txt")), counted(read(texts / code, "*.xhtml"))]
    if code == "en":
        everyday = Counter(word.lower() for word, entry in Table(PATH).items() if entry.startswith(EVERYDAY))
        return [*sources, everyday, counted(text.replace("_", " ") for text in read(django, "django/[dctu]*/**/*.py"))]
    messages = "\n".join(read(django, f"**/locale/{code}/LC_MESSAGES/*.po"))
    untranslated = counted(re.findall(r'(?m)^msgid ((?:".*"\n)+)', messages))
    translated = counted(re.findall(r'(?m)^msgstr(?:\[\d\])? ((?:".*"\n)+)', messages))
    return [*sources, translated - Counter({word: 2 * count for word, count in untranslated.items()})]


def distribution(sources: list[Counter[str]]) -> dict[str, float]:
    """Rare words are drawn more often than they occur, so that spelling is learned as well as the commonest words."""
    shares: dict[str, float] = {}
    for counts in filter(None, sources):
        total, size = sum(count**0.8 for count in counts.values()), min(len(counts), 10_000)
        for word, count in counts.items():
            shares[word] = shares.get(word, 0.0) + size * count**0.8 / total
    total = sum(shares.values())
    return {word: share / total for word, share in shares.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path)
    parser.add_argument("django", type=Path)
    arguments = parser.parse_args()
    priors = np.array([ENGLISH_SHARE] + [3.0] * 5 + [1.0] * (len(NAMES) - 6))
    priors[1:] *= (1 - ENGLISH_SHARE) / priors[1:].sum()
    features, labels, chances = [], [], []
    for label, code in enumerate(NAMES):
        for word, share in distribution(sources_of(code, arguments.texts, arguments.django)).items():
            features.append(np.array(features_of(word, BUCKETS), np.int32))
            labels.append(label)
            chances.append(share * priors[label])

    torch.manual_seed(0)
    embeddings, output = torch.nn.EmbeddingBag(BUCKETS, WIDTH, mode="sum"), torch.nn.Linear(WIDTH, len(NAMES), False)
    torch.nn.init.normal_(embeddings.weight, std=0.01)
    optimizer = torch.optim.AdamW([embeddings.weight, output.weight], 0.02, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.01, STEPS)
    targets, bias = torch.tensor(labels), torch.tensor(np.log(priors), dtype=torch.float32)
    for step, batch in enumerate(np.random.default_rng(0).choice(len(labels), (STEPS, BATCH), p=chances)):
        rows = [features[index] for index in batch]
        starts = torch.tensor(np.cumsum([0, *map(len, rows[:-1])]), dtype=torch.int32)
        logits = output(embeddings(torch.from_numpy(np.concatenate(rows)), starts))
        loss = torch.nn.functional.cross_entropy(logits + bias, targets[batch])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 500 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)

    table = embeddings.weight.detach().numpy()
    scale = np.abs(table).max() / 127
    np.savez(MODEL, embeddings=np.round(table / scale).astype(np.int8), output=output.weight.detach().numpy().T * scale)


if __name__ == "__main__":
    main()
