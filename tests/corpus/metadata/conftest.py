import pytest


@pytest.fixture
def corpus(tmp_path):
    """Makes empty clips by their paths, and text files from a mapping."""

    def corpus(clips, texts=()):
        root = tmp_path / "corpus"
        root.mkdir(exist_ok=True)
        for name, content in (dict.fromkeys(clips.split(), "") | dict(texts)).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return corpus


@pytest.fixture(autouse=True)
def without_ffmpeg(monkeypatch):
    """So that listings are the same on every machine."""
    monkeypatch.setattr("parrotlet.corpus.metadata.claims.has_ffmpeg", lambda: False)
