import base64
import io
import json
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openai
import pytest
import soundfile

import parrotlet

TEXT = "Dr. Lee paid $4.50 for the ticket. Then she took the 7:45 train home."


@pytest.fixture(scope="module")
def client(server):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="unused", max_retries=0) as client:
        yield client


def speak(client, text=TEXT, voice="alloy", kind="pcm", **more):
    options = {"model": "tts-1", "voice": voice, "input": text, "response_format": kind}
    return client.audio.speech.create(**options, extra_body={"seed": 1} | more).content


@pytest.mark.parametrize("kind", ["mp3", "opus", "flac", "wav"])
@pytest.mark.parametrize("stream", [True, False])
def test_each_format_decodes_to_its_full_length(client, said, kind, stream):
    expected = np.frombuffer(said(TEXT), "<i2") / 32768
    samples, rate = soundfile.read(io.BytesIO(speak(client, kind=kind, stream=stream)))
    assert rate == 24_000
    # A streamed MP3 cannot say how much padding it has: the encoder's delay, and the rest of its last frame.
    delay, spare = (1105, 2000) if kind == "mp3" and stream else (0, 0)
    assert 0 <= len(samples) - len(expected) <= spare
    assert np.std(samples[delay : delay + len(expected)] - expected) < 0.2 * np.std(expected)


@pytest.mark.parametrize(
    ("kind", "asked", "rate", "subtype"),
    [
        ("pcm", 8000, 8000, "pcm"),
        ("pcm", 48_000.0, 48_000, "pcm"),
        ("ulaw", None, 8000, "PCMU"),
        ("alaw", None, 8000, "PCMA"),
        ("ulaw", 16_000, 16_000, "PCMU"),
    ],
)
def test_bare_audio_at_a_rate_is_the_librarys(server, wren, kind, asked, rate, subtype):
    response = server.post(input=TEXT, seed=1, response_format=kind, sample_rate=asked)
    assert response.getheader("content-type") == f"audio/{subtype}"
    assert response.data == wren.say(TEXT, seed=1, sample_rate=rate).encode(kind)


@pytest.mark.parametrize(("kind", "rate"), [("wav", 8000), ("flac", 44_100), ("mp3", 16_000), ("opus", 8000)])
def test_files_at_a_rate(client, said, kind, rate):
    samples, found = soundfile.read(io.BytesIO(speak(client, kind=kind, sample_rate=rate)))
    assert found == rate
    assert len(samples) / rate == pytest.approx(len(said(TEXT)) / 48_000, abs=0.15 if kind == "mp3" else 0.001)


def test_a_rate_that_the_format_cannot_hold_is_refused(server):
    error = json.loads(server.post(input="Hi.", response_format="mp3", sample_rate=9000).data)["error"]
    assert error["param"] == "sample_rate"
    assert "8000, 11025" in error["message"]


def test_a_long_flac_is_streamed_and_whole(server, said):
    response = server.post(input=TEXT * 4, response_format="flac", speed=0.35, seed=1)
    assert response.headers["Transfer-Encoding"] == "chunked"
    assert soundfile.read(io.BytesIO(response.data), dtype="int16")[0].tobytes() == said(TEXT * 4, speed=0.35)


@pytest.mark.parametrize("kind", ["mp3", "opus", "flac", "wav", "pcm"])
def test_audio_comes_before_the_rest_is_made(server, client, long_text, kind):
    before = server.metric("audio_seconds_total")
    options = {"model": "gpt-4o-mini-tts", "voice": "nova", "input": long_text, "instructions": "Be cheerful."}
    with client.audio.speech.with_streaming_response.create(**options, response_format=kind) as response:
        assert response.headers["content-type"] == f"audio/{'mpeg' if kind == 'mp3' else kind}"
        assert len(next(response.iter_bytes(1000))) == 1000
    server.until_under_way(0)
    assert server.metric("audio_seconds_total") - before < 400


def test_mp3_is_the_default(client):
    reply = client.audio.speech.create(model="tts-1-hd", voice="echo", input="Hello.")
    assert soundfile.info(io.BytesIO(reply.content)).format == "MP3"


def test_events_carry_the_same_audio(client, said):
    *deltas, done = [
        json.loads(event.removeprefix(b"data: ")) for event in speak(client, stream_format="sse").split(b"\n\n")[:-1]
    ]
    assert len(deltas) > 1
    assert {delta["type"] for delta in deltas} == {"speech.audio.delta"}
    assert b"".join(base64.b64decode(delta["audio"]) for delta in deltas) == said(TEXT)
    usage = {"input_tokens": len(TEXT), "output_tokens": 14, "total_tokens": len(TEXT) + 14}
    assert done == {"type": "speech.audio.done", "usage": usage}


