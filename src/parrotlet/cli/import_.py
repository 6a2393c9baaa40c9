"""Make a voice from an acoustic model and a vocoder: those of Parakeet, of PaddleSpeech or of other voices."""

import argparse

from parrotlet.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "acoustic",
        metavar="ACOUSTIC",
        nargs="?",
        help="a Tacotron2, TransformerTTS or FastSpeech2: its zip, folder or checkpoint; or a voice. "
        "Without one, the voice is the vocoder alone",
    )
    add("--vocoder", required=True, help="a WaveFlow, HiFiGAN or Parallel WaveGAN in any of those forms; or a voice")
    add("-o", "--output", required=True, metavar="FILE", help="the voice file to write")
    add("--speaker", metavar="NAME", help="who speaks by default, in a model with several speakers")
    add("--speaker-embedding", metavar="FILE.npy", help="who speaks, for a model that takes an embedding")
    add("--reduction-factor", type=int, metavar="R", help="a TransformerTTS's, if its checkpoint has been renamed")
    add("--licence", help="to record in the voice")


def run(arguments: argparse.Namespace) -> None:
    from parrotlet.convert.importing import import_vocoder, import_voice

    options = {name: getattr(arguments, name) for name in ("speaker", "speaker_embedding", "reduction_factor")}
    if arguments.acoustic is not None:
        manifest = import_voice(
            arguments.acoustic, arguments.vocoder, arguments.output, **options, licence=arguments.licence
        )
    elif given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"--{given[0].replace('_', '-')} is for an acoustic model, and none was given")
    else:
        manifest = import_vocoder(arguments.vocoder, arguments.output, licence=arguments.licence)
    speakers = f", {len(manifest.speakers)} speakers" if manifest.speakers else ""
    print(f"Wrote {arguments.output}: {manifest.description}, {manifest.language}, {manifest.rate} Hz{speakers}")
