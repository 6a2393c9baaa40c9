"""The page in headless Chromium."""

import os
import shutil

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

# Keeps what is handed to the sound device, and each word as it is lit.
WATCH = """
window.played = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...times) {
  played.push(this.buffer.getChannelData(0));
  start.apply(this, times);
};
window.litWords = [];
new MutationObserver(() => {
  const word = document.querySelector("#lit .now")?.textContent;
  if (word && word !== litWords.at(-1)) litWords.push(word);
}).observe(document, { subtree: true, attributeFilter: ["class"] });
"""


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("PARROTLET_NEEDS_BROWSER") else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    context, faults = browser.new_context(), []

    def visit(server):
        page = context.new_page()
        page.add_init_script(WATCH)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        page.goto(server.url)
        expect(page.get_by_role("radio").first).to_be_checked()
        return page

    yield visit
    context.close()
    assert not faults


def downloaded(page, kind):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download {kind}").click()
    return download.value.path()


def test_by_keyboard_each_written_word_is_lit_and_the_downloads_are_what_was_heard(server, visit):
    page = visit(server)
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text("🙂 Tickets **cost** $4.50 today.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("not spoken: 🙂")
    expect(page.locator("#speak")).to_have_text("Speak")
    assert page.evaluate("litWords") == ["Tickets", "cost", "$4.50", "today"]
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text("four dollars fifty")
    page.get_by_label("Every word").press("Space")
    expect(page.locator("tbody tr")).to_have_count(4)

    heard = np.array(page.evaluate("played.flatMap((samples) => Array.from(samples))"))
    assert np.array_equal(soundfile.read(downloaded(page, "WAV"))[0], heard)
    assert soundfile.info(downloaded(page, "MP3")).frames == len(heard)
    assert "Tickets cost $4.50 today." in downloaded(page, "SRT").read_text("utf-8")
    assert downloaded(page, "VTT").read_text("utf-8").startswith("WEBVTT")


def test_on_a_phone_with_a_voice_a_speed_pausing_and_seeking(server, visit):
    page = visit(server)
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("radio", name="old").check()
    expect(page.get_by_label("Speaker")).to_contain_text("Ann")
    page.get_by_role("radio", name="finch").check()
    page.get_by_label("Speed").fill("0.5")
    page.get_by_role("button", name="Speak").click()
    expect(page.get_by_role("status")).to_contain_text("first audio")
    assert "websocket done voice=finch" in server.log
    assert float(page.get_by_label("Position").get_attribute("max")) > 18
    page.get_by_role("button", name="Play from $4.50").click()
    expect(page.locator("#lit .now")).to_have_text("$4.50")
    page.get_by_role("button", name="Pause").click()
    page.get_by_label("Position").press("Home")
    page.get_by_label("Position").press("ArrowRight")
    expect(page.locator("#clock")).to_contain_text("0:02 /")
    expect(page.locator("#speak")).to_have_text("Resume")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_label("Text to speak").press("x")
    expect(page.get_by_role("button", name="Download WAV")).to_be_disabled()


def test_text_stays_text(server, visit):
    page = visit(server)
    hostile = "Say `<img src=x onerror=alert(1)>` &lt;b&gt; <script>alert(2)</script> now."
    page.get_by_label("Text to speak").fill(hostile)
    page.get_by_label("Every word").check()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("first audio")
    assert page.locator("#lit").text_content() == hostile
    page.get_by_label("Text to speak").fill('<speak><break time="&lt;img src=x>"/>Hi</speak>')
    assert page.locator("main img, main script").count() == 0
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("<img src=x>")
    expect(page.locator("#voices")).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.locator("main img, main script").count() == 0


def test_examples_keep_the_users_texts(server, visit):
    page = visit(server)
    box, back = page.get_by_label("Text to speak"), page.get_by_role("button", name="Back to your text")
    for own in ("My first text.", "My second text."):
        box.fill(own)
        for example in ("Markdown", "SSML"):
            page.get_by_role("button", name=example).click()
        assert box.input_value().startswith("<speak>")
    for own in ("My second text.", "My first text.", "My second text."):
        back.click()
        expect(box).to_have_value(own)


def test_it_asks_for_the_key(guarded, visit):
    page = visit(guarded)
    page.get_by_label("Text to speak").fill("Hi.")
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("API key")
    page.get_by_label("API key").fill(guarded.key)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("1 word")
    assert soundfile.info(downloaded(page, "WAV")).frames


def test_the_browser_decodes_each_streamed_format_whole(server, visit, said):
    decode = """async (request) => {
      const reply = await fetch("v1/audio/speech", { method: "POST", body: JSON.stringify(request) });
      return (await new OfflineAudioContext(1, 1, 24000).decodeAudioData(await reply.arrayBuffer())).duration;
    }"""
    page, text = visit(server), "The door is open. Come in."
    for kind, padding in {"flac": 0, "wav": 0, "opus": 0, "mp3": 0.1}.items():
        seconds = page.evaluate(decode, {"input": text, "response_format": kind, "seed": 1})
        assert -0.001 < seconds - len(said(text)) / 48_000 < padding + 0.001, kind
