"""The page in headless Chromium."""

import io
import os
import shutil

import docx
import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

from parrotlet import Lexicon
from parrotlet.voices.catalogue import bundled_names

# Keeps what is handed to the sound device, and each word as it is lit.
WATCH = """
window.played = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...times) {
  played.push(this.buffer.getChannelData(0));
  start.apply(this, times);
};
window.litWords = [];
const add = Highlight.prototype.add;
Highlight.prototype.add = function (range) {
  if (this === CSS.highlights.get("now")) litWords.push(String(range));
  return add.call(this, range);
};
window.litInSight = () => {
  const [word, frame] = [[...CSS.highlights.get("now")][0], sheet].map((each) => each.getBoundingClientRect());
  return word.top >= frame.top && word.bottom <= frame.bottom;
};
"""
CENTRE_OF = """(word) => {
  const node = [...prose.children].find((block) => block.textContent.includes(word)).firstChild;
  const range = new Range();
  range.setStart(node, node.data.indexOf(word));
  range.setEnd(node, node.data.indexOf(word) + word.length);
  sheet.scrollTop += range.getBoundingClientRect().top - sheet.getBoundingClientRect().top - 60;
  const { x, y, width, height } = range.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  const how = { dataTransfer, bubbles: true, cancelable: true };
  return ["dragover", "drop"].map((type) => document.body.dispatchEvent(new DragEvent(type, how)));
}"""
CODE = "```c\n" + "ring(bells[2]);\n" * 12 + "```"
TALE = f"# The Tale\n\n## Dawn\n\nBirds woke.\n\n## Noon\n\nThe bell rang twice.\n\n{CODE}\n\nAll went home.\n"
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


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
    faults = []

    def visit(server, **device):
        page = browser.new_context(**device).new_page()
        page.add_init_script(WATCH)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: server.url in request.url or faults.append(request.url))
        page.goto(server.url)
        expect(page.get_by_label("API key") if server.key else page.locator("#voice-name")).to_be_visible()
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def speak(page, text):
    page.get_by_label("Text to speak").fill(text)
    press(page, "Speak")


def until(page, condition, value=None):
    page.wait_for_function(f"(value) => {condition}", arg=value)


def until_lit(page, word):
    until(page, "litWords.includes(value)", word)


def choose_voice(page, name):
    page.locator("#show-voices").click()
    page.get_by_role("radio", name=name).first.check()
    page.keyboard.press("Escape")


def open_file(page, name, data):
    with page.expect_file_chooser() as chooser:
        press(page, "Open a document")
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def downloaded(page, kind, scope=None):
    press(page, "Download")
    if scope:
        page.get_by_label(scope).check()
    with page.expect_download() as download:
        page.get_by_role("button", name=kind).click()
    return download.value


def asked(page):
    """A list that fills with the requests for speech."""
    requests = []
    page.on("request", lambda request: request.url.endswith("/speech") and requests.append(request.post_data_json))
    return requests


def test_by_keyboard_each_written_word_is_lit_and_the_downloads_are_what_was_heard(server, visit):
    page = visit(server)
    page.get_by_label("Speed").select_option("1.5")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text("🙂 Tickets **cost** $4.50 today.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Not spoken: 🙂")
    expect(page.locator("#speak")).to_have_text("Speak")
    assert page.evaluate("litWords")[-3:] == ["cost", "$4.50", "today"]
    expect(page.locator("#readings li")).to_contain_text(["four dollars fifty"])
    page.get_by_label("Every word").press("Space")
    expect(page.locator("#readings li")).to_have_count(4)

    heard = np.array(page.evaluate("played.flatMap((samples) => Array.from(samples))"))
    wav = downloaded(page, "WAV")
    assert wav.suggested_filename == "Tickets cost 4 50 today.wav"
    assert np.array_equal(soundfile.read(wav.path())[0], heard)
    assert soundfile.info(downloaded(page, "MP3").path()).frames == len(heard)
    assert "Tickets cost $4.50 today." in downloaded(page, "SRT").path().read_text("utf-8")
    assert downloaded(page, "VTT").path().read_text("utf-8").startswith("WEBVTT")

    page.get_by_label("Text being read").focus()
    for key in ["ArrowRight"] * 5 + ["ArrowLeft"] * 2:
        page.keyboard.press(key)
    until(page, "litWords.at(-1) === 'cost'")
    page.keyboard.press("Space")
    page.keyboard.press("Space")
    expect(page.locator("#speak")).to_have_text("Resume")
    page.keyboard.press("Escape")
    expect(page.locator("#speak")).to_have_text("Speak")


