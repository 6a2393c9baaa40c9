import asyncio
import socket

import pytest
from wyoming.audio import AudioChunk, AudioStart
from wyoming.client import AsyncTcpClient
from wyoming.error import Error
from wyoming.event import Event, read_event, write_event
from wyoming.info import Describe, Info
from wyoming.ping import Ping, Pong
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeVoice

import parrotlet


def talk(server, *turns):
    """Each turn is the events to send, then the type of event to wait for. Gives the events that each received."""

    async def conversation():
        answers = []
        async with asyncio.timeout(60), AsyncTcpClient("127.0.0.1", server.wyoming_port) as client:
            for *events, last in turns:
                for event in events:
                    await client.write_event(event if isinstance(event, Event) else event.event())
                answers.append([await client.read_event()])
                while answers[-1][-1].type != last:
                    answers[-1].append(await client.read_event())
        return answers

    return asyncio.run(conversation())


def samples_in(events):
    """Checks that they are one whole audio stream."""
    start, *chunks, stop = events
    assert (start.type, stop.type) == ("audio-start", "audio-stop")
    chunks = [AudioChunk.from_event(chunk) for chunk in chunks]
    assert {(each.rate, each.width, each.channels) for each in (AudioStart.from_event(start), *chunks)} == {
        (24_000, 2, 1)
    }
    return sum(chunk.samples for chunk in chunks)


def test_it_describes_every_voice_and_ignores_unknown_events(server):
    unknown = Event("played", {"a": 1}, b"payload")
    (info,), (pong,) = talk(server, (unknown, Describe(), "info"), (Ping("hi"), "pong"))
    (program,) = Info.from_event(info).tts
    assert program.installed
    assert program.supports_synthesize_streaming
    languages = {voice.name: voice.languages for voice in program.voices if voice.installed}
    assert languages == {"wren": ["en"], "finch": ["en"], "myna": ["zh"], "old": ["en"]}
    assert [speaker.name for speaker in program.voices[-1].speakers] == ["Ann"]
    assert Pong.from_event(pong).text == "hi"


def test_nothing_to_say_is_a_short_silence(server):
    stream = (SynthesizeStart(), SynthesizeChunk("🙂"), SynthesizeStop(), "synthesize-stopped")
    whole, streamed = talk(server, (Synthesize("..."), "audio-stop"), stream)
    assert samples_in(whole) == samples_in(streamed[:-1]) == 4800


def test_a_sample_rate_may_be_asked_for(server):
    usual, low = talk(
        server, *((Event("synthesize", {"text": "Hi.", "sample_rate": r}), "audio-stop") for r in (None, 8000))
    )
    chunks = [AudioChunk.from_event(event) for event in low[1:-1]]
    assert {each.rate for each in (AudioStart.from_event(low[0]), *chunks)} == {8000}
    assert 3 * sum(chunk.samples for chunk in chunks) == samples_in(usual)


def test_one_shot_in_each_voice_on_one_connection(server):
    cases = [
        (Synthesize("It is **7:45**."), "wren", "It is 7:45."),
        (Synthesize("It is 7:45.", SynthesizeVoice(name="finch")), "finch", "It is 7:45."),
        (Synthesize("25", SynthesizeVoice(language="zh_CN")), "myna", "25"),
        (Synthesize('A<break time="1s"/>B', text_format="ssml"), "wren", '<speak>A<break time="1s"/>B</speak>'),
    ]
    imported = Synthesize("Hi.", SynthesizeVoice(name="old", speaker="Ann"))
    *answers, last = talk(server, *((case[0], "audio-stop") for case in cases), (imported, "audio-stop"))
    for events, (_, name, text) in zip(answers, cases, strict=True):
        assert samples_in(events) == len(parrotlet.load(name, threads=1).say(text).samples)
    assert samples_in(last)


def test_streaming_as_home_assistant_does_it(server, wren):
    text = "The lights are on. It is 21.5 degrees."
    chunks = [SynthesizeChunk(text[start : start + 5]) for start in range(0, len(text), 5)]
    opening = (SynthesizeStart(SynthesizeVoice(name="wren")), *chunks[:5], "audio-chunk")
    ending = (*chunks[5:], Synthesize(text), SynthesizeStop(), "synthesize-stopped")
    answers = talk(server, opening, ending, opening, ending)
    for early, late in (answers[:2], answers[2:]):
        assert samples_in(early + late[:-1]) == len(wren.say(text).samples)


def test_work_stops_when_the_client_leaves(server, long_text):
    before = server.metric("audio_seconds_total")
    talk(server, (Synthesize(long_text), "audio-chunk"))
    talk(server, (SynthesizeStart(), SynthesizeChunk(long_text), "audio-chunk"))
    server.until_under_way(0)
    assert server.metric("audio_seconds_total") - before < 400


def test_a_client_that_has_closed_its_own_side_is_still_answered(server):
    with socket.create_connection(("127.0.0.1", server.wyoming_port), 60) as client, client.makefile("rwb") as file:
        write_event(Synthesize("Hello.").event(), file)
        client.shutdown(socket.SHUT_WR)
        assert samples_in(list(iter(lambda: read_event(file), None)))


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        (b"POST / HTTP/1.1", "invalid_json"),
        (b"[1]", "invalid_json"),
        (b'{"type": "synthesize", "data_length": 3}\n{"a', "invalid_json"),
        (b'{"data": {}}', "missing_required_parameter"),
        (b'{"type": "synthesize"}', "missing_required_parameter"),
        (b'{"type": "synthesize", "data": []}', "invalid_type"),
        (b'{"type": "synthesize", "data": {"text": 5}}', "invalid_type"),
        (b'{"type": "synthesize", "data": {"text": "a", "voice": "wren"}}', "invalid_type"),
        (b'{"type": "synthesize", "data": {"text": "a", "voice": {"name": "./x.voice"}}}', "unknown_voice"),
        (b'{"type": "synthesize", "data": {"text": "a", "voice": {"language": "fr"}}}', "invalid_value"),
        (b'{"type": "synthesize", "data": {"text": ""}}', "nothing_to_say"),
        (b'{"type": "synthesize-start"}\n{"type": "synthesize-stop"}', "nothing_to_say"),
        (b'{"type": "synthesize-start"}\n{"type": "synthesize-start"}', "out_of_turn"),
        (b'{"type": "synthesize-chunk", "data": {"text": "a"}}', "out_of_turn"),
        (b'{"type": "synthesize", "data": {"text": "%b"}}' % (b"a" * 20_001), "string_above_max_length"),
        (b'{"type": "ping", "payload_length": -1}', "invalid_value"),
        (b'{"type": "ping", "payload_length": 99999999999}', "request_too_large"),
        (b"a" * (3 << 20), "request_too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_events_get_an_error_and_then_the_end(server, sent, code):
    with socket.create_connection(("127.0.0.1", server.wyoming_port), 60) as client, client.makefile("rb") as file:
        client.sendall(sent + b"\n")
        assert Error.from_event(read_event(file)).code == code
        assert file.read() == b""
