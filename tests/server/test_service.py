"""Running unattended: starting, stopping, limits, sharing the workers, and the log."""

import http.client
import json
import shutil
import socket
import sys

import pytest
from websockets.exceptions import ConnectionClosed
from wyoming.event import read_event, write_event
from wyoming.tts import SynthesizeChunk, SynthesizeStart, SynthesizeStop

from parrotlet import InputError, OutputError
from parrotlet.server.service import serve
from parrotlet.server.settings import Settings
from parrotlet.server.sockets import wyoming_address
from parrotlet.server.voices import VoiceRegistry
from parrotlet.voices.catalogue import BUNDLED


def settled(server, metric):
    readings = [server.metric(metric)]

    def is_still():
        readings.append(server.metric(metric))
        return len(readings) > 8 and len(set(readings[-8:])) == 1

    server.until(is_still)
    return readings[-1]


def test_a_client_that_stops_reading_holds_no_worker_and_costs_no_more(server, said, long_text):
    before = server.metric("audio_seconds_total")
    with server.begin(input=long_text):
        assert settled(server, "audio_seconds_total") - before < 200
        assert server.metric("requests_under_way") == 1
        assert server.post(input="Hello.", seed=1).data == said("Hello.")
    server.until_under_way(0)


def test_a_long_request_lets_short_ones_by(server, said, long_text):
    with server.begin(input=long_text, response_format="opus"):  # so small that it is never held up by its reader
        made = server.metric("audio_seconds_total")
        assert server.post(input="Hello.", seed=1).data == said("Hello.")
        assert server.metric("audio_seconds_total") - made < 100
    server.until_under_way(0)


def test_a_stalled_client_is_dropped_and_can_tell(guarded, long_text):
    with guarded.begin(input=long_text[:3000]) as response:
        guarded.until(lambda: "http stalled" in guarded.log)
        guarded.until_under_way(0)
        with pytest.raises(http.client.IncompleteRead):
            response.read()
    with guarded.agent(max_queue=1) as agent:
        agent.send(json.dumps({"type": "options", "speed": 0.5}))
        agent.send(json.dumps({"type": "text", "text": long_text[:3000]}))
        guarded.until(lambda: "websocket stalled" in guarded.log)
        with pytest.raises(ConnectionClosed):
            list(iter(lambda: agent.recv(60), None))


def test_past_the_limit_all_protocols_refuse_and_those_admitted_go_on(guarded):
    with guarded.agent() as first, guarded.agent() as second, guarded.agent() as third:
        for agent in (first, second):
            agent.send(json.dumps({"type": "text", "text": "Wait"}))
        guarded.until_under_way(2)
        response = guarded.post(input="Hi.")
        assert (response.status, response.headers["Retry-After"]) == (429, "1")
        third.send(json.dumps({"type": "text", "text": "Hi"}))
        assert json.loads(third.recv(60))["error"]["code"] == "rate_limit_exceeded"
        with (
            socket.create_connection(("127.0.0.1", guarded.wyoming_port), 60) as client,
            client.makefile("rwb") as file,
        ):
            write_event(SynthesizeStart().event(), file)
            assert read_event(file).data["code"] == "rate_limit_exceeded"
        assert guarded.request("GET", "/health").status == 200
        first.send(json.dumps({"type": "end"}))
        assert any(isinstance(message, str) and '"done"' in message for message in first)
        assert guarded.post(input="Hi.").status == 200
    guarded.until_under_way(0)
    assert guarded.metric('requests_total{outcome="busy"') == 3


@pytest.mark.skipif(sys.platform == "win32", reason="there, terminating a process kills it")
def test_a_stop_finishes_requests_under_way(start_server, said, long_text):
    server = start_server()
    text = long_text[:1200]
    with (
        server.begin(input=text, seed=1) as response,
        server.agent() as agent,
        server.agent(),
        socket.create_connection(("127.0.0.1", server.wyoming_port), 60) as client,
        client.makefile("rwb") as file,
    ):
        agent.send(json.dumps({"type": "text", "text": "Component a"}))
        write_event(SynthesizeStart().event(), file)
        server.until_under_way(3)
        server.process.terminate()
        server.until(lambda: "stopping" in server.log)
        with pytest.raises(ConnectionRefusedError):
            server.request("GET", "/health")

        for message in ({"type": "text", "text": " thought."}, {"type": "end"}):
            agent.send(json.dumps(message))
        assert any(isinstance(message, str) and '"done"' in message for message in agent)
        assert response.read() == said(text)
        write_event(SynthesizeChunk("Goodbye.").event(), file)
        write_event(SynthesizeStop().event(), file)
        assert list(iter(lambda: read_event(file), None))[-1].type == "synthesize-stopped"
        assert server.process.wait(60) == 0
    assert "ERROR" not in server.log


