"""Exporting is slow, so each model of the fixtures is exported once, whichever tests ask for it."""

import hashlib

import pytest

from parrotlet.convert.two_stage import graphs


@pytest.fixture(scope="session", autouse=True)
def _export_each_model_once():
    done = {}

    def remembering(export):
        def remembered(*modules):
            weights = b"".join(
                x.numpy().tobytes() for module in modules if module for x in module.state_dict().values()
            )
            key = repr(modules[0].config), hashlib.sha256(weights).digest()
            if key not in done:
                done[key] = export(*modules)
            return done[key]

        return remembered

    with pytest.MonkeyPatch.context() as patch:
        for name in ("tacotron2", "transformer_tts", "fastspeech2", "generator", "waveflow"):
            patch.setattr(graphs, f"export_{name}", remembering(getattr(graphs, f"export_{name}")))
        yield
