import importlib.machinery
import importlib.util
import io
import queue
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from parrotlet.cli.main import main
from parrotlet.server.speech_dispatcher.messages import Verbosity, key_script, text_script, with_nothing_skipped
from parrotlet.server.speech_dispatcher.module import Module, Voices
from parrotlet.text.reader import read_script
from parrotlet.voices.file import VoiceFile, write_voice

LONG = "This sentence goes on for a good while, so that there is time to stop it. "
# The bindings end their thread with sys.exit.
pytestmark = pytest.mark.filterwarnings("ignore:Exception in thread SSIP client")
unix = pytest.mark.skipif(sys.platform == "win32", reason="Speech Dispatcher does not run on Windows")


def heard(script):
    sentences = with_nothing_skipped(read_script(script, None, "en", None), "en")
    return " ".join(word.spoken for sentence in sentences for word in sentence.words).lower()


@pytest.mark.parametrize(
    ("text", "verbosity", "expected"),
    [
        ("Don't (say) a/b, ok?", Verbosity(), "don't say a b ok"),
        ("Don't (say) a/b, ok?", Verbosity("some"), "don't say a slash b ok"),
        ("Don't (say) a/b, ok?", Verbosity("most"), "don't left paren say right paren a slash b ok"),
        ("Yes, &lt;no.", Verbosity("all"), "yes comma less than no dot"),
        ("Hi 2é!", Verbosity(spelling=True, capitals="spell"), "capital h i two e with acute exclamation mark"),
        ("Hello big World", Verbosity(capitals="spell"), "capital hello big capital world"),
        ("🎉", Verbosity(), "party popper"),
        ("Привет, как дела?", Verbosity(), "cyrillic text"),
        ("Buenos días, ¿cómo está usted 🎉 hoy?", Verbosity(), "buenos días cómo está usted party popper hoy"),
        ("one</prosody> two &amp; <s>three", Verbosity(), "one two and three"),
        ('<sub alias="x">y</sub> <mark name="m"/><sub alias="z">one</s> R&D', Verbosity(), "x one r and d"),
    ],
)
def test_what_is_said_for_a_text(text, verbosity, expected):
    assert heard(text_script(f"<speak>{text}</speak>", verbosity)) == expected


@pytest.mark.parametrize(
    ("key", "expected"),
    {"_": "underscore", "shift_kp--": "shift keypad dash", "f12": "f twelve", "control_$": "control dollar"}.items(),
)
def test_what_is_said_for_a_key(key, expected):
    assert heard(key_script(key, Verbosity())) == expected


def test_every_key_of_a_keyboard_sounds_different():
    def phones(key):
        sentences = read_script(key_script(key, Verbosity(capitals="spell")), None, "en", None)
        return tuple(word.phones for sentence in sentences for word in sentence.words)

    sounds = {phones(chr(code)) for code in range(32, 127)}
    assert len(sounds - {()}) == 95


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"language": "en-us", "voice": "female1"}, "wren"),
        ({"language": "ru", "voice": "male2"}, "finch"),
        ({"language": "zh-CN", "voice": "male1"}, "myna"),
        ({"language": "zh", "synthesis_voice": "Wren"}, "wren"),
    ],
)
def test_the_voice_is_chosen_by_name_language_and_gender(settings, name):
    assert Voices([]).chosen_by(settings).name == name


def test_a_damaged_voice_does_not_leave_the_user_in_silence(tmp_path, wren, capsys):
    write_voice(tmp_path / "me.voice", wren.file.manifest._replace(name="me"), {})
    assert Voices([VoiceFile(tmp_path / "me.voice")]).chosen_by({}).name == "wren"
    assert "me.voice is damaged" in capsys.readouterr().err


def test_a_server_that_cannot_play_audio_is_told_so():
    replies = io.BytesIO()
    Module(io.BytesIO(b"AUDIO\naudio_output_method=pulse\n.\nSTOP\nWHAT\nQUIT\n"), replies, Voices([])).run()
    assert [line[:3] for line in replies.getvalue().splitlines()] == [b"207", b"300", b"300", b"300", b"210"]


@unix
def test_installing_harms_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    config, script = (
        tmp_path / "speech-dispatcher/speechd.conf",
        tmp_path / "libexec/speech-dispatcher-modules/sd_parrotlet",
    )
    config.parent.mkdir()
    config.write_text(listed := 'AddModule "espeak-ng" "sd_espeak-ng" "espeak-ng.conf"\n')
    (lexicon := tmp_path / "it's $mine.txt").write_text("SQL = sequel")
    assert (
        main(["speechd", "install"]) == main(["speechd", "install", "--voice", "myna", "--lexicon", str(lexicon)]) == 0
    )
    assert f'AddModule "parrotlet" "{script}"' in capsys.readouterr().out
    assert config.read_text() == listed
    lexicon.unlink()
    ran = subprocess.run([script, "x.conf"], input=b"LIST VOICES\n", capture_output=True, check=True)
    assert ran.stdout.startswith(b"200-myna\tzh")
    assert lexicon.name.encode() in ran.stderr
    assert main(["speechd", "remove"]) == 0
    assert not script.exists()
    script.write_text("someone else's")
    assert main(["speechd", "install"]) == main(["speechd", "remove"]) == 1
    assert script.read_text() == "someone else's"


@pytest.fixture(scope="module")
def server():
    if not (shutil.which("speech-dispatcher") and shutil.which("spd-say")):
        pytest.skip("needs Speech Dispatcher")
    from benchmarks.screen_reader import private_server

    with tempfile.TemporaryDirectory() as folder, private_server(Path(folder)) as running:  # a socket's path is short
        yield running
        assert not Path(folder, "parrotlet.log").read_text()


