"""Corpora of any size, made of links to the recordings of a real one."""

import itertools

AUDIO_SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3")


def rows_of(corpus):
    """The recordings and their texts, which a metadata.csv gives as name|text."""
    audio = {path.stem: path for path in corpus.rglob("*") if path.suffix in AUDIO_SUFFIXES}
    rows = [line.split("|") for line in (corpus / "metadata.csv").read_text("utf-8").splitlines()]
    return [(audio[name], text) for name, *_, text in rows]


def link_corpus(folder, rows):
    folder.mkdir()
    for index, (path, _) in enumerate(rows):
        (folder / f"clip{index}{path.suffix}").symlink_to(path.resolve())
    (folder / "metadata.csv").write_text("".join(f"clip{i}|{text}\n" for i, (_, text) in enumerate(rows)), "utf-8")


class Corpus:
    def __init__(self, source, folder):
        self._source, self._folder = source, folder

    def of(self, clips):
        folder = self._folder / f"corpus-{clips}"
        if not folder.exists():
            link_corpus(folder, self._rows(clips))
        return folder

    def transcripts(self, clips):
        path = self._folder / f"transcripts-{clips}.txt"
        path.write_text("\n\n".join(text for _, text in self._rows(clips)), "utf-8")
        return path

    def _rows(self, clips):
        return list(itertools.islice(itertools.cycle(rows_of(self._source)), clips))
