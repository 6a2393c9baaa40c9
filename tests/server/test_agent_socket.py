import contextlib
import json
import re
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosedError

from parrotlet import FLUSH

TEXT = "Sure! 🙂 The **first** train leaves at 6:15. Shall I book it?"


def send(agent, kind, **fields):
    agent.send(json.dumps({"type": kind, **fields}))


def until(agent, kind):
    """The audio and the messages, up to and with the first of a kind."""
    audio, messages = b"", []
    while not messages or messages[-1]["type"] != kind:
        if isinstance(message := agent.recv(60), bytes):
            audio += message
        else:
            messages.append(json.loads(message))
            assert kind == "error" or messages[-1]["type"] != "error", message
    return audio, messages


@pytest.mark.filterwarnings("ignore::parrotlet.errors.ParrotletWarning")
@pytest.mark.parametrize("size", [1, 7, 1000])
def test_fragments_give_the_librarys_audio_and_times(server, wren, said, size):
    with server.agent() as agent:
        send(agent, "options", seed=1, speed=1.2, subtitles=True)
        for start in range(0, len(TEXT), size):
            send(agent, "text", text=TEXT[start : start + size])
        send(agent, "end")
        audio, (start, *middle, done) = until(agent, "done")
    assert start == {"type": "start", "utterance": 1, "rate": 24_000, "format": "pcm", "voice": "wren"}
    assert audio == said(TEXT, speed=1.2, markup="markdown")
    words = [word for message in middle for word in message["words"]]
    expected = wren.say(TEXT, speed=1.2, markup="markdown").words
    assert [(TEXT[slice(*w["span"])], w["start"]) for w in words] == [(w.written, round(w.start, 3)) for w in expected]
    phones = [[(p.symbol, p.viseme, round(p.start, 3), round(p.end, 3)) for p in word.phones] for word in expected]
    assert [[(p["symbol"], p["viseme"], p["start"], p["end"]) for p in word["phones"]] for word in words] == phones
    assert words[2]["phones"][0]["viseme"] == "FF"
    assert words[3]["pronunciation"] == "T R EY1 N"
    assert [each["written"] for message in middle for each in message["skipped"]] == ["🙂"]
    assert done["seconds"] == pytest.approx(len(audio) / 48_000, abs=0.001)
    assert "The first train leaves at 6:15." in done["srt"]
    assert done["vtt"].startswith("WEBVTT")


def test_nothing_to_say_is_a_short_silence(server):
    with server.agent() as agent:
        send(agent, "text", text="🙂")
        send(agent, "end")
        audio, (_, words, _) = until(agent, "done")
    assert audio == bytes(9600)
    assert words["skipped"] == [{"written": "🙂", "span": [0, 1], "reason": "what cannot be spoken"}]


def test_a_sentence_is_heard_whole_while_agents_wait_and_hold_no_worker(server, said):
    first = said("Let me look.")
    with contextlib.ExitStack() as stack:
        for agent in [stack.enter_context(server.agent()) for _ in range(5)]:
            send(agent, "options", seed=1)
            send(agent, "text", text="Let me look. It ")
            audio = b""
            while len(audio) < len(first):
                audio += message if isinstance(message := agent.recv(60), bytes) else b""
            assert audio == first
        assert server.metric("requests_under_way") == 5
        assert server.post(input="Hello.", seed=1).data == said("Hello.")
    server.until_under_way(0)


def hear(agent, size):
    audio = b""
    while len(audio) < size:
        audio += message if isinstance(message := agent.recv(60), bytes) else b""
    return audio


def streamed(wren, fragments, **options):
    return b"".join(chunk.encode("pcm") for chunk in wren.stream(fragments, seed=1, markup="markdown", **options))


def test_a_flush_speaks_all_that_has_come_and_the_utterance_goes_on(server, wren):
    fragments, audio = [], b""
    with server.agent() as agent:
        send(agent, "flush")  # with nothing to speak
        send(agent, "options", seed=1)
        for text in ("Let me check that for you.", " It leaves at", " **six**."):
            fragments += [text, FLUSH]
            send(agent, "text", text=text)
            send(agent, "flush")
            send(agent, "flush")
            expected = streamed(wren, fragments)
            audio += hear(agent, len(expected) - len(audio))
            assert audio == expected
        send(agent, "end")
        rest, messages = until(agent, "done")
    assert (rest, messages[-1]["utterance"]) == (b"", 1)


