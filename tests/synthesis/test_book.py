import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import parrotlet
from parrotlet.audio.mastering import mastered
from parrotlet.documents.books import book_of
from parrotlet.errors import InputError, NothingToSayError, OutputError, ParrotletWarning
from parrotlet.synthesis.book import record_book
from parrotlet.synthesis.book_folder import STATE_NAME
from parrotlet.synthesis.delivery import Delivery
from parrotlet.text.lexicon import Lexicon
from parrotlet.voices.catalogue import bundled_voice

TEXT = "---\ntitle: Birds\nauthor: A. Writer\n---\n# Wren\nIt sings.\n# Finch\nIt eats seed.\n"
WREN, FINCH = "01 Wren.flac", "02 Finch.flac"


@pytest.fixture(scope="module")
def voice():
    return parrotlet.load(threads=2)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "book"


@pytest.fixture
def run(voice, folder):
    """Records a text, and gives the names of the chapters that it wrote."""

    def run(text=TEXT, name="birds.md", speed=1.0, seed=None, **options):
        book = book_of(text, "markdown", name)
        result = record_book(book, folder, voice, Delivery(speed, seed=seed), **{"audio_format": "flac", **options})
        return [path.name for path in result.written]

    return run


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_chapters_tags_subtitles_and_playlist(run, folder):
    reports = []
    assert run(subtitles=["srt"], progress=reports.append) == [WREN, FINCH]
    assert set(contents(folder)) == {WREN, FINCH, "01 Wren.srt", "02 Finch.srt", "playlist.m3u8", STATE_NAME}
    with soundfile.SoundFile(folder / FINCH) as audio:
        assert (audio.title, audio.album, audio.artist, audio.tracknumber) == ("Finch", "Birds", "A. Writer", "2")
        assert audio.frames > audio.samplerate
    assert "It eats seed." in (folder / "02 Finch.srt").read_text()
    assert [line for line in (folder / "playlist.m3u8").read_text().splitlines() if line[0] != "#"] == [WREN, FINCH]
    assert {report.stage for report in reports} == {"recording"}
    assert reports[0].done < reports[-1].done == reports[-1].total
    reports.clear()
    run(subtitles=["srt"], progress=reports.append)
    assert [report[:2] for report in reports] == [("checking", "Wren"), ("checking", "Finch")]


def test_chapters_recorded_side_by_side_sound_as_each_does_alone(run, folder, wren):
    verses = [f"# Verse {number}\n" + "It sings. " * (9 - number) + "\n" for number in range(1, 9)]
    names = run("".join(verses), seed=3)
    assert [line for line in (folder / "playlist.m3u8").read_text().splitlines() if line[0] != "#"] == names
    for name, verse in zip(names, verses, strict=True):
        alone = wren.say(verse, markup="markdown", seed=3)
        expected = np.concatenate(list(mastered([alone.samples], alone.rate)))
        np.testing.assert_allclose(soundfile.read(folder / name)[0], expected, atol=1e-4)


def test_carries_on_where_it_stopped(run, folder):
    def interrupt(progress):
        reports.append(progress[:2])
        if progress.stage == "recording" and (folder / WREN).exists():
            raise KeyboardInterrupt

    for _ in range(2):
        reports = []
        with pytest.raises(KeyboardInterrupt):
            run(TEXT + "It eats seed.\n\n" * 5000, progress=interrupt)
        assert set(contents(folder)) == {WREN, "playlist.m3u8", STATE_NAME}
    assert reports == [("checking", "Wren"), ("recording", "Finch")]
    assert (folder / "playlist.m3u8").read_text().endswith(f"{WREN}\n")


def test_a_finished_book_is_left_as_it_is(run, folder):
    run()
    finished = contents(folder)
    assert run() == []
    assert contents(folder) == finished


def test_a_chapter_that_fails_stops_the_run(run, folder):
    with pytest.raises(InputError, match="audio format"):
        run(audio_format="xyz")
    assert not contents(folder)


def test_redoes_only_what_changed(run, folder):
    run()
    assert run(TEXT.replace("It sings", "It *sings*")) == []
    assert run(lexicon=Lexicon.of({"seed": "grain"})) == [FINCH]
    assert run(TEXT.replace("sings", "sings well"), lexicon=Lexicon.of({"seed": "grain"})) == [WREN]
    assert run(speed=1.2) == [WREN, FINCH]
    (folder / WREN).unlink()
    assert run(speed=1.2) == [WREN]


def test_a_renamed_chapter_leaves_no_old_file(run, folder):
    run()
    (folder / "notes.txt").write_text("mine")
    assert run(TEXT.replace("# Finch", "# ../Gold: finch?")) == ["02 Gold finch.flac"]
    assert set(contents(folder)) == {WREN, "02 Gold finch.flac", "notes.txt", "playlist.m3u8", STATE_NAME}


@pytest.mark.parametrize("name", [FINCH, "playlist.m3u8"])
def test_never_overwrites_a_file_of_the_users(run, folder, name):
    folder.mkdir()
    (folder / name).write_text("mine")
    with pytest.raises(OutputError, match=name):
        run()
    assert contents(folder) == {name: b"mine"}


def test_never_overwrites_or_removes_a_chapter_that_the_user_edited(run, folder):
    run()
    (folder / FINCH).write_text("edited")
    with pytest.warns(ParrotletWarning, match="is kept"):
        assert run() == []
    with pytest.raises(OutputError, match="Finch"):
        run(speed=1.2)
    with pytest.warns(ParrotletWarning, match="out of date"):
        run(TEXT.replace("Finch", "Lark"))
    assert (folder / FINCH).read_text() == "edited"


