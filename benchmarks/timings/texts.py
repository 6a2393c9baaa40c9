"""Files of any number of words, cut from two books. The same number gives the same words in every markup."""

import functools
import html
import itertools
import random
import re
import zipfile

CHARACTERS_PER_WORD = 1.4  # of Mandarin, for speech of about the same length
CHAPTER_WORDS = 2500
FRONT_MATTER_SHARE = 0.05

CONTAINER = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>"""
PACKAGE = '<package xmlns="http://www.idpf.org/2007/opf"><manifest>{}</manifest><spine>{}</spine></package>'
PROSODY = ('rate="fast"', 'pitch="+2st"', 'volume="soft"', 'rate="80%" pitch="low"')


def saved_as(suffix):
    """Turns a method that gives a file's text into one that gives its path."""

    def decorate(method):
        @functools.wraps(method)
        def path_of(self, count):
            path = self.folder / f"{method.__name__}-{count}.{suffix}"
            if not path.exists():
                path.write_text(method(self, count), "utf-8")
            return path

        return path_of

    return decorate


class Texts:
    def __init__(self, english, mandarin, folder):
        self._english, self._mandarin, self.folder = english, mandarin, folder

    @saved_as("txt")
    def plain(self, words):
        return "\n\n".join(self._paragraphs(words))

    @saved_as("txt")
    def mandarin(self, words):
        return "\n\n".join(paragraphs_of(self._mandarin, round(words * CHARACTERS_PER_WORD), r"\S", ""))

    @saved_as("txt")
    def mixed(self, words):
        """The language changes with every sentence."""
        english = re.split(r"(?<=[.!?]) ", " ".join(self._paragraphs(words // 2)))
        mandarin = re.split(r"(?<=[。！？])", self.mandarin(words // 2).read_text("utf-8").replace("\n", ""))
        return " ".join(itertools.chain(*itertools.zip_longest(english, mandarin, fillvalue="")))

    @saved_as("txt")
    def unpunctuated(self, words):
        return re.sub(r"[^\w’' ]", "", " ".join(self._paragraphs(words))).lower()

    @saved_as("txt")
    def tiny_paragraphs(self, words):
        return "\n\n".join(self._runs(words, 2))

    @saved_as("txt")
    def figures(self, words):
        """Every tenth word is a sum, a date, a time, a measure or a name that no dictionary has."""
        chance = random.Random(0)
        forms = ("${0}.{2}", "{1}/{2}/19{2}", "{1}:{2} p.m.", "{0} km", "{2}%", "{3}")

        def figure():
            numbers = chance.randrange(10_000), chance.randint(1, 12), chance.randint(10, 28)
            return chance.choice(forms).format(*numbers, made_up(chance).title())

        return " ".join(f"{run} {figure()}" for run in self._runs(words - words // 10, 9))

    @saved_as("md")
    def markdown(self, words):
        forms = ("*{}*", "**{}**", "[{}](https://example.org/page)", "`{}`")
        return "".join(
            f"# {title}\n\n" + "".join(f"{marked(each, forms)}\n\n" for each in paragraphs)
            for title, paragraphs in self._chapters(words)
        )

    @saved_as("md")
    def tiny_chapters(self, words):
        return "".join(f"# Verse\n\n{run}\n\n" for run in self._runs(words - words // 20, 19))

    @saved_as("html")
    def html(self, words):
        return "".join(itertools.starmap(page, self._chapters(words)))

    @saved_as("ssml")
    def ssml(self, words):
        forms = ("<emphasis>{}</emphasis>", '<mark name="here"/>{}', '{}<break time="200ms"/>')
        body = (
            f"<p><prosody {prosody}>{marked(html.escape(each), forms)}</prosody></p>"
            for each, prosody in zip(self._paragraphs(words), itertools.cycle(PROSODY))
        )
        return f"<speak>{''.join(body)}</speak>"

    def epub(self, words):
        path, pages = self.folder / f"book-{words}.epub", list(itertools.starmap(page, self._chapters(words)))
        numbers = range(len(pages))
        items = "".join(f'<item id="p{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("META-INF/container.xml", CONTAINER)
            archive.writestr("book.opf", PACKAGE.format(items, "".join(f'<itemref idref="p{n}"/>' for n in numbers)))
            for number, body in enumerate(pages):
                archive.writestr(f"{number}.xhtml", f"<html><body>{body}</body></html>")
        return path

    @saved_as("txt")
    def lexicon(self, entries):
        """A tenth are pairs of words from the book, and the rest are made up. Half have phones."""
        chance = random.Random(0)
        pairs = re.findall(r"\b[a-z]+ [a-z]+\b", " ".join(self._paragraphs(entries)))[: entries // 10]
        lines = [f"{pair} = {pair}" for pair in pairs]
        while len(lines) < entries:
            lines.append(f"{made_up(chance)} = {chance.choice(('T AH0 M AA1 T OW2', 'engine x'))}")
        return "\n".join(lines)

    @saved_as("txt")
    def sentences(self, count):
        """Of 6 to 14 words, one on each line."""
        found = re.findall(r"(?<=[a-z]{4}\. )[A-Z][a-z]*(?:,? [a-z]+){5,13}\.", " ".join(self._paragraphs(500 * count)))
        return "\n".join(found[:count])

    def _paragraphs(self, words):
        return paragraphs_of(self._english, words, r"\S+", " ")

    def _runs(self, words, length):
        every = " ".join(self._paragraphs(words)).split()
        return [" ".join(every[start : start + length]) for start in range(0, len(every), length)]

    def _chapters(self, words):
        paragraphs = list(self._paragraphs(words))
        step = -(-len(paragraphs) // -(-words // CHAPTER_WORDS))
        return [
            (f"Chapter {start // step + 1}", paragraphs[start:][:step]) for start in range(0, len(paragraphs), step)
        ]


def paragraphs_of(book, count, unit, space):
    """With `count` units in all, and each on one line. A book that is too short is read again."""
    paragraphs = re.split(r"\n\s*\n", book.read_text("utf-8-sig").strip())
    for paragraph in itertools.cycle(paragraphs[int(FRONT_MATTER_SHARE * len(paragraphs)) :]):
        units = re.findall(unit, paragraph)[:count]
        yield space.join(units)
        if not (count := count - len(units)):
            return


def marked(paragraph, forms):
    """With markup around each word of eight letters or more."""
    forms = itertools.cycle(forms)
    return re.sub(r"(?<= )[a-z]{8,}(?= )", lambda word: next(forms).format(word[0]), paragraph)


def page(title, paragraphs):
    forms = ("<em>{}</em>", '<span class="term">{}</span>', '<a href="notes.html">{}</a>')
    return f"<h1>{title}</h1>\n" + "".join(f"<p>{marked(html.escape(each), forms)}</p>\n" for each in paragraphs)


def made_up(chance):
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4))
