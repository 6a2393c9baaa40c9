"""Measure a voice's quality, word errors, speed and similarity, and write a page to listen to."""

import argparse
import json
from pathlib import Path

import parrotlet
from parrotlet.cli.corpus_options import add_layout_options
from parrotlet.cli.progress import progress_bar
from parrotlet.cli.streams import tell
from parrotlet.errors import InputError
from parrotlet.extras import require
from parrotlet.files import replacing, require_place_for
from parrotlet.synthesis.delivery import Delivery
from parrotlet.text.lexicon import Lexicon


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("voice", metavar="VOICE", help="a voice file, or a bundled voice's name")
    add("--recordings", type=Path, metavar="CORPUS", help="the speaker's, for similarity and to find the part at fault")
    add("--sentences", metavar="FILE", help="what to say, one on each line (default: 40 of parrotlet's own)")
    add("-o", "--output", type=Path, metavar="PAGE.html", help="default: VOICE-evaluation.html")
    add("--json", action="store_true", help="print every figure as JSON")
    add("--speaker", metavar="NAME", help="in a voice or a corpus that has several")
    add("--lexicon", type=Path, metavar="FILE", help="your own pronunciations")
    recognisers = ("wav2vec2", "whisper-base", "whisper-small")
    defaults = "default: the first two for English, and the last for Mandarin"
    add("--recogniser", type=str.lower, choices=recognisers, action="append", help=f"may be repeated ({defaults})")
    add("--seed", type=int, default=0, help="of the speech (default: 0)")
    add("--threads", type=int, metavar="N", help="default: one for each core, up to 8")
    group = parser.add_argument_group("with --recordings")
    group.add_argument("--clips", type=int, default=12, metavar="N", help="the most to compare (default: 12)")
    add_layout_options(group)


def run(arguments: argparse.Namespace) -> None:
    voice = parrotlet.load(arguments.voice, threads=arguments.threads)
    page = arguments.output or Path(f"{voice.file.path.stem}-evaluation.html")
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the output is a web page: give a file whose name ends in .html, not {page}")
    if arguments.clips < 1:
        raise InputError(f"--clips must be at least 1, not {arguments.clips}")
    speaker = arguments.speaker if voice.speakers or not arguments.recordings else None  # else it is the corpus's
    Delivery(speaker=speaker).check(voice.speakers)
    lexicon = None if arguments.lexicon is None else Lexicon.of(arguments.lexicon)

    from parrotlet.evaluation.sentences import sentences_for

    sentences = sentences_for(voice.language, arguments.sentences)

    import torch

    from parrotlet.corpus.source import Source
    from parrotlet.evaluation.evaluation import SayOptions, evaluate
    from parrotlet.evaluation.recordings import recordings_for
    from parrotlet.evaluation.report import as_page, is_report, recordings_notice
    from parrotlet.evaluation.scorers import load_scorers
    from parrotlet.evaluation.summary import as_data, as_text

    inputs = (voice.file.path, arguments.sentences, arguments.lexicon, arguments.recordings)
    require_place_for(page, inputs, None if arguments.output else is_report)
    require("evaluate", "distillmos", "transformers")  # which are imported only after the recordings are aligned
    torch.set_num_threads(voice.threads)
    recordings = None
    if arguments.recordings:
        options = {name: getattr(arguments, name) for name in ("columns", "encoding", "lexicon", "speaker")}
        recordings = recordings_for(voice, Source(arguments.recordings, **options), arguments.clips)
    scorers = load_scorers(voice.language, arguments.recogniser, tell)
    with progress_bar() as report:
        evaluation = evaluate(
            voice, sentences, scorers, recordings, SayOptions(speaker, arguments.seed, lexicon), report
        )
    try:
        with replacing(page) as file:
            file.write(as_page(evaluation))
    finally:  # the figures took minutes, so a full disk must not lose them
        print(json.dumps(as_data(evaluation), ensure_ascii=False) if arguments.json else as_text(evaluation))
    if evaluation.comparison:
        tell(f"{page} {recordings_notice(evaluation.comparison)}")
    if not arguments.json:
        print(f"\nListen in {page}")
