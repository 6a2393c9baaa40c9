"""The page's own endpoints, and the document that lies behind them."""

import asyncio
import base64
import contextlib
import http.client
import io
import json
import random
import re
from urllib.parse import urlencode

import numpy as np
import pytest
import soundfile

from parrotlet.documents import read_sentences, script_of
from parrotlet.documents.books import Chapter
from parrotlet.errors import InputError
from parrotlet.server import page_api, page_document
from parrotlet.server.page_api import MAX_UPLOAD_BYTES, MAX_UPLOADS
from parrotlet.server.page_document import Document, open_upload, typed_document
from parrotlet.text.reader import read_script

MARKED_UP = [
    "# Tea &amp; cake\n\nDr. Lee paid **$4.50**, in\n[cash](https://shop.example).\n\n- one\n- two\n\n他还了3.5元。",
    '<speak>Dial <say-as interpret-as="digits">4071</say-as>, <break time="1s"/> then <sub alias="okay">k</sub>.'
    '<voice name="finch"><prosody rate="slow">Thank you.</prosody></voice></speak>',
]


def opened(server, body, **query):
    response = server.request("POST", f"/page/documents?{urlencode(query)}", body.encode())
    assert response.status == 200, response.data
    return json.loads(response.data)


def spoken(server, document, **fields):
    fields = {"start": 0, "end": document["chapters"][-1]["end"], "seed": 1} | fields
    response = server.request("POST", f"/page/documents/{document['id']}/speech", json.dumps(fields))
    return [json.loads(line) for line in response.data.splitlines()]


def joined(lines, field):
    return b"".join(base64.b64decode(line.get(field, "")) for line in lines)


@pytest.mark.parametrize("source", MARKED_UP)
def test_a_document_is_read_as_its_source_is_and_points_into_its_own_text(source):
    def heard(sentences):
        return [([(w.phones, w.style) for w in s.words], s.gap, s.silence_seconds, s.voice) for s in sentences]

    document = typed_document(source)
    sentences = list(read_script(document.script(0, len(document.text)), None, None, None))
    assert heard(sentences) == heard(read_sentences(source, markup="markdown"))
    assert all(document.text[slice(*word.span)] == word.written for each in sentences for word in each.words)


@pytest.mark.parametrize("seed", range(5))
def test_parts_are_within_their_size_and_lose_and_repeat_nothing(seed):
    chance = random.Random(seed)
    source = "".join(chance.choices(["word ", "*Mr. Lee* ", "end. ", "\n\n", "好", "。", "x" * 70, "&amp; "], k=400))
    document = typed_document(source)
    start = chance.randrange(100)
    parts = list(document.parts(start, len(document.text), 50))
    assert max(end - start for start, end in parts) <= 50
    said = "".join(getattr(cue, "text", "") for part in parts for cue in document.script(*part))
    assert "".join(said.split()) == "".join(document.text[start:].split())


def test_a_novel_with_no_headings_is_shown_in_chapters_of_a_bounded_size():
    document = Document([Chapter("All", list(script_of("On and on it went. " * 15_000, "plain")))])
    chapters = document.described()["chapters"]
    assert [chapter["title"] for chapter in chapters] == ["All", "All (2)", "All (3)"]
    assert "".join(each["text"] for chapter in chapters for each in chapter["paragraphs"]) == document.text


def test_a_file_holds_the_parts_that_were_heard_and_gives_its_length(start_server):
    server = start_server("--max-characters", 200)
    document = opened(server, "\n\n".join(["The long road ran on between the hills. " * 2] * 4))
    length, start, heard = document["chapters"][0]["end"], 0, []
    while start < length:
        lines = spoken(server, document, start=start, continues=bool(start), speed=4)
        heard.append(np.frombuffer(joined(lines, "audio"), "<i2"))
        start = lines[-1]["next"]
    assert len(heard) == 2
    assert not heard[1][:4000].any()  # the pause between paragraphs

    lines = spoken(server, document, format="wav", speed=4)
    header = joined(lines, "header")
    wav = header + joined(lines, "data")[len(header) :]
    assert int.from_bytes(wav[4:8], "little") == len(wav) - 8
    assert np.array_equal(soundfile.read(io.BytesIO(wav), dtype="int16")[0], np.concatenate(heard))
    subtitles = joined(spoken(server, document, format="vtt", speed=4), "data").decode()
    minutes, seconds = re.findall(r"--> 00:(\d\d):(\S+)", subtitles)[-1]
    assert 0 < sum(map(len, heard)) / 24_000 - 60 * int(minutes) - float(seconds) < 0.3


