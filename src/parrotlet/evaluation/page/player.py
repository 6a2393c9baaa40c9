"""A clip to play, with its words over its spectrogram."""

import io
from xml.etree.ElementTree import Element

from matplotlib.image import imsave

from parrotlet.audio.files import write_audio
from parrotlet.corpus.mel import mel_of
from parrotlet.evaluation.likeness import as_fast_voice_hears
from parrotlet.evaluation.page.elements import data_url, tag
from parrotlet.evaluation.pictures import SPECTROGRAM_COLOURS
from parrotlet.evaluation.scores import Scored
from parrotlet.synthesis.speech import Speech
from parrotlet.text.words import Span

_DARKEST, _BRIGHTEST = -1.5, 2.3  # of the normalised mel, 83 dB apart, and the same in every picture


def player(clip: Scored, scale_seconds: float, label: str) -> list[Element]:
    """Clips of one `scale_seconds`, which fills the width, share a scale of time.

    The picture is the one Tab stop: a browser's own controls would be several.
    """
    speech, misheard = clip.speech, misheard_spans(clip)
    seconds = max(speech.seconds, 0.01)
    words = [
        tag(
            "button.wrong" if any(start < word.span[1] and word.span[0] < end for start, end in misheard) else "button",
            tag("span", word.written),
            style=f"left:{word.start / seconds:.2%};width:{(word.end - word.start) / seconds:.2%}",
            title=f"{word.spoken}: {word.start:.2f} to {word.end:.2f} s",
            data_start=f"{word.start:.3f}",
            tabindex="-1",
        )
        for word in speech.words
    ]
    picture = tag("img", src=data_url("image/jpeg", _spectrogram(speech)), alt="Mel spectrogram")
    style = f"width:{seconds / max(scale_seconds, seconds):.1%};--seconds:{seconds:.3f}"
    strip = tag("div.strip", picture, *words, tag("div.playhead"), style=style, data_seconds=f"{seconds:.3f}")
    strip.attrib |= {"tabindex": "0", "role": "slider", "aria-label": label}
    strip.attrib |= {"aria-valuemin": "0", "aria-valuemax": f"{seconds:.1f}", "aria-valuenow": "0"}
    audio = tag("audio", controls="", tabindex="-1", aria_label=label, src=data_url("audio/mpeg", _mp3(speech)))
    return [audio, tag("div.scroll", strip)]


def misheard_spans(clip: Scored) -> list[Span]:
    return [span for hearing in clip.hearings.values() for span in hearing.misheard]


def _spectrogram(speech: Speech) -> bytes:
    file, mel = io.BytesIO(), mel_of(as_fast_voice_hears(speech))
    options = {"quality": 92, "subsampling": 0}
    imsave(file, mel.T, _DARKEST, _BRIGHTEST, SPECTROGRAM_COLOURS, "jpeg", "lower", pil_kwargs=options)
    return file.getvalue()


def _mp3(speech: Speech) -> bytes:
    write_audio(file := io.BytesIO(), [speech.samples], speech.rate, "mp3", {}, rewind=True)
    return file.getvalue()
