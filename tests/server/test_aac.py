import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from parrotlet.audio.ffmpeg import has_ffmpeg

needs_ffmpeg = pytest.mark.skipif(not has_ffmpeg(), reason="needs ffmpeg")
TEXT = "The train leaves at six. Please be on time."


def children_of(server):
    """Those that have ended count too, until they are waited for."""
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            found.append(int(path.read_text().rpartition(")")[2].split()[1]))
        except OSError:
            continue
    return found.count(server.process.pid)


@needs_ffmpeg
def test_aac_decodes_to_the_speech(server, said):
    response = server.post(input=TEXT, seed=1, response_format="aac")
    assert response.getheader("content-type") == "audio/aac"
    pcm = subprocess.check_output("ffmpeg -v error -f aac -i - -f s16le -".split(), input=response.data)
    samples, expected = (np.frombuffer(each, "<i2") / 32768 for each in (pcm, said(TEXT)))
    assert 1024 <= len(samples) - len(expected) <= 2048
    assert np.std(samples[1024 : 1024 + len(expected)] - expected) < 0.3 * np.std(expected)


@needs_ffmpeg
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_processes_are_limited_and_leave_with_their_clients(start_server, long_text):
    before = "import gc; gc.disable(); from parrotlet.server import scheduler; scheduler.MAX_AAC_REQUESTS = 2"
    server = start_server("--threads", 1, before=before)
    responses = [server.begin(input=long_text, response_format="aac", speed=0.5) for _ in range(2)]
    assert children_of(server) == 2
    assert server.post(input="Hi.", response_format="aac").status == 429
    for response in responses:
        response.close()
    server.until_under_way(0)
    server.until(lambda: not children_of(server))
    assert server.post(input="Hi.", response_format="aac").status == 200
    assert not children_of(server)


def test_without_ffmpeg_the_refusal_names_it(start_server):
    server = start_server("--threads", 1, before="import os; os.environ['PATH'] = ''")
    response = server.post(input="Hi.", response_format="aac")
    error = json.loads(response.data)["error"]
    assert (response.status, error["param"]) == (400, "response_format")
    assert "needs ffmpeg" in error["message"]