@pytest.fixture
def card(server):
    card = server[2]
    card.is_paced = False
    card.blocks.clear()
    return card


def played(card):
    time.sleep(0.1)
    blocks, card.blocks = card.blocks, []
    return np.concatenate([np.zeros(0), *(samples for _, samples in blocks)])


@pytest.fixture
def spd_say(server, card):
    def say(*words):
        command = ["spd-say", "-o", "parrotlet", "-l", "en", "-w", *words]
        subprocess.run(command, env=server[0], check=True, timeout=60)
        return played(card)

    return say


@pytest.fixture
def client(server):
    """Debian installs the bindings for its own Python only."""
    if not (spec := importlib.machinery.PathFinder.find_spec("speechd", ["/usr/lib/python3/dist-packages"])):
        pytest.skip("needs python3-speechd")
    if "speechd" not in sys.modules:
        sys.modules["speechd"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["speechd"])
    client = sys.modules["speechd"].SSIPClient("test", address=f"unix_socket:{server[1]}", autospawn=False)
    client.set_output_module("parrotlet")
    client.set_language("en")
    events = queue.Queue()
    # `speak` takes its callback only after it has sent the text, and so may miss the first events.
    client._conn.set_callback(lambda _message, _client, kind, index_mark=None: events.put(index_mark or kind))
    client.events = lambda count: [events.get(timeout=30) for _ in range(count)]
    yield client
    client.cancel()
    client.close()


def test_spd_say_lists_the_voices(server):
    def listed(*words):
        return subprocess.check_output(["spd-say", *words], env=server[0], text=True, timeout=60).split()

    assert {"wren", "finch", "myna", "en-US", "zh"} <= set(listed("-o", "parrotlet", "-L"))
    assert "parrotlet" in listed("-O")


def test_spd_say_plays_what_the_voice_says(spd_say, wren):
    text = "The kitchen lights are on."
    got, expected = spd_say("-y", "wren", text) / 32767, wren.say(text).samples
    assert 0 < len(expected) - len(got) < 0.25 * wren.rate
    assert np.sum(got**2) == pytest.approx(np.sum(expected**2), rel=0.3)


def test_spd_says_options_are_heard(spd_say):
    def centre(samples):
        power = np.abs(np.fft.rfft(samples, 48_000)[100:600]) ** 2
        return np.searchsorted(np.cumsum(power), 0.1 * power.sum())

    text = "Hello, (dear) World."
    plain = spd_say(text)
    assert len(spd_say("-r", "50", text)) == pytest.approx(len(plain) / 2, rel=0.25)
    assert spd_say("-i", "-50", text).std() == pytest.approx(plain.std() / 4, rel=0.25)
    assert centre(spd_say("-p", "60", text)) > 1.2 * centre(plain)
    assert len(spd_say("-m", "all", text)) > len(spd_say("-m", "most", text)) > 1.3 * len(plain)
    assert len(spd_say("-s", text)) > 1.5 * len(plain)


@pytest.mark.parametrize("words", [["-c", "a"], ["-c", "."], ["-k", "shift_f1"], ["🎉"], ["Привет"], ["你好"]], ids=str)
def test_spd_say_is_never_silent(spd_say, words):
    assert np.abs(spd_say(*words)).max() > 1000


def test_a_capital_has_its_tone(client, card):
    client.set_cap_let_recogn("icon")
    client.speak("Go")
    assert client.events(2) == ["begin", "end"]
    samples = played(card)
    start = np.flatnonzero(np.abs(samples) > 500)[0]
    assert np.argmax(np.abs(np.fft.rfft(samples[start : start + 600], 24_000))) == pytest.approx(1200, abs=30)


@pytest.mark.parametrize("text", ["", " ", ".", "...\n.\n..", "\x01", "<speak"])
def test_no_message_stalls(client, card, text):
    client.speak(text)
    assert client.events(2) == ["begin", "end"]


def test_marks_come_in_order(client, card):
    client.set_data_mode("ssml")
    client.speak('<speak><mark name="a"/>One <mark name="b"/>two. <mark name="c"/>Я <mark name="d"/></speak>')
    assert client.events(6) == ["begin", "a", "b", "c", "d", "end"]


def test_a_very_long_text_stops_and_the_next_is_heard(client, card):
    card.is_paced = True
    client.speak(LONG * 2000)
    assert client.events(1) == ["begin"]
    time.sleep(0.3)
    client.cancel()
    assert client.events(1) == ["cancel"]
    played(card)
    card.is_paced = False
    client.speak("Yes.")
    assert client.events(2) == ["begin", "end"]
    assert 0.2 < len(played(card)) / 24_000 < 1


@pytest.mark.parametrize("opening", ["", "Go. "])
def test_a_pause_falls_inside_a_sentence_which_is_then_said_again(client, card, opening):
    client.speak(LONG)
    client.events(2)
    whole = len(played(card))
    card.is_paced = True
    client.speak(opening + LONG)
    while sum(len(samples) for _, samples in card.blocks) < 24_000:
        time.sleep(0.01)
    client.pause()
    assert client.events(2) == ["begin", "pause"]
    assert len(played(card)) < 0.8 * whole
    card.is_paced = False
    client.resume()
    assert client.events(2) == ["resume", "end"]
    assert len(played(card)) == pytest.approx(whole, abs=2000)