def test_eager_starts_at_the_first_clause(server, wren):
    opening, rest = "When you reach the old station, take the ", "second road."
    with server.agent() as agent:
        send(agent, "options", seed=1, eager=True)
        send(agent, "text", text=opening)
        audio = hear(agent, 48_000)
        send(agent, "text", text=rest)
        send(agent, "end")
        audio += until(agent, "done")[0]
    assert audio == streamed(wren, iter([opening, rest]), eager=True)


@pytest.mark.parametrize(
    ("kind", "asked", "rate"), [("ulaw", None, 8000), ("alaw", 16_000, 16_000), ("pcm", 44_100, 44_100)]
)
def test_formats_and_rates(server, wren, kind, asked, rate):
    with server.agent() as agent:
        send(agent, "options", seed=1, response_format=kind, sample_rate=asked)
        send(agent, "text", text="Hold the line. One moment.")
        send(agent, "end")
        audio, (start, *_, done) = until(agent, "done")
    speech = wren.say("Hold the line. One moment.", seed=1, sample_rate=rate)
    assert (start["format"], start["rate"], audio) == (kind, rate, speech.encode(kind))
    assert done["seconds"] == pytest.approx(speech.seconds, abs=0.001)


def test_utterances_are_spoken_in_turn_with_their_own_options(server, said):
    with server.agent() as agent:
        for text, speed in (("One. Two. Three.", 1), ('<speak>Four <mark name="m"/>five.</speak>', 2)):
            send(agent, "options", seed=1, speed=speed)
            send(agent, "text", text=text)
            send(agent, "end")
        assert until(agent, "done")[0] == said("One. Two. Three.")
        audio, messages = until(agent, "done")
    assert audio == said("Four five.", speed=2)
    assert {message["utterance"] for message in messages} == {2}
    assert [mark["name"] for message in messages for mark in message.get("marks", [])] == ["m"]


def test_cancel_drops_all_that_is_waiting(server, said, long_text):
    with server.agent(max_queue=1) as agent:
        send(agent, "options", seed=1)
        for _ in range(2):
            send(agent, "text", text=long_text)
            send(agent, "end")
        send(agent, "text", text="And an unfinished")
        until(agent, "words")
        send(agent, "cancel")
        server.until_under_way(0)  # although nothing is being read
        audio, messages = until(agent, "cancelled")
        assert len(audio) / 48_000 < 300
        assert messages[-1]["utterance"] == 3
        send(agent, "text", text="Yes?")
        send(agent, "end")
        audio, messages = until(agent, "done")
    assert audio == said("Yes?")
    assert {message["utterance"] for message in messages} == {4}


def test_a_bad_message_gets_an_error_and_the_talk_goes_on(server, said):
    bad = ["", "{", "[]", b"\xff", "{}", '{"type": 5}', '{"type": "sing"}', '{"type": "text", "text": 5}']
    bad += ['{"type": "options", "voice": "nobody"}', '{"type": "options", "speed": 9}', '{"type": "end"}']
    bad += ['{"type": "options", "response_format": "mp3"}', '{"type": "options", "eager": 1}']
    with server.agent() as agent:
        for message in bad:
            agent.send(message)
            assert until(agent, "error")[1][-1]["error"]["type"] == "invalid_request_error"
        for text, code in (("a" * 20_001, "string_above_max_length"), ("<speak>One</p>", "invalid_value")):
            send(agent, "text", text=text)
            assert until(agent, "error")[1][-1]["error"]["code"] == code
            send(agent, "text", text="The rest of it is dropped.")
            send(agent, "end")
        send(agent, "options", seed=1)
        send(agent, "text", text="Fine.")
        send(agent, "end")
        assert until(agent, "done")[0] == said("Fine.")


def test_a_huge_message_ends_the_connection(server):
    with server.agent() as agent, contextlib.suppress(ConnectionClosedError):
        send(agent, "text", text="a" * (1 << 20))
        agent.recv(60)
    assert agent.close_code == 1009


def test_the_manuals_example_runs(server, capsys):
    (example,) = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/server.md").read_text("utf-8"), re.S
    )
    exec(example.replace("8880", str(server.port)), {})
    assert "seconds of PCM" in capsys.readouterr().out