def test_what_is_not_spoken_as_a_typed_text_asks_is_shown(server, visit):
    page = visit(server)
    page.locator("#text").fill('<speak><lexicon uri="a.pls"/><voice name="Zelda">Hello.</voice></speak>')
    press(page, "Speak")
    page.get_by_text("Some of this text is left out").click()
    expect(page.locator("#omissions li")).to_contain_text(["<lexicon>", "Zelda"])


def test_a_document_has_chapters_that_follow_on_and_says_what_is_left_out(server, visit):
    page = visit(server)
    page.get_by_label("Speed").select_option("2")
    assert page.evaluate(DROP, ["tale.md", TALE]) == [False, False]  # the browser is kept from opening it
    expect(page.locator("#chapters button")).to_have_text(["Dawn", "Noon"])
    page.get_by_text("Some of this text is left out").click()
    expect(page.locator("#omissions")).to_contain_text("code")
    page.get_by_role("button", name="Dawn").press("ArrowDown")
    expect(page.get_by_role("button", name="Noon")).to_be_focused()
    press(page, "Speak")
    until_lit(page, "bell")
    press(page, "Pause")
    expect(page.locator("[aria-current]")).to_have_text("Noon")
    expect(page.locator("#prose > *")).to_contain_text(["Noon", "The bell", "Not read", "All went"])

    chapter, whole = downloaded(page, "SRT"), downloaded(page, "SRT", "Whole document")
    assert (chapter.suggested_filename, whole.suggested_filename) == ("The Tale - Noon.srt", "The Tale.srt")
    assert ["Birds" in each.path().read_text("utf-8") for each in (chapter, whole)] == [False, True]

    word = page.evaluate("litWords.at(-1)")
    page.reload()
    until(page, "litWords[0]?.startsWith(value)", word)
    press(page, "Close the document")
    expect(page.get_by_label("Text to speak")).to_be_visible()


def test_word_and_pdf_files_open(server, visit):
    page = visit(server)
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph("The minutes were approved.")
    document.save(saved)
    open_file(page, "Minutes.docx", saved.getvalue())
    expect(page.locator("#prose")).to_have_text("The minutes were approved.")
    expect(page.locator("#clock")).to_contain_text("≈")  # until it has been spoken
    printed = page.context.new_page()
    printed.set_content("<p>The meeting was closed.</p>")
    open_file(page, "Minutes.pdf", printed.pdf())
    expect(page.locator("#prose")).to_have_text("The meeting was closed.")


def test_a_file_that_cannot_be_opened_is_explained_and_an_encoding_can_be_chosen(server, visit):
    page = visit(server)
    open_file(page, "Torn.epub", b"not a zip")
    expect(page.get_by_role("alert")).to_contain_text("Torn.epub")
    open_file(page, "menu.txt", "The café is open.".encode("cp1252"))
    page.get_by_label("Encoding").select_option("cp1252")
    expect(page.locator("#prose")).to_have_text("The café is open.")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_long_text_is_read_from_any_word_and_the_view_follows_until_the_user_scrolls(server, visit):
    page = visit(server)
    lines = [f"The long road ran on between the hills, and nobody came for {count} days." for count in range(420)]
    lines[300] = "🙂 Suddenly an enormous heron landed on the narrow wooden bridge, and looked slowly all around."
    requests = asked(page)
    box = page.get_by_label("Text to speak")
    box.fill("\n\n".join(lines))
    box.press("Control+End")
    box.press_sequentially("\n\nEnd.")
    assert box.evaluate("(box) => box.scrollHeight - box.scrollTop - box.clientHeight") < 40
    assert box.evaluate("(box) => box.getBoundingClientRect().bottom < dock.getBoundingClientRect().top")
    press(page, "Speak")
    until_lit(page, "road")

    page.mouse.click(*page.evaluate(CENTRE_OF, "enormous"))
    until_lit(page, "heron")
    assert "Suddenly" not in page.evaluate("litWords")
    for change in (lambda: page.get_by_label("Speed").select_option("0.5"), lambda: choose_voice(page, "Finch")):
        with page.expect_request("**/speech"):
            change()
        assert 0 < requests[-1]["start"] - requests[1]["start"] < len(lines[300])
    assert (requests[-1]["voice"], requests[-1]["speed"]) == ("finch", 0.5)

    page.get_by_label("Position").click()
    until(page, "litInSight() && sheet.scrollTop < 0.65 * sheet.scrollHeight")
    page.get_by_label("Text being read").hover()
    page.mouse.wheel(0, -3000)
    expect(page.locator("#follow")).to_be_visible()
    until(page, "litWords.length > value + 3", page.evaluate("litWords.length"))
    assert not page.evaluate("litInSight()")
    press(page, "Back to the spoken word")
    assert page.evaluate("litInSight()")