def test_a_name_is_never_a_path(server, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Private.")
    document = opened(server, "Public.", name=str(secret))
    assert document["chapters"][0]["paragraphs"][0]["text"].strip() == "Public."
    assert secret.read_text() == "Private."


def test_what_a_reader_warns_of_is_passed_on():
    document = asyncio.run(open_upload(b'<speak><lexicon uri="a.pls"/>Hi.</speak>', "Call.ssml"))
    assert document.title == "Call"
    assert "lexicon" in document.described()["warnings"][0]


def test_a_typed_text_and_its_speech_have_their_own_warnings(server):
    document = opened(server, '<speak><lexicon uri="a"/><lexicon uri="b"/><voice name="Zelda">Hi.</voice></speak>')
    (warning,) = document["warnings"]
    assert "lexicon" in warning
    (warning,) = spoken(server, document)[-1]["warnings"]
    assert "Zelda" in warning
    assert "Zelda" not in server.log
    other = opened(server, "Hi.")
    assert other["warnings"] == spoken(server, other)[-1]["warnings"] == []


def test_a_short_foreign_text_is_not_read_as_english_in_silence(server):
    (warning,) = spoken(server, opened(server, "Muchas gracias."))[-1]["warnings"]
    assert "Spanish" in warning
    assert warning in server.log


def test_a_reader_is_a_request_and_stops_when_its_client_leaves(start_server):
    before = "from parrotlet.server import page_document as d; d._CHILD = 'import time; time.sleep(100)'"
    server = start_server("--max-requests", 1, before=before)
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("POST", "/page/documents?name=a.txt", b"Hi.")
        server.until_under_way(1)
        assert server.request("POST", "/page/documents", b"Hi.").status == 429
    server.until_under_way(0)
    assert "Traceback" not in server.log


def test_what_is_not_text_counts_towards_the_memory_for_documents(monkeypatch):
    async def held():
        cache = page_api._DocumentCache()
        for name in "ab":
            cache.put(name, typed_document(f"<speak>Hi.{'<p/>' * 100}</speak>"))
        assert cache.get("b")
        with pytest.raises(InputError, match="no longer holds"):
            cache.get("a")

    monkeypatch.setattr(page_api, "_HELD_CHARACTERS", 1000)
    asyncio.run(held())


def test_limits_of_length_and_time(monkeypatch):
    with pytest.raises(InputError, match="at most 5,000,000 characters"):
        asyncio.run(open_upload(b"word " * 5_000_000, "long.txt"))
    monkeypatch.setattr(page_document, "OPENING_SECONDS", 0.001)
    with pytest.raises(InputError, match=r"slow\.txt took over"):
        asyncio.run(open_upload(b"Hi.", "slow.txt"))


def test_guards(guarded):
    document = opened(guarded, "Hi.")
    held = f"/page/documents/{document['id']}"
    for method, path in [
        ("GET", "/page/settings"),
        ("POST", "/page/documents"),
        ("GET", held),
        ("POST", f"{held}/speech"),
    ]:
        assert guarded.request(method, path, headers={}).status == 401
        assert (
            guarded.request(method, path, headers=guarded.authorization | {"Origin": "http://a.example"}).status == 403
        )
    for path, size in {"/page/documents?name=a.txt": MAX_UPLOAD_BYTES, f"{held}/speech": 1 << 20}.items():
        assert guarded.request("POST", path, headers=guarded.authorization | {"Content-Length": size + 1}).status == 413
    assert guarded.request("GET", "/page/documents/other").status == 404
    assert guarded.request("POST", "/page/documents", b" ").status == 400
    for fields in ({"start": -1}, {"end": 99}, {"start": "0"}, {"format": "ogg"}, {"voice": "../wren"}):
        assert spoken(guarded, document, **fields)[0]["error"]["type"] == "invalid_request_error"


def test_only_so_many_files_are_opened_at_once_and_typed_text_does_not_wait(server):
    with contextlib.ExitStack() as stack:
        for _ in range(MAX_UPLOADS):
            connection = stack.enter_context(contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)))
            connection.request("POST", "/page/documents?name=a.txt", headers={"Content-Length": 9})
        assert opened(server, "Hi.")["chapters"]
        assert server.request("POST", "/page/documents?name=a.txt", b"Hi.").status == 429
    server.until(lambda: server.request("POST", "/page/documents?name=a.txt", b"Hi.").status == 200)
