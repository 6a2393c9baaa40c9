// The controls, and the talk with the server. Addresses are relative, so that a proxy may serve the page under a path.

import { Player } from "./player.js";
import { Transcript, clock } from "./transcript.js";

const EXAMPLES = {
  prose:
    "Dr. Lee caught the 7:45 train on March 3rd, with a small green parrot on her shoulder. " +
    "The ticket cost $4.50. The parrot, who weighs just 28 g, rode for free and talked the whole way.",
  markdown:
    "## Pancakes for two\n\n1. Whisk **2 eggs** into 300 ml of milk.\n2. Fold in 1½ cups of flour.\n" +
    "3. Fry each side for *about 90 seconds*.",
  ssml:
    '<speak>Your code is <say-as interpret-as="digits">4071</say-as>. <break time="600ms"/>\n' +
    '<voice name="finch"><prosody rate="90%">Thank you for calling.</prosody></voice></speak>',
  mandarin: "我们3月5日下午2:30在银行门口见面。门票是45.5元，别忘了带伞。",
};
const BAR_PIXELS = 5;

const $ = (id) => document.getElementById(id);
let voices = [];
let take = null; // what was last asked for, with its audio and words, until the text or a setting changes
let transcript;
let frame = 0;
const drafts = []; // the user's own texts, while an example has their place

function complain(message) {
  $("problem").textContent = message.replace(/^./, (first) => first.toUpperCase());
}

async function call(path, body) {
  const headers = $("key").value ? { Authorization: `Bearer ${$("key").value.trim()}` } : {};
  const response = await fetch(path, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers }).catch(
    () => Promise.reject(new Error("The server cannot be reached.")),
  );
  if (response.ok) return response;
  if (response.status !== 401) throw new Error((await response.json()).error.message);
  $("key-row").hidden = false;
  throw new Error("Enter this server's API key.");
}

function forget() {
  take?.socket.close();
  take?.player.pause();
  take = null;
  transcript = new Transcript($("text").value, (seconds) => {
    take.player.play(seconds);
    draw();
  });
  $("sheet").classList.remove("performed");
  $("downloads").disabled = true;
  $("summary").textContent = "Numbers, dates and abbreviations will be spelt out here.";
  complain("");
  draw();
}

function speak() {
  forget();
  const text = $("text").value;
  const voice = $("speaker").value || document.querySelector("[name=voice]:checked")?.value;
  // The seed lets a download be the very audio that was heard.
  const options = { voice, speed: $("speed").valueAsNumber, seed: Math.floor(Math.random() * 2 ** 31) };
  const key = Array.from(new TextEncoder().encode($("key").value.trim()), (byte) => byte.toString(16).padStart(2, "0"));
  const address = new URL("v1/audio/stream", location.href).href.replace("http", "ws");
  const socket = new WebSocket(address, ["parrotlet", `key.${key.join("")}`]);
  const own = (take = { text, options, socket, player: new Player(), began: performance.now() });
  const fail = (message) => {
    if (take !== own) return;
    forget();
    complain(message);
  };
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    for (const message of [{ type: "options", ...options, subtitles: true }, { type: "text", text }, { type: "end" }]) {
      socket.send(JSON.stringify(message));
    }
  };
  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") {
      own.firstAudio ??= performance.now() - own.began;
      own.player.add(data);
      own.levels = null;
      return draw();
    }
    const message = JSON.parse(data);
    if (message.type === "words") transcript.add(message);
    else if (message.type === "error") fail(message.error.message);
    else if (message.type === "done") finish(message);
  };
  socket.onclose = ({ code }) => {
    if (own.player.isComplete || take !== own) return;
    const cause = code === 1009 ? "The text is too long." : "The connection to the server was lost.";
    // A browser hides why a socket was refused, but not why a request was.
    call("v1/models").then(() => fail(cause), (error) => fail(error.message));
  };
  $("sheet").classList.add("performed");
  own.player.play();
}

function finish(subtitles) {
  take.subtitles = subtitles;
  take.player.isComplete = true;
  take.socket.close();
  $("downloads").disabled = false;
  const { words, skipped } = transcript;
  const notes = [
    `${words.length.toLocaleString("en")} ${words.length === 1 ? "word" : "words"}`,
    `first audio after ${Math.round(take.firstAudio)} ms`,
  ];
  if (words.length && !words.some((word) => word.isNotable)) notes.push("all read as written");
  if (skipped.length) notes.push(`not spoken: ${skipped.map((each) => each.written.slice(0, 40)).join(", ")}`);
  $("summary").textContent = notes.join(" · ");
}

function toggle() {
  if (!take) speak();
  else if (take.player.isPlaying) take.player.pause();
  else take.player.play();
  draw();
}

function seek(seconds) {
  const at = Math.min(Math.max(seconds, 0), take.player.seconds);
  if (take.player.isPlaying) take.player.play(at);
  else take.player.pause(at);
  draw();
}