def test_on_a_phone_all_is_within_reach(server, visit):
    page = visit(server, **PHONE)
    open_file(page, "tale.md", (TALE + "\nMore was said of it.\n" * 60).encode())
    page.get_by_role("button", name="Chapters").tap()
    page.get_by_role("button", name="Noon").tap()
    page.touchscreen.tap(*page.evaluate(CENTRE_OF, "twice"))
    until_lit(page, "twice")
    assert "bell" not in page.evaluate("litWords")
    for control in page.locator("header button, .transport :is(button, select)").all():
        expect(control).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Stop").tap()
    expect(page.locator("#clock")).to_contain_text("0:00 /")
    page.get_by_label("Position").press("ArrowRight")
    expect(page.locator("#speak")).to_have_text("Resume")
    page.get_by_role("button", name="Words").tap()
    expect(page.get_by_label("Say it as")).to_be_in_viewport()


def test_voices_are_heard_before_they_are_chosen_and_the_page_says_who_speaks(server, visit):
    page = visit(server)
    requests = asked(page)
    page.locator("#show-voices").click()
    own = page.get_by_role("group", name="Your voices")
    expect(own.locator("b")).to_have_text(["Old"])
    expect(own).to_contain_text("English · <img src=x onerror=alert(1)>")
    expect(own.get_by_label("Speaker of Old")).to_contain_text("Ann")
    expect(page.locator(".voice")).to_have_count(len(bundled_names()) + 1)
    page.get_by_role("group", name="Chinese").get_by_role("button", name="Hear Myna").click()
    until(page, "played.length")
    assert requests[0]["voice"] == "myna"
    expect(page.locator("#voice-name")).to_have_text("Wren")
    page.get_by_role("radio", name="Finch").check()
    page.keyboard.press("Escape")
    press(page, "中文")
    expect(page.get_by_role("status")).to_have_text("Myna speaks Chinese here, in place of Finch.")


def test_a_name_is_corrected_heard_kept_and_saved(server, visit):
    page = visit(server)
    speak(page, "Zorblatt came.")
    expect(page.locator("#readings li")).to_contain_text(["guessed"])
    press(page, "Respell Zorblatt")
    expect(page.get_by_label("Say it as")).to_be_focused()
    page.keyboard.type("/zɔ§/")
    press(page, "Keep it")
    expect(page.get_by_role("alert")).to_contain_text("Zorblatt")
    expect(page.locator("#entries")).to_be_hidden()
    expect(page.locator("#speak")).to_have_text("Speak")

    before = page.evaluate("played.length")
    page.get_by_label("Say it as").fill("sore blot")
    press(page, "Hear it")
    until(page, "played.length > value", before)
    press(page, "Keep it")
    expect(page.locator("#entries")).to_contain_text("sore blot")
    page.reload()
    press(page, "Speak")
    expect(page.locator("#readings li")).to_contain_text(["sore blot"])
    with page.expect_download() as download:
        press(page, "Save as a lexicon file")
    assert Lexicon.of(download.value.path()).find("Zorblatt") == Lexicon.of({"Zorblatt": "sore blot"}).find("Zorblatt")
    press(page, "Remove Zorblatt")
    expect(page.locator("#entries")).to_be_hidden()


def test_text_stays_text(server, visit):
    page = visit(server)
    tag, escaped = "<img src=x onerror=alert(1)>", "&lt;img src=x onerror=alert(1)&gt;"
    speak(page, '<speak><break time="&lt;img src=x>"/>Hi</speak>')
    expect(page.get_by_role("alert")).to_contain_text("<img src=x>")
    chapter = f"<h1>{escaped}</h1><p>&lt;speak&gt;Say {escaped}</p>"
    open_file(page, f"{tag}.html", f"<title>{escaped}</title>{chapter * 2}".encode())
    for shown in ("#title", "#chapters li:first-child", "#prose"):
        expect(page.locator(shown)).to_contain_text(tag)
    page.get_by_label("Every word").check()
    press(page, "Speak")
    expect(page.locator("#readings")).to_contain_text("Say")
    assert page.locator("img").count() == 1  # the page's own icon


