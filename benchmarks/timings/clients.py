"""A client for each of the server's protocols. It takes the fields of OpenAI's endpoint, and reads the whole reply."""

import contextlib
import json
import socket

HOST = "127.0.0.1"
FRAGMENT_CHARACTERS = 4  # about a language model's token

# The libraries are imported late, since this process's size is the floor of every command's peak.


def openai(ports, fields):
    from http.client import HTTPConnection

    with contextlib.closing(HTTPConnection(HOST, ports["http"])) as connection:
        connection.request("POST", "/v1/audio/speech", json.dumps(fields))
        reply = connection.getresponse()
        assert reply.status == 200, reply.read()
        while reply.read(1 << 20):
            pass


def websocket(ports, fields):
    from websockets.sync.client import connect

    with connect(f"ws://{HOST}:{ports['http']}/v1/audio/stream", max_size=None, proxy=None) as connection:
        connection.send(json.dumps({"type": "options", "markup": "plain", "subtitles": True}))
        for fragment in fragments_of(fields["input"]):
            connection.send(json.dumps({"type": "text", "text": fragment}))
        connection.send(json.dumps({"type": "end"}))
        types = (json.loads(message)["type"] for message in connection if isinstance(message, str))
        assert next(each for each in types if each in ("done", "error")) == "done"


def wyoming(ports, fields):
    from wyoming.tts import Synthesize

    converse(ports, [Synthesize(fields["input"])], "audio-stop")


def wyoming_stream(ports, fields):
    from wyoming.tts import SynthesizeChunk, SynthesizeStart, SynthesizeStop

    chunks = map(SynthesizeChunk, fragments_of(fields["input"]))
    converse(ports, [SynthesizeStart(), *chunks, SynthesizeStop()], "synthesize-stopped")


def converse(ports, events, last_type):
    from wyoming.event import read_event, write_event

    with socket.create_connection((HOST, ports["tcp"])) as connection, connection.makefile("rwb") as stream:
        for event in events:
            write_event(event.event(), stream)
        while (reply := read_event(stream)).type != last_type:
            assert reply.type != "error", reply.data


def fragments_of(text):
    return [text[start : start + FRAGMENT_CHARACTERS] for start in range(0, len(text), FRAGMENT_CHARACTERS)]
