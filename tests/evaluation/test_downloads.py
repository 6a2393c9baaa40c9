"""With the real client, against a small hub on this machine."""

import hashlib
import http.server
import socket
import threading

import pytest
from huggingface_hub import constants

from parrotlet.errors import ParrotletError
from parrotlet.evaluation.scorers import HubModel, folders_of

COMMIT = "ab" * 20
SMALL, LARGE = (HubModel(f"ears/{size}", COMMIT, ("config.json", "weights"), size, "MIT") for size in (12, 345))


@pytest.fixture
def aim_at(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)

    def aim(port):
        hub = f"http://127.0.0.1:{port}"
        monkeypatch.setattr(constants, "ENDPOINT", hub)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub + "/{repo_id}/resolve/{revision}/{filename}")

    return aim


@pytest.fixture
def events(aim_at):
    """The requests that the hub gets, to which a test adds the announcements."""
    events = []

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            events.append(self.path)
            name = self.path.rpartition("/")[2]
            self.send_response(200)
            digest = hashlib.sha256(name.encode()).hexdigest()
            for header, value in {"X-Repo-Commit": COMMIT, "ETag": digest, "Content-Length": len(name)}.items():
                self.send_header(header, value)
            self.end_headers()
            self.wfile.write(name.encode() * (self.command == "GET"))

        do_GET = do_HEAD

    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as server:
        aim_at(server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield events
        server.shutdown()


def test_all_are_announced_first_and_then_never_asked_for_again(events):
    folders = folders_of([SMALL, LARGE], events.append)
    assert events[0].startswith("downloading ears/12 (12 MB, MIT) from http://127.0.0.1")
    assert events[1].startswith("downloading ears/345 (345 MB, MIT)")
    assert [(folder / "weights").read_text() for folder in folders] == ["weights"] * 2
    events.clear()
    assert folders_of([SMALL, LARGE], events.append) == folders
    assert not events


def test_a_download_that_was_cut_short_is_finished(events):
    [folder] = folders_of([SMALL._replace(files=["config.json"])], print)
    events.clear()
    assert folders_of([SMALL], events.append) == [folder]
    assert "12 MB" in events[0]
    assert (folder / "weights").exists()


def test_without_a_network(aim_at, caplog):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        aim_at(deaf.getsockname()[1])
        with pytest.raises(ParrotletError, match=r"^cannot download ears/12 \(12 MB\): .*Run this once while online"):
            folders_of([SMALL], print)
    assert "Retrying" not in caplog.text


def test_when_told_to_stay_offline(events, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ParrotletError, match="HF_HUB_OFFLINE is set"):
        folders_of([SMALL], events.append)
    assert not events
