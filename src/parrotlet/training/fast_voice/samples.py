"""Something to hear and to look at, while a fast voice trains."""

from parrotlet.audio.framing import RATE
from parrotlet.corpus.mel import mel_of
from parrotlet.evaluation.pictures import spectrogram_figure
from parrotlet.models.fast_voice import FastVoice
from parrotlet.training.fast_voice.features import Example
from parrotlet.training.log import Log


def log_sample(log: Log, voice: FastVoice, example: Example, *, pictured: bool) -> None:
    """The voice reads the example's text, with its own timing and pitch."""
    device = next(voice.parameters()).device
    audio = voice(example["phones"].to(device), example["tones"].to(device))[0].cpu().numpy()
    log.audio("voice", audio, RATE)
    if pictured:
        log.audio("recording", example["audio"].float().flatten().numpy(), RATE)
        panels = {"recording": example["mel"].float().numpy(), "voice": mel_of(audio)}
        log.picture("spectrograms", spectrogram_figure(panels))