def test_what_the_user_typed_and_chose_outlasts_examples_and_a_reload(server, visit):
    page = visit(server)
    box, back = page.get_by_label("Text to speak"), page.get_by_role("button", name="Back to your text")
    for own in ("My first text.", "My second text."):
        box.fill(own)
        for example, shown in {"Markdown": "Pancakes", "SSML": "Your code"}.items():
            press(page, example)
            expect(page.locator("#prose")).to_contain_text(shown)
        press(page, "Edit")
        assert box.input_value().startswith("<speak>")
    choose_voice(page, "Finch")
    page.get_by_label("Speed").select_option("2")
    back.click()
    page.reload()
    expect(box).to_have_value("My second text.")
    back.click()
    page.goto(f"{server.url}/health")
    page.go_back()
    expect(box).to_have_value("My first text.")
    expect(page.locator("#voice-name")).to_have_text("Finch")
    with page.expect_request("**/speech") as request:
        press(page, "Speak")
    assert (request.value.post_data_json["voice"], request.value.post_data_json["speed"]) == ("finch", 2)


def test_a_long_download_shows_its_progress_happens_once_and_can_be_cancelled(server, visit, long_text):
    page = visit(server)
    page.get_by_label("Text to speak").fill(long_text * 20)
    press(page, "Download")
    page.get_by_role("button", name="WAV").click()
    until(page, "progress.value > 0")
    expect(page.get_by_role("progressbar", name="Making The long road ran on between.wav")).to_be_visible()
    press(page, "Download")
    expect(page.get_by_role("button", name="WAV")).to_be_disabled()
    press(page, "Cancel")
    server.until_under_way(0)
    expect(page.get_by_role("progressbar")).to_be_hidden()
    expect(page.get_by_role("alert")).to_be_hidden()


def test_it_asks_for_the_key_and_tells_the_truth_about_a_server_that_stops(start_server, visit):
    server = start_server(key="clé secrète")
    page = visit(server)
    alert, key = page.get_by_role("alert"), page.get_by_label("API key")
    expect(alert).to_contain_text("Enter this server's API key")
    key.fill("“wrong”")
    press(page, "Use this key")
    expect(alert).to_contain_text("That key was not accepted")
    expect(key).to_be_focused()
    key.fill(server.key)
    key.press("Enter")
    expect(key).to_be_hidden()
    page.reload()
    page.get_by_label("Text to speak").fill("Hi.")
    assert soundfile.info(downloaded(page, "WAV").path()).frames

    press(page, "Edit")
    page.clock.install()
    held = []
    page.route(
        "**/speech", lambda route: held.append(route) if route.request.post_data_json["start"] else route.continue_()
    )
    page.get_by_label("Speed").select_option("3")
    with page.expect_request(lambda request: request.url.endswith("/speech") and request.post_data_json["start"]):
        speak(page, "One two three four five six. " * 20 + "\n\n" + "Seven and eight. " * 100)
    page.clock.fast_forward(4000)
    expect(page.get_by_role("status")).to_contain_text("Waiting for the server")
    server.process.kill()
    server.process.wait()
    page.unroute_all()
    expect(alert).to_contain_text("cannot be reached")
    expect(page.get_by_role("status")).to_be_hidden()
    page.evaluate("litWords.length = 0")
    press(page, "Stop")
    press(page, "Speak")
    until_lit(page, "three")  # from the audio that had come
    start_server("--port", server.port, key=server.key)
    expect(alert).to_be_hidden()
    expect(page.locator("#summary")).to_contain_text("420 words")


def test_it_says_so_if_the_browser_plays_no_sound(server, visit):
    page = visit(server)
    page.clock.install()
    page.evaluate("() => { AudioContext.prototype.resume = () => new Promise(() => {}); }")
    speak(page, "Hi.")
    page.clock.fast_forward(3000)
    expect(page.get_by_role("status")).to_contain_text("plays no sound")


def test_the_browser_decodes_each_streamed_format_whole(server, visit, said):
    decode = """async (request) => {
      const reply = await fetch("v1/audio/speech", { method: "POST", body: JSON.stringify(request) });
      return (await new OfflineAudioContext(1, 1, 24000).decodeAudioData(await reply.arrayBuffer())).duration;
    }"""
    page, text = visit(server), "The door is open. Come in."
    for kind, padding in {"flac": 0, "wav": 0, "opus": 0, "mp3": 0.1}.items():
        seconds = page.evaluate(decode, {"input": text, "response_format": kind, "seed": 1})
        assert -0.001 < seconds - len(said(text)) / 48_000 < padding + 0.001, kind
