import pytest

from parrotlet.models.features import AudioProcessor, LogMagnitude, LogMelFBank
from tests.reference import ROOT, case, cases, close

PARAKEET = AudioProcessor(22050, 1024, 1024, 256, fmax=8000)


def test_parakeets_mel():
    expected = case("features", "tacotron2")["out"]
    wav = PARAKEET.read_wav(ROOT / "features" / "clip_22050.wav")
    close(wav, expected["wav"])
    close(PARAKEET.mel_filter, expected["mel_filter"], atol=1e-7)
    close(LogMagnitude().transform(PARAKEET.mel_spectrogram(wav)), expected["logmel"], atol=1e-3)


def test_a_recording_at_another_rate_is_resampled():
    original = case("features", "logmelfbank_24000")["in"]["wav"]
    assert len(PARAKEET.read_wav(ROOT / "features" / "clip_24000.wav")) == round(len(original) * 22050 / 24000)


def test_waveflows_framing():
    for group in cases("features", "waveflow").values():
        audio, logmel = PARAKEET.waveflow_example(group["in"]["wav"].numpy())
        close(audio, group["out"]["audio"])
        close(logmel, group["out"]["logmel"], atol=1e-3)


@pytest.mark.parametrize("settings", [(24000, 2048, 300, 1200), (22050, 1024, 256)])
def test_paddlespeechs_mel(settings):
    bank, group = LogMelFBank(*settings), case("features", f"logmelfbank_{settings[0]}")
    close(bank.mel_filter, group["out"]["mel_filter"], atol=1e-7)
    close(bank.get_log_mel_fbank(group["in"]["wav"].numpy()), group["out"]["logmel"], atol=1e-3)
    close(bank.get_log_mel_fbank(group["in"]["wav"].numpy(), base="e"), group["out"]["logmel_base_e"], atol=1e-3)