def test_events_carry_words_and_visemes_on_request(client, wren):
    stream = speak(client, stream_format="sse", words=True, sample_rate=8000)
    events = [json.loads(event.removeprefix(b"data: ")) for event in stream.split(b"\n\n")[:-1]]
    assert [event["type"] for event in events[:2]] == ["speech.words", "speech.audio.delta"]
    words = [word for event in events for word in event.get("words", [])]
    expected = wren.say(TEXT, seed=1, sample_rate=8000).words
    assert [[(phone["viseme"], phone["start"]) for phone in word["phones"]] for word in words] == [
        [(phone.viseme, round(phone.start, 3)) for phone in word.phones] for word in expected
    ]


@pytest.mark.parametrize(
    ("text", "fields", "same_as", "options"),
    [
        ("**Bold** and [a link](https://example.com).", {}, "Bold and a link.", {}),
        ("It is **so**.", {"markup": "plain"}, "It is **so**.", {}),
        ('<speak>One<break time="1s"/><voice name="finch">two</voice></speak>', {}, None, {}),
        ("Hello there.", {"speed": 2, "pitch": -1.5, "volume": None}, None, {"speed": 2, "pitch": -1.5}),
        ("Hello there.", {"voice": {"id": "WREN"}, "lang_code": "a", "language": "en-US"}, None, {}),
        ("你好，世界。", {}, None, {}),
        ("A GIF of SQL.", {}, None, {"lexicon": {"GIF": "jiff", "SQL": "sequel"}}),
        ("A GIF of SQL.", {"lexicon": {"GIF": "gift"}}, None, {"lexicon": {"GIF": "gift", "SQL": "sequel"}}),
    ],
)
def test_it_says_what_the_library_says(server, said, text, fields, same_as, options):
    assert server.post(input=text, seed=1, **fields).data == said(same_as or text, **options)


@pytest.mark.filterwarnings("ignore::parrotlet.errors.ParrotletWarning")
def test_a_users_voice_is_served_at_the_common_rate(server, client):
    speech = parrotlet.load(server.folder / "Old.VOICE", threads=1).say("Hi.", seed=1)
    audio = speak(client, "Hi.", "old:Ann")
    assert speech.rate == 22_050
    assert len(audio) / 48_000 == pytest.approx(speech.seconds, abs=0.001)
    assert audio == speak(client, "Hi.", "old", speaker="Ann")
    assert soundfile.read(io.BytesIO(speak(client, "Hi.", "old:Ann", "flac")), dtype="int16")[0].tobytes() == audio


def test_listings(server, client):
    assert {"parrotlet", "tts-1"} <= {model.id for model in client.models.list()}
    assert client.models.retrieve("tts-1").owned_by == "parrotlet"
    assert json.loads(server.request("GET", "/v1/audio/models").data)["models"][0]["id"] == "parrotlet"
    voices = json.loads(server.request("GET", "/v1/audio/voices").data)["voices"]
    assert [voice["id"] for voice in voices] == ["wren", "finch", "myna", "old", "old:Ann"]
    assert all(voice["name"] for voice in voices)


def test_each_of_many_replies_at_once_is_its_own(server, said):
    texts = [f"Gate {number}. Now." for number in random.Random(0).sample(range(1000), 60)]
    with ThreadPoolExecutor(30) as clients:
        assert list(clients.map(lambda text: server.post(input=text, seed=1).data, texts)) == list(map(said, texts))


@pytest.mark.parametrize("text", [" \n", "🙂", "\ud800", "---", "...", "<speak/>", "¿Dónde está la estación?"])
def test_nothing_to_say_is_a_short_silence(server, text):
    for kind in ("wav", "flac", "mp3", "opus"):
        response = server.post(input=text, response_format=kind)
        assert response.status == 200
        samples, rate = soundfile.read(io.BytesIO(response.data))
        assert 0.1 < len(samples) / rate < 0.5
        assert np.abs(samples).max() < 0.001


def test_the_reply_and_the_log_tell_what_was_skipped_without_quoting_it(server):
    response = server.post(input="Hello. Привет.", response_format="wav")
    report = "skipped what cannot be spoken: 6 characters at offset 7"
    assert response.getheader("x-parrotlet-skipped") == report
    server.until(lambda: f"WARNING http {report} id={response.getheader('x-request-id')}" in server.log)
    assert "Привет" not in server.log
    assert server.post(input="Hello.").getheader("x-parrotlet-skipped") is None
    done = server.post(input="It goes on and on. " * 12 + "Привет.", stream_format="sse").data.splitlines()[-2]
    assert "Привет" in json.loads(done.removeprefix(b"data: "))["skipped"]