def test_the_log_never_quotes_a_request_even_when_the_server_fails(start_server):
    sabotage = (
        "from parrotlet.synthesis.fast import engine; tokens_of = engine.tokens_of\n"
        "engine.tokens_of = lambda words: {}[words[0].written] if words[0].written[:2] == 'Xy' else tokens_of(words)"
    )
    server = start_server(before=sabotage)
    assert server.post(input="Say xyzzy, ξυζζυ.").status == 200
    assert server.post(input='<speak xml:lang="xyzzy">Hi.</speak>').status == 200
    assert server.post(input="Hi.", voice="xyzzy").status == 400
    assert server.request("GET", "/xyzzy?input=xyzzy").status == 404
    assert server.post(input="Xyzzy.").status == 500
    with pytest.raises(http.client.IncompleteRead):
        server.post(input="Fine so far. Xyzzy.")
    assert b'"type": "error"' in server.post(input="Fine so far. Xyzzy.", stream_format="sse").data.splitlines()[-2]
    assert server.metric("warnings_total") >= 2
    assert server.metric('requests_total{outcome="failed"') == 3
    assert "KeyError" in server.log
    assert "http done voice=wren format=pcm characters=17 skipped=1" in server.log
    assert "xyzzy" not in server.log.lower()
    assert "ξ" not in server.log


def test_it_will_not_serve_other_machines_without_a_key():
    with pytest.raises(InputError, match="--no-api-key"):
        serve(Settings(host="0.0.0.0", port=0))


def test_a_port_in_use_is_named(server):
    with pytest.raises(OutputError, match=f"127.0.0.1:{server.port}.*another port"):
        serve(Settings(port=server.port))


def test_a_folder_that_cannot_be_served_is_named(tmp_path):
    with pytest.raises(InputError, match="missing"):
        VoiceRegistry(tmp_path / "missing", None, 1)
    shutil.copy(BUNDLED / "finch.voice", tmp_path / "Wren.voice")
    with pytest.raises(InputError, match="already a voice named wren"):
        VoiceRegistry(tmp_path, None, 1)
    (tmp_path / "Wren.voice").write_bytes(b"not a voice")
    with pytest.raises(InputError, match=r"Wren\.voice is damaged"):
        VoiceRegistry(tmp_path, None, 1)


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("", ("127.0.0.1", 10200)),
        ("10300", ("127.0.0.1", 10300)),
        (":10300", ("127.0.0.1", 10300)),
        ("0.0.0.0", ("0.0.0.0", 10200)),
        ("tcp://0.0.0.0:10300", ("0.0.0.0", 10300)),
        ("[::]:10300", ("::", 10300)),
    ],
)
def test_wyoming_addresses(typed, address):
    assert wyoming_address(typed) == address


@pytest.mark.parametrize("typed", ["host:port", "host:99999", "http://host:1", "[::1"])
def test_bad_wyoming_addresses(typed):
    with pytest.raises(InputError, match="HOST:PORT"):
        wyoming_address(typed)


def test_a_client_that_stops_sending_gives_up_its_place(start_server):
    server = start_server(
        before="from parrotlet.server import request as i, openai_api as o; i.PATIENCE_SECONDS = o._BODY_SECONDS = 0.1"
    )
    assert server.request("POST", "/v1/audio/speech", b"{", {"Content-Length": "9"}).status == 408
    with server.agent() as agent:
        agent.send(json.dumps({"type": "text", "text": "Well"}))
        _, last = (json.loads(agent.recv(60)) for _ in range(2))
        assert last["error"]["code"] == "timeout"
        server.until_under_way(0)
