"""The cases that make no speech: starting a command, and reading a text."""

import sys

from .case import Case, Sizes
from .interfaces import TEXT, command, python

WORDS, ENTRIES = Sizes.around(10, 5000, "words"), Sizes.around(10, 5000, "entries")
# Loads what is loaded only on demand: the rules for numbers, and the models for homographs and unknown words.
WARM_UP = "import parrotlet; parrotlet.read('On May 4, Dr. Zorblatt read 12% of it.')"


def starts():
    bare = Case("Python alone", command(lambda _: ["-c", "pass"], program=[sys.executable]))
    yield bare
    for line in ("--help", "--version", "say --help", "train --help", "voices", "voices myna"):
        yield Case(f"`{line}`", command(lambda _, line=line: line.split()), against=bare)


def cases(texts):
    def by_command(text, *options):
        return command(lambda size: ["read", "-f", text(size), *options])

    def by_python(text, markup="plain", lexicon=lambda _: None):
        def names(size):
            return {"path": text(size), "markup": markup, "lexicon": lexicon(size)}

        statement = f"parrotlet.read({TEXT}, markup=markup, lexicon=lexicon)"
        return python(WARM_UP, statement, names)

    plain_command = Case("`read`", by_command(texts.plain), WORDS)
    plain_python = Case("`read`", by_python(texts.plain), WORDS)
    yield from (plain_command, plain_python)
    yield Case("`read --json`", by_command(texts.plain, "--json"), WORDS, plain_command)
    for name, text, markup in (
        ("Mandarin", texts.mandarin, "plain"),
        ("both languages", texts.mixed, "plain"),
        ("figures and names", texts.figures, "plain"),
        ("no punctuation", texts.unpunctuated, "plain"),
        ("tiny paragraphs", texts.tiny_paragraphs, "plain"),
        ("Markdown", texts.markdown, "markdown"),
        ("HTML", texts.html, "html"),
        ("SSML", texts.ssml, "ssml"),
    ):
        yield Case(f"`read` {name}", by_command(text), WORDS, plain_command)
        yield Case(f"`read` {name}", by_python(text, markup), WORDS, plain_python)
    yield Case("`read` EPUB", by_command(texts.epub), WORDS, plain_command)
    name = "`read` as many words as a lexicon has entries"
    with_lexicon = command(lambda size: ["read", "-f", texts.plain(size), "--lexicon", texts.lexicon(size)])
    yield Case(name, with_lexicon, ENTRIES, plain_command)
    yield Case(name, by_python(texts.plain, lexicon=texts.lexicon), ENTRIES, plain_python)
