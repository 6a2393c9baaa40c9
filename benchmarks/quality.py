"""Predicted quality, intelligibility and word times of the bundled voices.

    python benchmarks/quality.py HARVARD.txt FOLDER [sentences] [fast] [words] [onsets] [mandarin] [peers]

Every ninth line of HARVARD.txt is spoken. The clips stay in FOLDER, to be listened to. Needs the `evaluate` extra,
and downloads three recognisers from huggingface.co. `peers` scores what engines.py left in folders under FOLDER/peers.
"""

import argparse
import functools
import random
import re
import string
from pathlib import Path

import numpy as np
import soundfile
import torch
from scipy.signal import butter, sosfiltfilt

import parrotlet
from parrotlet.convert.fast_voice import model_of
from parrotlet.evaluation import scores
from parrotlet.evaluation.scorers import load_scorers
from parrotlet.evaluation.sentences import sentences_for
from parrotlet.text.tokens import tokens_of

ENGLISH_VOICES = ("wren", "finch")
load = functools.cache(parrotlet.load)


@functools.cache
def scorers(language, names):
    return load_scorers(language, names, print)


def score(folder, lines, say, recognisers=None, language="en"):
    speeches = [say(line) for line in lines]
    folder.mkdir(parents=True, exist_ok=True)
    for index, speech in enumerate(speeches):
        speech.save(folder / f"{index}.wav")
    scored = scores.score(speeches, language, scorers(language, recognisers))
    errors = [f"{name} {rate:.1%}" for name, rate in scores.error_rates(scored).items()]
    print(f"{folder.name}: Distill-MOS {scores.mean_quality(scored):.2f}", *errors, sep=", ", flush=True)


def in_float(voice):
    """The PyTorch model as it was trained, with none of the engine's remedies or savings."""
    model, symbols = model_of(voice.file), voice.file.manifest.settings["symbols"]
    torch.manual_seed(0)

    def say(line):
        ids = torch.tensor([(symbols.index(symbol), tone) for symbol, tone in tokens_of(parrotlet.read(line)).phones])
        return parrotlet.Speech(model(*ids.T)[0].numpy(), voice.rate, source=line)

    return say


def sentences(lines, folder):
    score(folder / "wren-float", lines, in_float(load("wren")))
    for name in ENGLISH_VOICES:
        score(folder / name, lines, functools.partial(load(name).say, seed=0))


def peers(lines, folder):
    for own in sorted(folder.glob("peers/*")):
        clips = {line: soundfile.read(own / f"{index}.wav", dtype="float32") for index, line in enumerate(lines)}
        score(own, lines, lambda line, clips=clips: parrotlet.Speech(*clips[line], source=line))


def fast(lines, folder):
    score(folder / "wren-1.7", lines, functools.partial(load("wren").say, seed=0, speed=1.7), ("whisper-base",))


def mandarin(_, folder):
    lines = sentences_for("zh")
    score(folder / "myna-float", lines, in_float(load("myna")), (), "zh")
    score(folder / "myna", lines, functools.partial(load("myna").say, seed=0), language="zh")


def vocabulary(lines):
    return sorted({word for line in lines for word in re.findall(r"\b[a-z]{4,}\b", line)})


def words(lines, _):
    """One word alone. It is heard right if the transcript sounds the same, as "sea" does for "C"."""

    def sound(text):
        return re.sub(r"[\d ]", "", "".join(word.pronunciation for word in parrotlet.read(text)))

    hear = scorers("en", ("whisper-base",)).recognisers["whisper-base"]
    sets = {"words": random.Random(0).sample(vocabulary(lines), 60), "letters": string.ascii_uppercase}
    for name in ENGLISH_VOICES:
        for kind, items in sets.items():
            transcripts = {item: hear([scores.for_scorers(load(name).say(item, seed=0))])[0] for item in items}
            wrong = {item: text for item, text in transcripts.items() if sound(item) != sound(text)}
            print(f"{name}, single {kind}: {len(items) - len(wrong)} of {len(items)} right; wrong: {wrong}", flush=True)


def onsets(lines, _):
    """Word starts against two things that can be found in the audio alone."""
    for name in ENGLISH_VOICES:
        voice, after_pause, hiss = load(name), [], []
        pick = random.Random(0)
        lists = [", ".join(pick.sample(vocabulary(lines), 4)) for _ in range(30)]
        high_pass = butter(6, 3500, "high", fs=voice.rate, output="sos")
        for line in [*lines, *lists]:
            speech, read = voice.say(line, seed=0), parrotlet.read(line)
            for timed, word, before in zip(speech.words, read, [None, *read], strict=False):
                if before is None or before.punctuation:  # sound after silence: 30 dB below the loudest
                    after_pause.append(onset_error(speech.samples, speech.rate, timed.start, 0.03))
                elif word.phones[0][0].symbol in "sʃ" and before.phones[-1][-1].symbol not in "szʃʒʧʤtdkfθ":
                    hiss.append(onset_error(sosfiltfilt(high_pass, speech.samples), speech.rate, timed.start, 0.3))
        for kind, errors in (("after a pause", after_pause), ("of s and sh inside a phrase", hiss)):
            share, bias = np.mean(np.abs(errors) <= 0.05), 1000 * np.median(errors)
            print(f"{name}, {len(errors)} onsets {kind}: {share:.0%} within 50 ms, median error {bias:+.0f} ms")


def onset_error(samples, rate, start, threshold):
    """How late `start` is: from where the level last rises through `threshold` of its peak in the next 200 ms."""
    level = np.sqrt(np.convolve(samples**2, np.ones(rate // 100), "same"))
    begin = round(start * rate)
    peak = begin + level[begin : begin + rate // 5].argmax()
    loud = level[: peak + 1] > threshold * level[peak]
    # A stop's closure or a dip inside the word is short. What came before the word is 40 ms of quiet.
    quiet_run = np.convolve(~loud, np.ones(rate // 25))[: peak + 1] >= np.minimum(np.arange(peak + 1) + 1, rate // 25)
    return start - max(np.flatnonzero(quiet_run), default=0) / rate


@torch.inference_mode()
def main():
    measures = {measure.__name__: measure for measure in (sentences, fast, words, onsets, mandarin, peers)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("harvard", type=Path, metavar="HARVARD.txt")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("names", nargs="*", metavar="MEASURE", help="default: all")
    options = parser.parse_args()
    for name in options.names or measures:
        measures[name](options.harvard.read_text("utf-8").splitlines()[::9], options.folder)


if __name__ == "__main__":
    main()
