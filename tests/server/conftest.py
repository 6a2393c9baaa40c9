"""Real servers, each in a process of its own, on loopback."""

import contextlib
import http.client
import json
import os
import re
import socket
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from websockets.sync.client import connect

from parrotlet.audio.samples import pcm16
from parrotlet.voices.file import MANIFEST, VoiceFile, write_voice

IMPORTED = Path(__file__).parents[1] / "data/imported/format1.voice"
WITHOUT_EXTRAS = "import sys; sys.modules.update(msgspec=None, scipy=None, torch=None, websockets=None)"


class Server:
    def __init__(self, folder, *options, before="pass", key=""):
        """`before` is code to run first, in the server's process."""
        self.key, self._log = key, folder / "log"
        code = f"{before}\nfrom parrotlet.cli import main\nraise SystemExit(main())"
        command = [sys.executable, "-c", code, "serve", "--port", "0", "--wyoming", "0", *map(str, options)]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, env=os.environ | {"PARROTLET_API_KEY": key}
            )
        self.until(lambda: "listening on" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.wyoming_port, self.port = map(int, re.findall(r"://127.0.0.1:(\d+)", self.log))
        self.url = f"http://127.0.0.1:{self.port}"
        self.authorization = {"Authorization": f"Bearer {key}"} if key else {}

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.log
            time.sleep(0.02)

    def request(self, method, path, body=None, headers=None):
        """The response, with its body as `data`."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body, self.authorization if headers is None else headers)
            response = connection.getresponse()
            response.data = response.read()
        return response

    def post(self, **fields):
        return self.request("POST", "/v1/audio/speech", json.dumps({"response_format": "pcm"} | fields))

    def begin(self, **fields):
        """A response of which only the head has been read. Closing it hangs up."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        body = json.dumps({"response_format": "pcm"} | fields)
        connection.request("POST", "/v1/audio/speech", body, self.authorization)
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 17)
        response = connection.getresponse()
        connection.sock.close()  # it stays open for the response
        return response

    def agent(self, **options):
        options = {"additional_headers": self.authorization, "proxy": None, "close_timeout": 0.2} | options
        return connect(f"ws://127.0.0.1:{self.port}/v1/audio/stream", **options)

    def metric(self, start):
        lines = self.request("GET", "/metrics").data.decode().splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"parrotlet_{start}"))

    def until_under_way(self, count):
        self.until(lambda: self.metric("requests_under_way") == count)


@contextlib.contextmanager
def running(folder, *options, **more):
    server = Server(folder, *options, **more)
    try:
        yield server
    finally:
        server.process.kill()
        server.process.wait()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """With one worker, so that a test fails if anything holds it. Its folder has a slow voice at another rate."""
    folder = tmp_path_factory.mktemp("server")
    file = VoiceFile(IMPORTED)
    with zipfile.ZipFile(IMPORTED) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if name != MANIFEST}
    manifest = file.manifest._replace(speakers=["Ann"], description="<img src=x onerror=alert(1)>")
    write_voice(folder / "Old.VOICE", manifest, parts)
    (folder / "._Old.voice").write_bytes(b"left by macOS")
    (folder / "lexicon.txt").write_text("GIF = jiff\nSQL = sequel\n")
    options = ("--voices", folder, "--lexicon", folder / "lexicon.txt", "--threads", 1)
    with running(folder, *options, before=WITHOUT_EXTRAS) as server:
        server.folder = folder
        yield server
        assert "Traceback" not in server.log
        assert "ERROR" not in server.log


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """With a key, low limits, and no patience for a client that stops reading."""
    limits = ("--max-requests", 2, "--max-characters", 3000, "--voice", "finch")
    allowed = ("--allow-host", "speech.example", "--allow-origin", "https://Chat.example/")
    before = "from parrotlet.server import scheduler; scheduler.STALL_SECONDS = -1e6"
    with running(tmp_path_factory.mktemp("guarded"), *limits, *allowed, key="s3cret/+=", before=before) as server:
        yield server


@pytest.fixture
def start_server(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda *options, **more: stack.enter_context(running(tmp_path, *options, **more))


@pytest.fixture(scope="session")
def said(wren):
    """What the library gives, as PCM."""
    return lambda text, **options: pcm16(wren.say(text, **{"seed": 1} | options).samples)


@pytest.fixture(scope="session")
def long_text():
    """A quarter of an hour."""
    return "The long road ran on between the hills, and nobody came. " * 300