def test_refuses_the_folder_of_another_book(run):
    run()
    with pytest.raises(OutputError, match="another book, 'Birds'"):
        run("---\ntitle: Birds\n---\n# Wren\nOther words, under the same title and file name.")
    assert run(name="renamed.md") == []


NOTICE = "\n## Notice\nThis book may be copied and given away by anyone, so long as this notice stays with it, whole."


@pytest.mark.parametrize(("first", "second"), [("a.md", "b.md"), ("a/story.md", "b/story.md"), (None, None)])
def test_books_that_share_a_notice_are_two_books(run, folder, first, second):
    run("The miller walked home through the rain." + NOTICE, name=first or "speech", origin=first)
    before = contents(folder)
    with pytest.raises(OutputError, match="another book"):
        run("A sailor came ashore at dawn." + NOTICE, name=second or "speech", origin=second)
    assert contents(folder) == before


def test_a_passage_may_be_rewritten_in_the_same_file(run):
    run("## One\nThe miller walked home through the rain." + NOTICE, origin="birds.md")
    assert run("## One\nA sailor came ashore at dawn." + NOTICE, origin="birds.md") == ["01 One.flac"]


def test_nothing_stale_stays(run, folder):
    run(subtitles=["srt"])
    assert run() == []
    assert "01 Wren.srt" in contents(folder)  # it still fits
    run(speed=2)
    assert set(contents(folder)) == {WREN, FINCH, "playlist.m3u8", STATE_NAME}
    run(speed=2, audio_format="wav")
    assert set(contents(folder)) == {"01 Wren.wav", "02 Finch.wav", "playlist.m3u8", STATE_NAME}


def test_an_input_in_the_folder_is_never_lost(run, folder):
    run(subtitles=["srt"])
    with pytest.raises(OutputError, match="an input"):
        run(speed=2, subtitles=["srt"], inputs=[folder / "01 Wren.srt"])
    with pytest.warns(ParrotletWarning, match="is kept"):
        run(speed=2, inputs=[folder / "01 Wren.srt"])
    assert (folder / "01 Wren.srt").exists()


def test_a_second_run_is_refused(run):
    def second(_):
        with pytest.raises(OutputError, match="another run"):
            run()

    assert run(progress=second) == [WREN, FINCH]


@pytest.mark.filterwarnings("ignore:skipped chapter")
def test_picking_chapters_loses_no_file(voice, tmp_path):
    text = "Free to all.\n\n*** START OF THE PROJECT GUTENBERG EBOOK ***\n\n# Wren\nIt sings.\n# Finch\nIt eats seed.\n"

    def written(folder, chapters):
        book = book_of(text, "markdown", "birds.md").pick(chapters)
        recorded = record_book(book, tmp_path / folder, voice, Delivery(), audio_format="flac")
        return [path.name for path in recorded.written]

    assert [written("new", chapters) for chapters in ("3", "2", None)] == [[FINCH], [WREN], []]
    assert written("old", "all") == ["01 birds.flac", "02 Wren.flac", "03 Finch.flac"]  # as 0.1.0 numbered them
    assert written("old", None) == written("old", "3") == []
    assert len(list((tmp_path / "old").glob("*.flac"))) == 3


def test_a_folder_of_the_first_release_is_still_ours(run, folder):
    shutil.copytree(Path(__file__).parents[1] / "data/book-0.1.0", folder)
    assert run() == [WREN, FINCH]
    assert set(contents(folder)) == {WREN, FINCH, "playlist.m3u8", STATE_NAME}


@pytest.mark.parametrize(
    ("state", "problem"), [("{", "damaged"), ("[]", "damaged"), (json.dumps({"format": 2}), "newer")]
)
def test_bad_state_file(run, folder, state, problem):
    folder.mkdir()
    (folder / STATE_NAME).write_text(state)
    with pytest.raises(InputError, match=problem):
        run()


def test_nothing_to_say_makes_no_folder(run, folder):
    with pytest.raises(NothingToSayError):
        run("* * *")
    assert not folder.exists()


def test_a_folder_begun_at_the_voices_own_level_is_finished_at_it(run, folder, wren):
    run(seed=3)
    state = json.loads((folder / STATE_NAME).read_text())
    for recipes in state["files"].values():
        recipes.update({digest: recipe.split()[0] for digest, recipe in recipes.items()})  # as 0.1.0 wrote them
    (folder / STATE_NAME).write_text(json.dumps(state))
    (folder / FINCH).unlink()
    assert run(seed=3) == [FINCH]
    plain = wren.say("# Finch\nIt eats seed.\n", markup="markdown", seed=3)
    np.testing.assert_allclose(soundfile.read(folder / FINCH)[0], plain.samples, atol=1e-4)


def test_a_dialogue_voice_redoes_only_chapters_with_dialogue(run, voice, tmp_path):
    text = TEXT.replace("It sings.", "“Sing,” it said.")
    shutil.copy(bundled_voice("finch").path, tmp_path / "mine.voice")
    run(text)
    assert run(text, dialogue_voice=voice.router.add(tmp_path / "mine.voice")) == [WREN]
    assert run(text, dialogue_voice=voice.router.add("finch")) == []
