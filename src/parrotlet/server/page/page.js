// Joins the parts, and keeps track of what is on the sheet: the user's text to edit, or a book to listen to.

import { json } from "./api.js";
import { Book } from "./book.js";
import { $, setText } from "./dom.js";
import { download } from "./downloads.js";
import { restoreDraft, showExample } from "./editor.js";
import { contentsOf, offeringEncodings, onFile } from "./files.js";
import { correct, startLexicon } from "./lexicon.js";
import { speechOptions } from "./options.js";
import * as playback from "./playback.js";
import { wakeSound } from "./player.js";
import { reporting } from "./problems.js";
import * as readings from "./readings.js";
import { keepValue, recall, remember } from "./storage.js";
import { onSeek } from "./transport.js";
import { onWordChosen } from "./view.js";
import { showVoices } from "./voices.js";

let settings = null;
let opening = null;

// This is also how the page finds out whether it needs a key.
async function connect() {
  settings = await json("page/settings");
  if (!$("voices").hasChildNodes()) showVoices(settings.voices);
}

function keepPlace() {
  const { book, place } = playback;
  if (book?.name) remember("book", { id: book.id, name: book.name, length: book.length, place });
}

function show(book) {
  keepPlace();
  const last = recall("book");
  const isSame = book?.name && book.name === last?.name && book.length === last.length;
  if (last && !book?.name) remember("book", { ...last, id: null });
  document.body.dataset.shows = book ? (book.name ? "file" : "text") : "editor";
  $("scope").hidden = !(book?.chapters.length > 1);
  $("encoding-row").hidden = true;
  playback.show(book, isSame ? last.place : 0);
  $(book ? "sheet" : "text").focus({ preventScroll: true });
}

// `open` takes a signal, and gives a book. The last one asked for wins.
async function load(open, label = "") {
  opening?.abort();
  const own = (opening = new AbortController());
  setText("opening", label);
  try {
    if (!settings) await connect();
    const book = await open(own.signal);
    own.signal.throwIfAborted();
    show(book);
  } finally {
    if (opening === own) setText("opening", "");
  }
}

async function loadText() {
  if (!playback.book) await load((signal) => Book.open($("text").value, "", "", signal));
}

function edit() {
  opening?.abort();
  show(null);
}

async function toggle() {
  wakeSound();
  await loadText();
  playback.toggle();
}

async function openFile(file, encoding) {
  const open = async (signal) =>
    Book.open(await contentsOf(file, settings.maxUploadBytes), file.name, encoding, signal);
  await load(open, `Opening ${file.name}…`).catch((error) => Promise.reject(offeringEncodings(error, file)));
}

async function start() {
  await connect();
  const { id, name } = recall("book") ?? {};
  if (!id || playback.book) return;
  await load((signal) => Book.reopen(id, name, signal), `Opening ${name}…`).catch((error) => {
    if (error.code === "unknown_document") show(null); // so that it is said only once
    throw error;
  });
}

function onClick(target, action) {
  target.addEventListener("click", reporting(action));
}

const playFrom = reporting((place) => playback.goTo(place, true));

onClick($("speak"), toggle);
onClick($("stop"), playback.stop);
onClick($("edit"), edit);
onClick($("close"), edit);
onClick($("restore"), () => {
  edit();
  restoreDraft();
});
for (const button of document.querySelectorAll("[data-example]")) {
  onClick(button, () => {
    edit();
    showExample(button.dataset.example);
    return toggle();
  });
}
for (const button of $("formats").querySelectorAll("button")) {
  onClick(button, async () => {
    $("downloads").hidePopover();
    const isWhole = $("scope").hidden || $("whole").checked;
    await loadText();
    await download(playback.book, isWhole ? null : playback.chapter, button.value, speechOptions());
  });
}
onFile(reporting(openFile));
onSeek(playback.seek);
onWordChosen(playFrom);
readings.onAction(({ span }) => playFrom(span[0]), ({ written }) => correct(written));
startLexicon(speechOptions, (written) => {
  readings.drop(written);
  playback.restart();
});
for (const id of ["voices", "speed"]) $(id).addEventListener("change", reporting(playback.restart));
$("key-form").addEventListener("submit", reporting(start));
addEventListener("submit", (event) => event.preventDefault());
addEventListener("pagehide", keepPlace);
document.addEventListener("visibilitychange", keepPlace); // a phone may end a hidden tab with no word

$("sheet").addEventListener("keydown", (event) => {
  const actions = { " ": reporting(toggle), ArrowLeft: () => playback.step(-1), ArrowRight: () => playback.step(1) };
  const action = actions[event.key];
  if (!action || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  action();
});
addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    reporting(toggle)();
  } else if (event.key === "Escape" && !document.querySelector(":popover-open")) {
    playback.stop();
  }
});
// Panels stand just above the bar, whose height changes with its messages.
new ResizeObserver(() => document.body.style.setProperty("--dock", `${$("dock").offsetHeight}px`)).observe($("dock"));

keepValue($("key"));
keepValue($("speed"));
playback.show(null);
reporting(start)();
