"""An evaluation as one web page that needs no other file. It is built as a tree, so no text can become markup."""

import base64
import hashlib
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from matplotlib.image import imsave

from parrotlet.audio.files import write_audio
from parrotlet.corpus.features import mel_of
from parrotlet.evaluation.diagnosis import Diagnosis, diagnose
from parrotlet.evaluation.evaluation import Comparison, Evaluation
from parrotlet.evaluation.pictures import SPECTROGRAM_COLOURS
from parrotlet.evaluation.scores import Scored
from parrotlet.evaluation.speaker_similarity import prepared_for_mel
from parrotlet.evaluation.summary import WAYS, Table, counted, results, scores_table, similarity_table, title_of
from parrotlet.files import read_text
from parrotlet.synthesis.speech import Speech
from parrotlet.text.words import Span

_WORST, _SAMPLES, _COMPARED = 5, 3, 3
_HOW_TO_PLAY = "Click a word to play from there. By keyboard, Space plays and pauses, and the arrows move by a word."
_TITLE_END = ": parrotlet evaluation"
_SHORTEST_SCALE_SECONDS = 3.0

_DARKEST, _BRIGHTEST = -1.5, 2.3  # of the normalised mel, 83 dB apart, and the same in every picture


def as_page(evaluation: Evaluation) -> bytes:
    voice, clips = evaluation.voice, evaluation.sentences
    ranked = sorted(
        range(len(clips)), key=lambda index: (-clips[index].errors / clips[index].units, clips[index].quality)
    )
    worst = ranked[: min(_WORST, max(len(clips) // 2, 1))]
    samples = [index for index in range(len(clips)) if index not in worst][:_SAMPLES]
    facts = (voice.description, f"{voice.rate} Hz", counted(len(clips), "sentence"), f"seed {evaluation.options.seed}")
    tiles = (
        tag("div", tag("dt", label), tag("dd", value, tag("small", note))) for label, value, note in results(evaluation)
    )

    def cards(indices: Iterable[int]) -> list[Element]:
        return [_card({"": clips[index]}, voice.language) for index in indices]

    body = [
        tag(
            "header",
            tag("p.kicker", "Evaluation of"),
            tag("h1", title_of(evaluation)),
            _note(" · ".join(filter(None, facts))),
            *([_note(f"This page {recordings_notice(evaluation.comparison)}.")] if evaluation.comparison else []),
        ),
        tag("dl.results", *tiles),
        _diagnosis(diagnose(evaluation)),
        *_section("Samples", _HOW_TO_PLAY, cards(samples)),
        *_section("The worst sentences", "By errors, and then by quality. Misheard words are marked.", cards(worst)),
        *(_comparison(evaluation.comparison, voice.language) if evaluation.comparison else ()),
        tag(
            "details",
            tag("summary", "Every sentence"),
            _every_sentence([clips[index] for index in ranked], voice.language),
        ),
        tag("footer", "Models gave these scores, and they can miss a buzz or a lisp. Listen too."),
    ]
    return _document(title_of(evaluation) + _TITLE_END, body)


def is_report(path: Path) -> bool:
    """Whether `as_page` wrote a file."""
    with path.open("rb") as file:
        return f"{_TITLE_END}</title>".encode() in file.read(10_000)


def recordings_notice(comparison: Comparison) -> str:
    count = min(len(comparison.recorded), _COMPARED)
    return f"holds {count} of the speaker's own recordings: share it only if the speaker agrees"


def _document(title: str, body: Sequence[Element]) -> bytes:
    style, script = (
        read_text(Path(__file__).with_name(name)).replace("\r", "") for name in ("report.css", "report.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    )
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", style),
    ]
    page = tag("html", tag("head", *head), tag("body", tag("main", *body), tag("script", script)), lang="en")
    return f"<!doctype html>\n{tostring(page, 'unicode', 'html')}\n".encode(errors="replace")


def _section(title: str, note: str, content: Sequence[Element]) -> list[Element]:
    return [tag("section", tag("h2", title), _note(note), *content)] if content else []


def _note(text: str) -> Element:
    return tag("p.note", text)


def _diagnosis(diagnosis: Diagnosis) -> Element:
    def step(text: str) -> Element:
        return tag("li", *(tag("code", part) if index % 2 else part for index, part in enumerate(text.split("`"))))

    advice = [tag("h3", "What to do next"), tag("ul", *map(step, diagnosis.advice))] if diagnosis.advice else []
    evidence = [tag("p", line) for line in diagnosis.evidence]
    return tag(f"section.diagnosis.{diagnosis.grade}", tag("h2", diagnosis.verdict), *evidence, *advice)


def _comparison(comparison: Comparison, language: str) -> list[Element]:
    trios = list(zip(comparison.recorded, comparison.vocoded, comparison.spoken, strict=True))[:_COMPARED]
    cards = [_card(dict(zip(WAYS, trio, strict=True)), language) for trio in trios]
    similarity = (
        "Smaller is nearer. The vocoder alone gives a floor, and the bundled voices are other people. st is semitones."
    )
    faults = "The speaker; the recording rebuilt from its true mel; and the voice saying the same text."
    return [
        *_section("Speaker similarity", similarity, [_table(similarity_table(comparison))]),
        *_section("Beside the recordings", faults, [_table(scores_table(comparison)), *cards]),
    ]


def _table(table: Table) -> Element:
    rows = (
        tag("tr", tag("th", first, scope="row"), *(tag("td", cell) for cell in rest)) for first, *rest in table.rows
    )
    head = tag("thead", tag("tr", *(tag("th", cell) for cell in table.header)))
    return tag("div.scroll.card", tag("table", head, tag("tbody", *rows)))


def _card(clips: dict[str, Scored], language: str) -> Element:
    """Renderings of one sentence, by their labels. Its marks are those of the last."""
    scale = max(_SHORTEST_SCALE_SECONDS, *(clip.speech.seconds for clip in clips.values()))
    figures = []
    for label, clip in clips.items():
        scores = tag("span.note", f"Quality {clip.quality:.2f} · {clip.speech.seconds:.1f} s")
        caption = tag("figcaption", tag("b", label), " ", scores)
        name = f"{label or 'Sample'}: {clip.speech.source}"
        figures.append(tag("figure", caption, *_player(clip, scale, name), *_transcripts(clip, language)))
    return tag("article.card", _sentence(list(clips.values())[-1], language), *figures)


def _sentence(clip: Scored, language: str) -> Element:
    return tag("p.sentence", *marked(clip.speech.source, _misheard_spans(clip)), lang=language)


def _transcripts(clip: Scored, language: str) -> list[Element]:
    """Only those with an error."""
    lines = []
    for name, recognition in clip.recognitions.items():
        if recognition.errors:
            heard = tag("span", *marked(recognition.transcript, recognition.mistaken), lang=language)
            lines.append(
                tag("p.heard", tag("span.note", f"{name} heard "), heard if recognition.transcript else "nothing")
            )
    return lines


def _every_sentence(clips: Sequence[Scored], language: str) -> Element:
    rows = (
        tag("tr", tag("td", _sentence(clip, language), *_transcripts(clip, language)), tag("td", f"{clip.quality:.2f}"))
        for clip in clips
    )
    head = tag("thead", tag("tr", tag("th", "Worst first"), tag("th", "Quality")))
    return tag("div.card", tag("table", head, tag("tbody", *rows)))


def _player(clip: Scored, scale_seconds: float, label: str) -> list[Element]:
    """Clips of one `scale_seconds`, which fills the width, share a scale of time.

    The picture is the one Tab stop: a browser's own controls would be several.
    """
    speech, misheard = clip.speech, _misheard_spans(clip)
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
    picture = tag("img", src=_data_url("image/jpeg", _spectrogram(speech)), alt="Mel spectrogram")
    style = f"width:{seconds / max(scale_seconds, seconds):.1%};--seconds:{seconds:.3f}"
    strip = tag("div.strip", picture, *words, tag("div.playhead"), style=style, data_seconds=f"{seconds:.3f}")
    strip.attrib |= {"tabindex": "0", "role": "slider", "aria-label": label}
    strip.attrib |= {"aria-valuemin": "0", "aria-valuemax": f"{seconds:.1f}", "aria-valuenow": "0"}
    audio = tag("audio", controls="", tabindex="-1", aria_label=label, src=_data_url("audio/mpeg", _mp3(speech)))
    return [audio, tag("div.scroll", strip)]


def _misheard_spans(clip: Scored) -> list[Span]:
    return [span for recognition in clip.recognitions.values() for span in recognition.misheard]


def _spectrogram(speech: Speech) -> bytes:
    file, mel = io.BytesIO(), mel_of(prepared_for_mel(speech))
    options = {"quality": 92, "subsampling": 0}
    imsave(file, mel.T, _DARKEST, _BRIGHTEST, SPECTROGRAM_COLOURS, "jpeg", "lower", pil_kwargs=options)
    return file.getvalue()


def _mp3(speech: Speech) -> bytes:
    write_audio(file := io.BytesIO(), [speech.samples], speech.rate, "mp3", {}, rewind=True)
    return file.getvalue()


def tag(name: str, *children: Element | str, **attributes: str) -> Element:
    """As in CSS, `p.note` is a `p` of the class `note`. In an attribute's name, `_` stands for `-`."""
    name, *classes = name.split(".")
    element = Element(name, {key.replace("_", "-"): value for key, value in attributes.items()})
    if classes:
        element.set("class", " ".join(classes))
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def marked(text: str, spans: Iterable[Span]) -> list[Element | str]:
    parts: list[Element | str] = []
    done = 0
    for start, end in sorted(spans):
        if end > done:
            parts += [text[done:start], tag("mark", text[max(start, done) : end])]
            done = end
    return [*parts, text[done:]]


def _data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"
