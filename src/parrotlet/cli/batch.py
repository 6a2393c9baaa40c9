"""`say --batch`: a file for each row of a table."""

import argparse
from pathlib import Path

from parrotlet.audio.encoding import requested_rate
from parrotlet.audio.files import codec_name
from parrotlet.cli.progress import progress_bar
from parrotlet.cli.streams import tell
from parrotlet.documents.prompts import read_prompts
from parrotlet.errors import InputError
from parrotlet.files import read_text
from parrotlet.gpu import backend_for
from parrotlet.synthesis.batch import BadRowsError, BatchSettings, record_batch
from parrotlet.synthesis.delivery import Delivery
from parrotlet.text.languages import language_named
from parrotlet.text.lexicon import Lexicon
from parrotlet.threads import thread_count
from parrotlet.voices.catalogue import default_voice, find_voice

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def run(arguments: argparse.Namespace) -> None:
    table, output = Path(arguments.batch), arguments.output
    for option, name in (("text", "a TEXT"), ("file", "-f"), ("chapters", "--chapters")):
        if getattr(arguments, option):
            raise InputError(f"--batch takes its texts from the table: leave out {name}")
    if output in (None, "", "-"):
        raise InputError("--batch writes a file for each row: add -o FOLDER")
    if table.suffix.lower() in _WORKBOOKS:
        raise InputError(f"cannot read {table}: save it as CSV")
    settings = _settings(arguments)
    if not (prompts := read_prompts(read_text(table, arguments.encoding))):
        raise InputError(f"{table} has no rows: write a line for each file, as name,text")
    try:
        with progress_bar() as report:
            count = record_batch(
                prompts,
                table,
                Path(output),
                settings,
                [arguments.lexicon],
                lambda done, total: report(done, total, "recording"),
            )
    except BadRowsError as error:
        for fault in error.faults:
            tell(f"{table}, {fault}")
        raise
    print(f"{output}: {count} recorded, {len(prompts) - count} already up to date")


def _settings(arguments: argparse.Namespace) -> BatchSettings:
    language = language_named(arguments.language or "en").code
    voice = default_voice(language) if arguments.voice is None else find_voice(arguments.voice)
    delivery = Delivery(arguments.speed, arguments.pitch, arguments.volume, arguments.seed, arguments.speaker)
    delivery.check(voice.manifest.speakers)
    kind, rate = arguments.format or "wav", arguments.sample_rate
    return BatchSettings(
        voice,
        delivery,
        audio_format=kind,
        sample_rate=None if rate is None else requested_rate(codec_name(kind), rate),
        subtitles=arguments.subtitles,
        language=arguments.language,
        markup=arguments.markup or "plain",
        lexicon=None if arguments.lexicon is None else Lexicon.of(arguments.lexicon, arguments.encoding),
        dialogue_voice=None if arguments.dialogue_voice is None else find_voice(arguments.dialogue_voice),
        threads=thread_count(arguments.threads),
        backend=backend_for(arguments.device),
    )