function draw() {
  cancelAnimationFrame(frame);
  const player = take?.player;
  if (player?.isComplete && player.isPlaying && player.position >= player.seconds) player.pause(0);
  const { position = 0, seconds = 0, isPlaying = false } = player ?? {};
  const label = isPlaying ? "Pause" : position ? "Resume" : "Speak";
  if ($("speak").textContent !== label) $("speak").textContent = label;
  $("speak").classList.toggle("playing", isPlaying);
  $("clock").textContent = `${clock(position)} / ${clock(seconds)}`;
  Object.assign($("position"), { max: seconds, value: position, disabled: !seconds, ariaValueText: clock(position) });
  transcript.light(isPlaying || position ? position : null);
  drawWave(seconds && position / seconds);
  if (isPlaying) frame = requestAnimationFrame(draw);
}

function drawWave(played) {
  const canvas = $("wave");
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const count = Math.floor(width / BAR_PIXELS);
  if (take && take.levels?.length !== count) take.levels = take.player.levels(count);
  const pen = Object.assign(canvas.getContext("2d"), { lineWidth: 3, lineCap: "round" });
  const style = getComputedStyle(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (let bar = 0; bar < count; bar++) {
    const [x, reach] = [(bar + 0.5) * BAR_PIXELS, (take?.levels[bar] ?? 0) * (height / 2 - 4) + 0.1];
    pen.strokeStyle = style.getPropertyValue(bar < played * count ? "--accent" : "--unplayed");
    pen.beginPath();
    pen.moveTo(x, height / 2 - reach);
    pen.lineTo(x, height / 2 + reach);
    pen.stroke();
  }
}

async function download(kind) {
  const request = { ...take.options, input: take.text, response_format: kind, stream: false };
  const file = kind in take.subtitles ? new Blob([take.subtitles[kind]]) : await (await call("v1/audio/speech", request)).blob();
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `speech.${kind}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Returns the old text in a list, if it was the user's own. Unlike setting the value, the command can be undone.
function replaceText(text) {
  const old = $("text").value;
  const isOwn = old.trim() && !Object.values(EXAMPLES).includes(old);
  if (isOwn) {
    $("text").focus();
    $("text").select();
    document.execCommand("insertText", false, text);
  }
  if ($("text").value !== text) $("text").value = text;
  return isOwn ? [old] : [];
}

function showSpeakers() {
  const name = document.querySelector("[name=voice]:checked").value;
  const speakers = voices.filter(({ id }) => id.startsWith(`${name}:`));
  const options = speakers.map(({ id }) => new Option(id.slice(name.length + 1), id));
  $("speaker").replaceChildren(new Option("Default", ""), ...options);
  $("speaker-row").hidden = !speakers.length;
}

function showSpeed() {
  $("speed-shown").textContent = $("speed").ariaValueText = `${$("speed").valueAsNumber.toFixed(2)}×`;
}

// A new setting is heard at once, if something was playing.
function changeSetting() {
  if (take?.player.isPlaying) speak();
  else forget();
  draw();
}

async function showVoices() {
  ({ voices } = await (await call("v1/audio/voices")).json());
  for (const { id, description } of voices.filter(({ id }) => !id.includes(":"))) {
    const card = $("voice-template").content.cloneNode(true);
    Object.assign(card.querySelector("input"), { value: id, checked: id === voices[0].id });
    card.querySelector("b").textContent = id;
    card.querySelector("small").textContent = description;
    $("voices").append(card);
  }
  showSpeakers();
  await call("v1/models"); // finds out whether a key is needed
}

$("speak").addEventListener("click", toggle);
$("text").addEventListener("input", forget);
$("key").addEventListener("input", () => complain(""));
$("voices").addEventListener("change", showSpeakers);
$("speed").addEventListener("input", showSpeed);
for (const id of ["voices", "speaker", "speed"]) $(id).addEventListener("change", changeSetting);
$("every-word").addEventListener("change", () => transcript.relist());
$("position").addEventListener("input", () => seek($("position").valueAsNumber));
$("position").addEventListener("keydown", (event) => {
  const seconds = { ArrowLeft: -2, ArrowDown: -2, ArrowRight: 2, ArrowUp: 2 }[event.key];
  if (!seconds) return;
  event.preventDefault();
  seek(take.player.position + seconds);
});
for (const button of $("downloads").querySelectorAll("button")) {
  button.addEventListener("click", () => download(button.value).catch((error) => complain(error.message)));
}
for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    drafts.push(...replaceText(EXAMPLES[button.dataset.example]));
    $("restore").hidden = !drafts.length;
    speak();
    draw();
  });
}
$("restore").addEventListener("click", () => {
  drafts.unshift(...replaceText(drafts.pop()));
  $("restore").hidden = !drafts.length;
  forget();
});
addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    toggle();
  } else if (event.key === "Escape" && take) {
    if (take.player.isComplete) take.player.pause(0);
    else forget();
    draw();
  }
});
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);

$("text").value ||= EXAMPLES.prose;
showSpeed();
forget();
showVoices().catch((error) => complain(error.message));