def test_each_reply_has_its_own_request_id(server, client):
    with pytest.raises(openai.BadRequestError) as caught:
        speak(client, "")
    ids = {caught.value.request_id, *(server.post(input="Hi.").getheader("x-request-id") for _ in range(2))}
    assert len(ids) == 3
    assert all(ids)


def test_ssml_chooses_among_the_voices_that_are_served(server, said):
    def by(attributes, **more):
        return server.post(input=f"<speak><voice {attributes}>Hi.</voice></speak>", seed=1, **more).data

    assert by('name="en-US-AvaNeural"') == said("Hi.")
    server.until(lambda: "SSML names an unknown voice" in server.log)
    assert by('gender="male"') == server.post(input="Hi.", voice="finch", seed=1).data
    old = server.post(input="Hi.", voice="old", seed=1).data
    assert by('name="Old"') == old != said("Hi.")
    assert soundfile.read(io.BytesIO(by('name="old"', response_format="flac")), dtype="int16")[0].tobytes() == old


def test_a_speaker_by_number(server):
    ways = [{"voice": "old:Ann"}, {"voice": "old:0"}, {"voice": "old", "speaker": 0}]
    replies = [server.post(input="Hi.", seed=1, **way) for way in ways]
    assert {(reply.status, reply.data) for reply in replies} == {(200, replies[0].data)}
    assert server.post(input="Hi.", voice="old", speaker=1).status == 400


def test_the_client_raises_its_own_error(client):
    with pytest.raises(openai.BadRequestError, match="mp3, opus, flac, wav, pcm") as caught:
        speak(client, kind="ogg")
    assert (caught.value.type, caught.value.param) == ("invalid_request_error", "response_format")


@pytest.mark.parametrize(
    ("param", "values"),
    [
        ("input", [None, "", 5, ["a"], "a " * 10_001]),
        ("input", ["<speak>One. Two. <p>Three.</speak>", '<speak>One. <voice name="./x.voice">Two.</voice></speak>']),
        ("voice", ["nobody", "\ud800", "./wren", "../old.voice", "x" * 100_000, 5, ["wren"]]),
        ("id", [{}, {"id": 5}]),
        ("speaker", ["Ann", 0]),
        ("speed", [0.2, 4.1, "1", True, float("nan"), float("inf"), 10**400]),
        ("seed", [1.5, "1"]),
        ("response_format", ["ogg", 5]),
        ("sample_rate", [0, -8000, 8000.5, "8000", True, 10**7, 10**400, float("nan"), float("inf")]),
        ("stream_format", ["json"]),
        ("words", [True, "yes"]),
        ("stream", ["no"]),
        ("model", [5]),
        ("markup", ["epub"]),
        ("language", ["fr", 5]),
        ("lexicon", ["lexicon.txt", {"a": 5}, {"a": ""}, {"a": "b" * 201}, dict.fromkeys(map(str, range(1001)), "a")]),
    ],
)
def test_bad_fields_are_named(server, param, values):
    for value in values:
        response = server.post(**{"input": "Hello.", "voice" if param == "id" else param: value})
        error = json.loads(response.data)["error"]
        assert (response.status, error["type"], error["param"]) == (400, "invalid_request_error", param), value
        assert error["code"]
        assert 0 < len(error["message"]) < 300


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"null", b"\xff\xfe{", b"[" * 100_000, b"9" * 5000], ids=range(7))
def test_malformed_json(server, body):
    response = server.request("POST", "/v1/audio/speech", body)
    assert (response.status, json.loads(response.data)["error"]["code"]) == (400, "invalid_json")


def test_a_large_body_is_refused_declared_or_not(server):
    for body, headers in ((b"", {"Content-Length": str(1 << 40)}), (iter([b" " * 65_536] * 40), {})):
        response = server.request("POST", "/v1/audio/speech", body, headers)
        assert (response.status, json.loads(response.data)["error"]["code"]) == (413, "request_too_large")


def test_other_addresses_get_the_same_shape_of_error(server):
    for path, status in (("/v1/chat/completions", 404), ("/v1/audio/speech", 405), ("/../app.py", 404)):
        response = server.request("GET", path)
        assert (response.status, json.loads(response.data)["error"]["code"]) == (status, "unknown_url")
