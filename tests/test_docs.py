"""The README and the manual, with their examples taken from the pages themselves."""

import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from parrotlet.cli.main import COMMANDS, parser_of

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
OTHER_PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for pattern in ("CONTRIBUTING.md", "benchmarks/**/*.md", "recipes/**/*.md")
    for path in sorted(ROOT.glob(pattern))
}
EVERY_PAGE = PAGES | OTHER_PAGES
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
BOOK = {
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
    "book.opf": """<package><metadata/><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>
        </manifest><spine><itemref idref="a"/></spine></package>""",
    "a.xhtml": "<html><body><h1>One</h1><p>Zorblax began.</p><h1>Two</h1><p>It ended.</p></body></html>",
}


def blocks(page, *kinds):
    return [code for kind, code in FENCED.findall(EVERY_PAGE[page]) if kind in kinds]


def commands(page):
    """The words after `parrotlet` in each shell example, up to a pipe or a comment."""
    shell = "".join(blocks(page, "", "sh")).replace("\\\n", "")
    lines = re.findall(rf"(?:^|[|&] |-m )parrotlet ((?:{'|'.join(COMMANDS)})\b[^|#>\n]*)", shell, re.M)
    return [shlex.split(line) for line in lines]


def needs_only_the_examples_files(words):
    unmet = [word for word in words if word.endswith(".voice") or word.startswith("cuda")]
    return words[0] in ("say", "read", "voices") and not unmet


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    Path("prompts.csv").write_text("name,text\nhold,Please hold.\n", "utf-8")
    Path("film.srt").write_text("1\n00:00:01,000 --> 00:00:03,000\nWho is there?\n", "utf-8")
    Path("notes.md").write_text("# Notes\n\nBuy *two* pears.\n", "utf-8")
    [lexicon] = [code for code in blocks("docs/pronunciation.md", "") if code.startswith("# my-words.txt")]
    Path("my-words.txt").write_text(lexicon, "utf-8")
    with zipfile.ZipFile("book.epub", "w") as book:
        for name, content in BOOK.items():
            book.writestr(name, content)
    for name, fixture in {"tacotron2": "tacotron2_nostop", "waveflow": "waveflow"}.items():
        shutil.copytree(ROOT / "tests/data/reference" / fixture, name)
    return tmp_path


# The server's example runs in its own tests. A block marked `py` is an excerpt, and is not run.
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python") and page != "docs/server.md"])
@pytest.mark.filterwarnings("ignore::parrotlet.ParrotletWarning")  # random weights never stop
def test_python_examples_run(page, folder):
    names = {"__name__": "example"}
    for code in blocks(page, "python"):
        exec(compile(code, page, "exec"), names)


@pytest.mark.parametrize(
    "words",
    sorted({tuple(words) for page in PAGES for words in commands(page) if needs_only_the_examples_files(words)}),
    ids=lambda words: ascii(" ".join(words)),
)
def test_commands_run(words, folder):
    if any(word.endswith(".m4b") for word in words) and not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    if words[0] == "say" and "-o" not in words:  # there may be no speaker
        words += ("-o", "-")
    before = set(folder.iterdir())
    result = subprocess.run([sys.executable, "-m", "parrotlet", *words], input=b"Piped text.", capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout or set(folder.iterdir()) > before


@pytest.mark.parametrize("page", [page for page in EVERY_PAGE if commands(page)])
def test_every_command_parses(page):
    for name, *options in commands(page):
        assert parser_of(name).parse_args(options).run


def test_every_option_is_in_the_manual():
    options = {option for name in COMMANDS for option in re.findall(r"--[a-z-]+", parser_of(name).format_usage())}
    assert options - set(re.findall(r"--[a-z-]+", "".join(PAGES.values()))) == set()


def test_the_manual_is_short():
    assert len(" ".join(PAGES.values()).split()) < 20_000


def test_the_worked_example_is_included_in_its_page():
    assert '--8<-- "docs/examples/own_model.py"\n' in blocks("docs/extending.md", "py")


def test_the_site_lists_every_page():
    navigation = tomllib.loads((ROOT / "zensical.toml").read_text("utf-8"))["project"]["nav"]
    pages = {path.relative_to(ROOT / "docs").as_posix() for path in ROOT.glob("docs/**/*.md")}
    assert set(re.findall(r"[\w/-]+\.md", str(navigation))) == pages


@pytest.mark.parametrize(("package", "page"), [("", "speech"), (".models", "models"), (".training", "training")])
def test_the_reference_has_every_public_name(package, page):
    rendered = re.findall(r"^::: (.*)", (ROOT / f"docs/reference/{page}.md").read_text("utf-8"), re.M)
    module = importlib.import_module(f"parrotlet{package}")
    assert {f"{module.__name__}.{name}" for name in module.__all__} <= set(rendered)


@pytest.mark.parametrize("page", EVERY_PAGE)
def test_the_source_files_that_a_page_names_exist(page):
    tops = "|".join(path.name for path in ROOT.glob("src/parrotlet/[a-z]*/"))
    named = re.findall(rf"[` ]((?:{tops}|benchmarks|deploy|recipes|tests)/[\w/.@-]*(?:\.\w+|/))[` ]", EVERY_PAGE[page])
    homes = [ROOT, ROOT / "src/parrotlet", (ROOT / page).parent]
    assert [path for path in named if not any((home / path).exists() for home in homes)] == []


@pytest.mark.parametrize("page", EVERY_PAGE)
def test_a_page_holds_no_trap(page):
    prose = FENCED.sub("", EVERY_PAGE[page])
    shell = "\n".join([*blocks(page, "", "sh"), *re.findall(r"`(parrotlet [^`]*)`", prose)])
    quoted = re.findall(r"""'[^'\n]*'|("[^"\n]*")""", shell)
    assert [text for text in quoted if re.search(r"\$\d", text)] == [], "a shell would swallow the price"

    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    named = re.findall(r"pip install [^`\n]*?\[([a-z,-]+)\]", EVERY_PAGE[page])
    assert {extra for names in named for extra in names.split(",")} <= set(extras)
    assert not re.search(r"""pip install ["']?parrotlet(\[\w+\])?["'`\n]""", EVERY_PAGE[page]), "it is on no index"

    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose)):
        target = Path(os.path.normpath((ROOT / page).parent / path)) if path else ROOT / page
        assert target.exists(), path
        if (
            anchor and target.parent.name != "reference"
        ):  # those anchors exist only in the site, whose build checks them
            headings = re.findall(r"^#+ (.*)", FENCED.sub("", target.read_text("utf-8")), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings], path
