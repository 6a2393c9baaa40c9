import argparse
import base64
import html.parser
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import soundfile
from playwright.sync_api import sync_playwright

from parrotlet.cli import evaluate
from parrotlet.errors import ParrotletError
from parrotlet.voices.file import MANIFEST, write_voice

IMPORTED = Path(__file__).parents[1] / "data/imported/format1.voice"
SUMMARY = Path(__file__).parents[1] / "data/evaluation-format1.json"
MARKUP = '</title><script>alert("x")</script>'


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(scorers, monkeypatch, capsys):
    monkeypatch.setattr("parrotlet.evaluation.scorers.load_scorers", lambda *_: scorers)
    monkeypatch.setattr(evaluate, "require", lambda *_: None)
    monkeypatch.setattr("torch.set_num_threads", lambda count: None)

    def run(*arguments, sentences="The boat is late.\nThe coat is late."):
        Path("s.txt").write_text(sentences, "utf-8")
        evaluate.configure(parser := argparse.ArgumentParser())
        evaluate.run(parser.parse_args(["--sentences", "s.txt", "--threads", "1", *map(str, arguments)]))
        output, run.told = capsys.readouterr()
        return output

    return run


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text.append((self.tags[-1][0] if self.tags else "", data))

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


def paths_in(data, path=""):
    """Where the values of a summary are. Programs that read a stored one must find them in a new one too."""
    if isinstance(data, list) and data and isinstance(data[0], dict):
        return paths_in(data[0], path)
    if isinstance(data, dict):
        return {each for key, value in data.items() for each in paths_in(value, f"{path}/{key}")}
    return {path}


def test_without_recordings(run, wren):
    output = run("wren")
    assert "62.5% by deaf" in output
    assert "The voice is poor: it has 62% word errors" in output
    assert "there is no telling" in output
    page = Page("wren-evaluation.html")
    assert ("mark", "coat") in page.text
    assert all(attributes["src"].startswith("data:") for _, attributes in page.tags if "src" in attributes)
    assert not any("href" in attributes for _, attributes in page.tags)
    sample = wren.say("The boat is late.", seed=0)
    samples, rate = soundfile.read(io.BytesIO(base64.b64decode(page.all("audio")[0]["src"].partition(",")[2])))
    assert len(samples) / rate == pytest.approx(sample.seconds, abs=0.1)
    starts = [float(button["data-start"]) for button in page.all("button")[:4]]
    assert starts == pytest.approx([word.start for word in sample.words], abs=1e-3)


def test_with_recordings_of_another_voice(run, wren_corpus):
    data = json.loads(run("finch", "--recordings", wren_corpus, "--json", "-o", "page.html"))
    recordings = data["recordings"]
    for measure, far in recordings["spoken"]["distances"].items():
        assert recordings["bundled"]["wren"]["distances"][measure] < far / 2
        assert recordings["vocoded"]["distances"][measure] < far
    assert "The voice is not clearly nearer to the speaker than wren is." in data["diagnosis"]["evidence"]
    assert "of the speaker's own recordings" in run.told
    assert paths_in(json.loads(SUMMARY.read_text("utf-8"))) <= paths_in(data)
    assert data["speed"]["times_real_time"] > 0
    assert len(Page("page.html").all("audio")) == 2 + 3 * len(recordings["recorded"]["sentences"])


def test_a_page_that_was_not_named_is_replaced_only_if_it_is_a_report(run):
    run("wren")
    run("wren")
    Path("wren-evaluation.html").write_text("My notes")
    with pytest.raises(ParrotletError, match=r"wren-evaluation\.html"):
        run("wren")
    assert Path("wren-evaluation.html").read_text() == "My notes"


def test_the_page_in_a_browser(run):
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("PARROTLET_NEEDS_BROWSER") else pytest.skip)("chromium is not on PATH")
    sentence = "The boat is late, and the people on the pier have started to wonder whether it will come at all."
    run("wren", sentences=f"{sentence}\nThe boat is late.")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path).new_page(viewport={"width": 400, "height": 800})
        page.goto(Path("wren-evaluation.html").resolve().as_uri())
        stops = []
        for _ in range(3):
            page.keyboard.press("Tab")
            stops.append(page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.tagName"))
        assert stops == ["Sample: The boat is late.", f"Sample: {sentence}", "SUMMARY"]

        for key in ("Shift+Tab", *["ArrowRight"] * 15, "Space"):
            page.keyboard.press(key)
        playhead = page.locator(".playing .playhead")
        playhead.wait_for()
        assert page.locator("audio").last.evaluate("audio => audio.currentTime") > 3
        assert 0 < playhead.bounding_box()["x"] < 400


def test_mandarin(run):
    assert "Syllable errors" in run("myna", sentences="外面下雨了。")
    assert any(tag == "mark" and "雨" in text for tag, text in Page("myna-evaluation.html").text)


@pytest.mark.filterwarnings("ignore::parrotlet.errors.ParrotletWarning")
def test_an_imported_voice(run, wren_corpus):
    data = json.loads(run(IMPORTED, "--recordings", wren_corpus, "--json", "--clips", "1"))
    assert data["recordings"]["spoken"]["distances"]["spectrum_db"] > 3
    assert len(data["recordings"]["vocoded"]["sentences"]) == 1


@pytest.mark.filterwarnings("ignore::parrotlet.errors.ParrotletWarning")
def test_users_text_stays_text(run, wren):
    with zipfile.ZipFile(wren.file.path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if name != MANIFEST}
    write_voice("odd.voice", wren.file.manifest._replace(name=MARKUP + "\x1b[2J", description=MARKUP), parts)
    assert "\x1b" not in run("odd.voice", sentences=f'Say {MARKUP} & " onclick="go <img src=x>.')
    page = Page("odd-evaluation.html")
    assert (len(page.all("script")), len(page.all("img"))) == (1, 1)
    assert not any("onclick" in attributes for _, attributes in page.tags)
    assert ("h1", MARKUP + "\x1b[2J") in page.text
    assert ("b", "boat") not in page.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "s.txt"], "ends in .html"),
        (["-o", "nowhere/page.html"], "folder does not exist"),
        (["--speaker", "ann"], "unknown speaker 'ann'"),
        (["--clips", "0"], "at least 1"),
        (["--recordings", "nowhere"], "nowhere"),
    ],
)
def test_bad_options_write_nothing(run, tmp_path, arguments, message):
    with pytest.raises(ParrotletError, match=message):
        run("wren", *arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["s.txt"]


@pytest.mark.parametrize(
    ("module", "command", "extra"),
    [("rapidfuzz", "evaluate wren", "evaluate"), ("torch", "evaluate wren", "evaluate"), ("scipy", "check .", "train")],
)
def test_a_missing_module_names_its_extra(module, command, extra):
    code = f"""
import sys
class Lacking:
    def find_spec(name, *_):
        if name == {module!r}:
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Lacking)
from parrotlet.cli import main
sys.exit(main({command.split()}))"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    [line] = result.stderr.splitlines()
    assert line.startswith(f"parrotlet: {module} is not installed. To add parrotlet's [{extra}] extra, run: ")
