"""Predicted quality, intelligibility and word times of the bundled voices.

    python benchmarks/quality.py HARVARD.txt FOLDER [sentences] [fast] [words] [onsets] [mandarin]

Every ninth line of HARVARD.txt is spoken. The clips stay in FOLDER, to be listened to. Needs the `train` extra, and
scipy, transformers, jiwer, pypinyin and distillmos. It downloads three recognisers from huggingface.co.
"""

import contextlib
import functools
import io
import random
import re
import string
import sys
import types
from pathlib import Path
from unittest import mock

import jiwer
import numpy as np
import torch
import transformers
from scipy.signal import butter, resample_poly, sosfiltfilt

import parrotlet
from parrotlet.convert.fast_voice import model_of
from parrotlet.synthesis.fast.tokens import tokens_of

WAV2VEC2, WHISPER_BASE, WHISPER_SMALL = "facebook/wav2vec2-base-960h", "openai/whisper-base", "openai/whisper-small"
ENGLISH_VOICES = ("wren", "finch")
load = functools.cache(parrotlet.load)


@functools.cache
def recogniser(name):
    return transformers.pipeline("automatic-speech-recognition", name)


@functools.cache
def quality_model():
    with mock.patch.dict(sys.modules, torchaudio=types.ModuleType("torchaudio")):  # only its command line uses that
        import distillmos
    with contextlib.redirect_stdout(io.StringIO()):
        return distillmos.ConvTransformerSQAModel().eval()


def for_listeners(speech):
    """At 16 kHz, with the same silence around every clip, since its length sways the quality score."""
    level = np.abs(speech.samples)
    first, *_, last = np.flatnonzero(level > level.max() / 100)
    margin = speech.rate // 20
    return np.pad(resample_poly(speech.samples[max(first - margin, 0) : last + margin], 16_000, speech.rate), 3200)


def heard(speech, name, language="en"):
    options = {"generate_kwargs": {"language": language, "num_beams": 1}} if "whisper" in name else {}
    return recogniser(name)(for_listeners(speech), **options)["text"]


def units(text, language):
    """Words, or for Mandarin toneless syllables."""
    if language == "zh":
        import pypinyin

        return " ".join(pypinyin.lazy_pinyin("".join(filter(str.isalnum, text))))
    return " ".join(re.findall("[a-z0-9]+", re.sub("['’]", "", text.lower())))


def score(folder, lines, say, listeners=(WAV2VEC2, WHISPER_BASE), language="en"):
    speeches = [say(line) for line in lines]
    folder.mkdir(parents=True, exist_ok=True)
    for index, speech in enumerate(speeches):
        speech.save(folder / f"{index}.wav")
    quality = np.mean([float(quality_model()(torch.from_numpy(for_listeners(each))[None])) for each in speeches])
    report = [f"Distill-MOS {quality:.2f}"]
    for name in listeners:
        transcripts = [units(heard(speech, name, language), language) for speech in speeches]
        report.append(f"{name} {jiwer.wer([units(line, language) for line in lines], transcripts):.1%}")
    print(f"{folder.name}:", ", ".join(report), flush=True)


def in_float(voice):
    """The PyTorch model as it was trained, with none of the engine's remedies or savings."""
    model, symbols = model_of(voice.file), voice.file.manifest.settings["symbols"]
    torch.manual_seed(0)

    def say(line):
        ids = torch.tensor([(symbols.index(symbol), tone) for symbol, tone in tokens_of(parrotlet.read(line)).phones])
        return parrotlet.Speech(model(*ids.T)[0].numpy(), voice.rate)

    return say


def sentences(lines, folder):
    score(folder / "wren-float", lines, in_float(load("wren")))
    for name in ENGLISH_VOICES:
        score(folder / name, lines, functools.partial(load(name).say, seed=0))


def fast(lines, folder):
    score(folder / "wren-1.7", lines, functools.partial(load("wren").say, seed=0, speed=1.7), [WHISPER_BASE])


def mandarin(_, folder):
    lines = (Path(__file__).parent / "texts/mandarin.txt").read_text("utf-8").splitlines()
    score(folder / "myna-float", lines, in_float(load("myna")), [])
    score(folder / "myna", lines, functools.partial(load("myna").say, seed=0), [WHISPER_SMALL], "zh")


def vocabulary(lines):
    return sorted({word for line in lines for word in re.findall(r"\b[a-z]{4,}\b", line)})


def words(lines, _):
    """One word alone. It is heard right if the transcript sounds the same, as "sea" does for "C"."""

    def sound(text):
        return re.sub(r"[\d ]", "", "".join(word.pronunciation for word in parrotlet.read(text)))

    sets = {"words": random.Random(0).sample(vocabulary(lines), 60), "letters": string.ascii_uppercase}
    for name in ENGLISH_VOICES:
        for kind, items in sets.items():
            transcripts = {item: heard(load(name).say(item, seed=0), WHISPER_BASE).strip() for item in items}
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
def main(harvard, folder, *names):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    measures = {measure.__name__: measure for measure in (sentences, fast, words, onsets, mandarin)}
    for name in names or measures:
        measures[name](Path(harvard).read_text("utf-8").splitlines()[::9], Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
