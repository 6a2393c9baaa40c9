"""How reliably a Tacotron2 or TransformerTTS voice follows its text, and how well its warnings tell when it does not.

    python benchmarks/attention.py VOICE SENTENCES.txt [--picture FILE.png]

Each line is said once. For the warnings, each word of the first lines is then cut out of the real attention, or put in
twice. The picture has the loss curves, from the run's folder beside the voice, and the first line's attention.
"""

import argparse
import collections
import itertools
from pathlib import Path

import numpy as np

from parrotlet import read
from parrotlet.decoding.alignment import faults, monotonic_path
from parrotlet.files import read_text
from parrotlet.synthesis.engine import open_engine
from parrotlet.synthesis.two_stage import sounds_by_word
from parrotlet.training.run_directory import RunDirectory
from parrotlet.voices.file import VoiceFile

SPLICED_LINES, LONG_WORD_SOUNDS = 40, 4


def spliced(attention, words):
    """For each word and kind of fault: whether it is found."""
    path = monotonic_path(attention)
    for word in words:
        if len(rows := np.flatnonzero(np.isin(path, word))):
            twice = np.insert(attention, rows[-1] + 1, attention[rows], 0)
            for kind, changed in (("skipped", np.delete(attention, rows, 0)), ("repeated", twice)):
                yield (kind, min(len(word), LONG_WORD_SOUNDS)), kind in dict(faults(changed, words))


def draw(logs, attention, sentence, path):
    from matplotlib.figure import Figure
    from PIL import Image
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(str(logs)).Reload()
    figure = Figure(figsize=(9, 3), dpi=80, layout="constrained")
    curves, weights = figure.subplots(1, 2)
    for ending, label in (("/loss", "training, with the guide"), ("/held_out", "held out, without it")):
        [tag] = [tag for tag in events.Tags()["scalars"] if tag.endswith(ending)]
        curves.semilogy(*zip(*((event.step, event.value) for event in events.Scalars(tag)), strict=True), label=label)
    curves.set(xlabel="step", ylabel="loss")
    curves.legend()
    weights.imshow(attention.T, aspect="auto", interpolation="none", origin="lower")
    weights.set(xlabel="frame", ylabel="token")
    weights.set_title(sentence, fontsize=9)
    figure.savefig(path)
    Image.open(path).convert("RGB").quantize(64).save(path, optimize=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("voice", type=Path)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    file = VoiceFile(options.voice)
    engine, lines = open_engine(file, 1), list(filter(str.strip, read_text(options.sentences).splitlines()))
    counts, found = collections.Counter(), collections.defaultdict(list)
    for number, line in enumerate(lines):
        tokens = engine.tokens(read(line, language=file.manifest.language))
        spoken = engine.predict(tokens, np.ones(len(tokens)), engine.default_speaker, np.random.default_rng(number))
        words = sounds_by_word(tokens)
        counts.update([*dict(faults(spoken.attention, words)), *["stopped"] * (not spoken.reached_limit)])
        for key, is_found in spliced(spoken.attention, words) if number < SPLICED_LINES else ():
            found[key].append(is_found)
        if options.picture and not number:
            draw(RunDirectory(options.voice).logs, spoken.attention, line, options.picture)
    print(
        f"Of {len(lines)} sentences:", ", ".join(f"{counts[key]} {key}" for key in ("stopped", "skipped", "repeated"))
    )
    for kind, keys in itertools.groupby(sorted(found), lambda key: key[0]):
        shares = ", ".join(f"{key[1]}: {np.mean(found[key]):.0%}" for key in keys)
        print(f"A {kind} word is found, by its number of sounds (the last is that many or more): {shares}")


if __name__ == "__main__":
    main()
