"""Quality, errors and similarity of voices that were trained on recordings.

    python benchmarks/own_voice.py --en <(awk 'NR % 9 == 1' HARVARD.txt) --cache scores.json \\
        --voice slt.voice arctic-slt wren --voice bdl.voice arctic-bdl finch

Needs the `evaluate` extra, and for similarity Resemblyzer, whose speaker encoder is independent of parrotlet:
`pip install webrtcvad-wheels && pip install --no-deps resemblyzer`.
"""

import argparse
import functools
import hashlib
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

import parrotlet
from parrotlet.corpus.recording import streamed
from parrotlet.corpus.source import Corpus, Source
from parrotlet.evaluation.recordings import recordings_for
from parrotlet.evaluation.scorers import load_scorers
from parrotlet.evaluation.scores import Scorers, error_rates, for_scorers, mean_quality, score
from parrotlet.evaluation.sentences import sentences_for
from parrotlet.evaluation.speaker_similarity import (
    cepstral_distance,
    pitch_distance,
    speaker_features,
    spectrum_distance,
)
from parrotlet.evaluation.summary import Table, in_columns

RECOGNISERS = {"en": "wav2vec2", "zh": "whisper-small"}
RATED_RECORDINGS, HELD_OUT_CLIPS = 80, 12


class Trained(NamedTuple):
    voice: parrotlet.Voice
    corpus: Path
    base: parrotlet.Voice

    @property
    def name(self):
        return self.voice.file.path.stem


def remembering(language, memory):
    """Scorers that hear no clip twice, and are opened only if there is a new one."""
    name = RECOGNISERS[language]
    real = functools.cache(lambda: load_scorers(language, [name], print))

    def recalled(kind, clips, listen):
        keys = [f"{kind} {hashlib.sha256(clip.data).hexdigest()[:24]}" for clip in clips]
        if new := {key: clip for key, clip in zip(keys, clips, strict=True) if key not in memory}:
            memory.update(zip(new, listen(list(new.values())), strict=True))
        return [memory[key] for key in keys]

    return Scorers(
        lambda clip: recalled("quality", [clip], lambda clips: map(real().quality, clips))[0],
        {name: lambda clips: recalled(name, clips, lambda clips: real().recognisers[name](clips))},
    )


def recorded(entry):
    with streamed(entry.audio) as stream:
        return parrotlet.Speech(np.concatenate(list(stream.pieces)), stream.rate)


def print_scores(trained, sentences, memory):
    scorers = {language: remembering(language, memory) for language in RECOGNISERS}
    for each in trained:
        language = each.voice.language
        scored = score([each.voice.say(line, seed=0) for line in sentences[language]], language, scorers[language])
        [(recogniser, errors)] = error_rates(scored).items()
        entries = Corpus(Source(each.corpus)).entries[:RATED_RECORDINGS]
        own = np.mean([scorers[language].quality(for_scorers(recorded(entry))) for entry in entries])
        voice = f"Distill-MOS {mean_quality(scored):.2f}, errors {errors:.1%} by {recogniser}"
        print(f"{each.name}: {voice}, on {len(scored)} sentences; {len(entries)} recordings {own:.2f}", flush=True)


def print_likeness(trained):
    """Within a language both sides say the same held-out texts. Across languages there is no cepstral distance."""
    from resemblyzer import VoiceEncoder, preprocess_wav

    encoder = VoiceEncoder("cpu", verbose=False)
    held_out = {each.corpus: recordings_for(each.voice, Source(each.corpus), HELD_OUT_CLIPS).clips for each in trained}
    languages = {each.corpus: each.voice.language for each in trained}

    @functools.cache
    def heard(voice, corpus):
        """A voice saying the corpus's held-out texts or, with none, its own speaker."""
        clips = [voice.say(clip.source, seed=0) for clip in held_out[corpus]] if voice else held_out[corpus]
        return speaker_features(clips), encoder.embed_speaker([preprocess_wav(for_scorers(clip)) for clip in clips])

    def cells(one, other, same_texts=True):
        (portrait, embedding), (other_portrait, other_embedding) = one, other
        measures = [pitch_distance, spectrum_distance, cepstral_distance][: 2 + same_texts]
        return [
            f"{embedding @ other_embedding:.3f}",
            *(f"{measure(portrait, other_portrait):.1f}" for measure in measures),
        ]

    for each in trained:
        own, speaker, base = (heard(voice, each.corpus) for voice in (each.voice, None, each.base))
        rows = [[f"its speaker ({len(held_out[each.corpus])} clips)", *cells(own, speaker)]]
        rows.append([f"its base, {each.base.name}", *cells(own, base)])
        for corpus, language in languages.items():
            if language != each.voice.language:
                rows.append([corpus.name, *cells(own, heard(None, corpus), same_texts=False), ""])
            elif corpus != each.corpus:
                rows.append([corpus.name, *cells(heard(each.voice, corpus), heard(None, corpus))])
        rows.append(["(its base against its speaker)", *cells(base, speaker)])
        header = [f"{each.name} against", "Embedding, cosine", "Pitch, st", "Spectrum, dB", "Mel cepstrum, dB"]
        print("", *in_columns(Table(header, rows)), sep="\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--voice", nargs=3, metavar=("FILE", "CORPUS", "BASE"), action="append", required=True)
    for language in RECOGNISERS:
        parser.add_argument(f"--{language}", metavar="FILE", help="sentences (default: parrotlet's own)")
    parser.add_argument("--cache", type=Path, metavar="FILE", help="keeps the scorers' answers between runs")
    parser.add_argument("--only", choices=("scores", "similarity"))
    arguments = parser.parse_args()
    load, cache = functools.cache(functools.partial(parrotlet.load, threads=1)), arguments.cache
    trained = [Trained(load(voice), Path(corpus), load(base)) for voice, corpus, base in arguments.voice]
    if arguments.only != "similarity":
        sentences = {language: sentences_for(language, getattr(arguments, language)) for language in RECOGNISERS}
        memory = json.loads(cache.read_bytes()) if cache and cache.exists() else {}
        try:
            print_scores(trained, sentences, memory)
        finally:
            if cache:
                cache.write_text(json.dumps(memory))
    if arguments.only != "scores":
        print_likeness(trained)


if __name__ == "__main__":
    main()
