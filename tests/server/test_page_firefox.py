"""The page's main path in headless Firefox, driven by WebDriver BiDi."""

import itertools
import json
import re
import shutil
import subprocess

import pytest
import soundfile
from websockets.sync.client import connect

LIT = "String([...CSS.highlights.get('now')][0])"
CENTRE_OF_BELL = """(() => {
  const node = document.querySelector("#prose p").firstChild, range = new Range();
  range.setStart(node, node.data.indexOf("bell"));
  range.setEnd(node, node.data.indexOf("bell") + 4);
  return range;
})()"""


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._socket.recv(60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, script):
        outcome = self.send("script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True)
        assert outcome["type"] == "success", outcome
        return outcome["result"]

    def until(self, condition):
        self.evaluate(f"new Promise((done) => setInterval(() => ({condition}) && done(), 20))")

    def click(self, thing):
        """Takes a selector, or in brackets a script that gives a range."""
        thing = thing if thing.startswith("(") else f"document.querySelector({thing!r})"
        box = json.loads(self.evaluate(f"JSON.stringify({thing}.getBoundingClientRect())")["value"])
        move = {"type": "pointerMove", "x": int(box["x"] + box["width"] / 2), "y": int(box["y"] + box["height"] / 2)}
        self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    def type(self, text):
        self._act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        self.send(
            "input.performActions", context=self.context, actions=[{"type": device, "id": device, "actions": actions}]
        )


@pytest.fixture
def firefox(tmp_path):
    path = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("firefox is not on PATH")
    (profile := tmp_path / "profile").mkdir()
    preferences = {
        "network.dns.disabled": True,
        "media.cubeb.force_mock_context": True,  # with no sound device, its audio clock would stand still
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
        "browser.download.alwaysOpenPanel": False,
    }
    (profile / "user.js").write_text("".join(f"user_pref({json.dumps(each)[1:-1]});\n" for each in preferences.items()))
    command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://127\S+", line)))
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_open_choose_a_voice_listen_from_a_word_correct_a_name_and_download(server, firefox, tmp_path):
    (tale := tmp_path / "tale.md").write_text("# Dawn\n\nBirds woke.\n\n# Noon\n\nThen the bell rang for Zorblatt.\n")
    firefox.send("browsingContext.setViewport", context=firefox.context, viewport={"width": 1280, "height": 800})
    firefox.send("browsingContext.navigate", context=firefox.context, url=server.url, wait="complete")
    chooser = firefox.evaluate("document.querySelector('#file')")
    firefox.send("input.setFiles", context=firefox.context, element=chooser, files=[str(tale)])
    firefox.until("chapters.children.length === 2")
    for target in ("#show-voices", "[value=finch]", "#show-voices", "#chapters li:last-child button", CENTRE_OF_BELL):
        firefox.click(target)
    firefox.until(f"{LIT} === 'rang'")
    assert "page done voice=finch" in server.log

    firefox.click("[aria-label='Respell Zorblatt']")
    firefox.type("sore blot")
    firefox.click("[value=keep]")
    firefox.until("entries.children.length")
    firefox.click("#stop")
    firefox.click("#speak")
    firefox.until("readings.textContent.includes('sore blot')")

    firefox.click("#show-downloads")
    firefox.click("[value=wav]")
    saved = tmp_path / "tale - Noon.wav"
    server.until(lambda: saved.exists() and saved.stat().st_size)
    assert soundfile.info(saved).duration > 2
