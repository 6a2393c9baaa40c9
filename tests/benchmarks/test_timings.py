"""That the benchmark still runs. No time is judged."""

import re
import sys
from pathlib import Path

import pytest

from benchmarks.timings import case, learning, reading, speaking
from benchmarks.timings.__main__ import main
from benchmarks.timings.corpora import Corpus
from benchmarks.timings.texts import Texts
from parrotlet.cli.main import parser_of
from parrotlet.documents.books import open_book

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
ENGLISH = Path(__file__).parents[2] / "benchmarks/texts/paragraphs.txt"


@pytest.fixture
def books(tmp_path):
    (tmp_path / "en.txt").write_text(ENGLISH.read_text("utf-8").replace("\n", "\n\n"), "utf-8")
    (tmp_path / "zh.txt").write_text("今天天气很好。\n\n我们去公园散步吧！", "utf-8")
    return tmp_path / "en.txt", tmp_path / "zh.txt"


def test_a_row_of_each_kind(books, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(case, "MOST_RUNS", 1)
    rows = [
        "`read` Mandarin, Python",
        "SSML, command",
        "Speaking: (WebSocket|Wyoming, streamed)",
        "MP3 chapters, Python",
    ]
    main([*map(str, books), str(tmp_path), "--sizes", "1", "--only", *rows])
    printed = re.findall(r"(?m)^\| [^|]+ \| (command|Python|server) \|.* × ", capsys.readouterr().out)
    assert printed == ["Python", "command", "command", "server", "server", "Python"]


@pytest.mark.parametrize("kind", ["markdown", "html", "ssml", "epub"])
def test_every_markup_has_the_words_of_the_plain_text(books, tmp_path, kind):
    def words(path):
        return [word.written for sentence in open_book(path).sentences() for word in sentence.words]

    texts = Texts(*books, tmp_path)
    heading = [] if kind == "ssml" else ["Chapter", "1"]
    assert words(getattr(texts, kind)(200)) == heading + words(texts.plain(200))


def test_every_command_line_is_valid(books, tmp_path, strangers_corpus, monkeypatch):
    lines = []

    def note(command, **_):
        if command[1:3] == ["-m", "parrotlet"]:
            lines.append(list(map(str, command[3:])))

    for module in ("interfaces", "learning"):
        monkeypatch.setattr(f"benchmarks.timings.{module}.cost_of_command", note)
    texts, own = Texts(*books, tmp_path), learning.OwnVoices(Corpus(strangers_corpus, tmp_path), tmp_path)
    tables = [reading.cases(texts), speaking.features(texts, None), speaking.books(texts), learning.cases(texts, own)]
    for table in [*tables, speaking.voices(texts, own, [])]:
        for each in table:
            if each.interface.name == "command":
                with each.interface.opened() as run:
                    run(each.sizes.counts[0])
    for name, *options in lines:
        parser_of(name).parse_args(options)
    assert {line[0] for line in lines} == {"say", "read", "check", "align", "train", "import", "vocode", "evaluate"}
