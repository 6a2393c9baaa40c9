// The list of how words were read: those that were rewritten or guessed, each once, or else every word.

import { $, counted, element, setText } from "./dom.js";

const MOST_ROWS = 400;
const MOST_QUOTED = 12;

const words = new Map(); // by place, so that hearing a passage again adds nothing
const rows = new Map();
const unspoken = new Set();
let actions;

function isRewritten({ written, spoken }) {
  const plain = (text) => text.toLowerCase().replaceAll("’", "'").replaceAll("-", " ");
  return plain(written) !== plain(spoken);
}

export const isNotable = (word) => word.guessed || isRewritten(word);

function rowOf(word) {
  const button = (ariaLabel, text, action) =>
    element("button", { type: "button", ariaLabel, onclick: () => action(word) }, text);
  const row = element("li", {}, button(`Play from ${word.written}`, word.written, actions.play));
  if (word.guessed) row.append(element("em", {}, "guessed"));
  row.append(button(`Respell ${word.written}`, "Respell", actions.correct));
  if (isRewritten(word)) row.append(element("span", {}, word.spoken));
  row.append(element("code", {}, word.sounds));
  return row;
}

function list(some) {
  const showsAll = $("every-word").checked;
  for (const word of showsAll ? some.slice(-MOST_ROWS) : some.filter(isNotable)) {
    const key = showsAll ? word.span[0] : `${word.written} ${word.sounds}`;
    if (!rows.has(key)) rows.set(key, $("readings").appendChild(rowOf(word)));
  }
  for (const key of [...rows.keys()].slice(0, -MOST_ROWS)) {
    rows.get(key).remove();
    rows.delete(key);
  }
  const quoted = [...unspoken].slice(0, MOST_QUOTED).join(", ") + (unspoken.size > MOST_QUOTED ? ", …" : "");
  const heard = counted(words.size, "word") + (rows.size ? "" : ", all read as written");
  setText("summary", words.size ? heard : "Numbers, dates and guessed names will be listed here.");
  setText("unspoken", quoted && `Not spoken: ${quoted}`);
}

function relist() {
  rows.clear();
  $("readings").replaceChildren();
  list([...words.values()].sort((one, other) => one.span[0] - other.span[0]));
}

export function add(some, skipped) {
  for (const word of some) words.set(word.span[0], word);
  for (const { written } of skipped) unspoken.add(written.slice(0, 40));
  list(some);
}

export function clear() {
  words.clear();
  unspoken.clear();
  relist();
}

// For a word that will no longer be read as it was.
export function drop(written) {
  for (const [place, word] of words) if (word.written.toLowerCase() === written.toLowerCase()) words.delete(place);
  relist();
}

export function onAction(play, correct) {
  actions = { play, correct };
}

$("every-word").addEventListener("change", relist);
