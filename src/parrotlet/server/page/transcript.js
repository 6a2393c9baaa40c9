// The text with its spoken word lit, and the table of how it was read. Users' text only ever becomes text nodes.

const lit = document.getElementById("lit");
const rows = document.querySelector("#readings tbody");
const everyWord = document.getElementById("every-word");

export function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function isRewritten({ written, spoken }) {
  const plain = (text) => text.toLowerCase().replaceAll("’", "'").replaceAll("-", " ");
  return plain(written) !== plain(spoken);
}

export class Transcript {
  words = [];
  skipped = [];
  #characters; // the server counts code points, where a string here counts UTF-16 units
  #rest;
  #shown = 0;
  #current;
  #seek;

  constructor(text, seek) {
    this.#characters = Array.from(text);
    this.#rest = new Text(text);
    this.#seek = seek;
    lit.replaceChildren(this.#rest);
    rows.replaceChildren();
  }

  add({ words, skipped }) {
    for (const each of [...words, ...skipped].sort((one, other) => one.span[0] - other.span[0])) {
      const kind = each.spoken === undefined ? "skipped" : isRewritten(each) || each.guessed ? "rewritten" : "";
      each.element = this.#wrap(each.span, kind) ?? (kind === "skipped" ? null : this.#rest.previousElementSibling);
      each.isNotable = kind === "rewritten";
    }
    this.words.push(...words);
    this.skipped.push(...skipped);
    this.#list(words);
  }

  relist() {
    rows.replaceChildren();
    this.#list(this.words);
  }

  light(seconds) {
    let word = seconds === null ? undefined : this.words.findLast((each) => each.start <= seconds);
    if (word && seconds > word.end + 0.25) word = undefined;
    if (word === this.#current) return;
    const before = this.#current?.element?.getBoundingClientRect();
    for (const [each, isNow] of [[this.#current, false], [word, true]]) {
      each?.element?.classList.toggle("now", isNow);
      each?.row?.classList.toggle("now", isNow);
    }
    this.#current = word;
    // Follow the words, unless the reader has scrolled away from them.
    if (before && before.bottom > 0 && before.top < innerHeight) word?.element?.scrollIntoView({ block: "nearest" });
  }

  #wrap([start, end], kind) {
    start = Math.max(start, this.#shown);
    if (end <= start) return null;
    const [between, written] = [[this.#shown, start], [start, end]].map((at) => this.#characters.slice(...at).join(""));
    const span = element("span", written, kind);
    this.#rest.deleteData(0, between.length + written.length);
    this.#rest.before(between, span);
    this.#shown = end;
    return span;
  }

  #list(words) {
    for (const word of words.filter((each) => each.isNotable || everyWord.checked)) {
      const time = element("button", clock(word.start));
      time.setAttribute("aria-label", `Play from ${word.written}`);
      time.addEventListener("click", () => this.#seek(word.start));
      word.row = element("tr", "", word === this.#current ? "now" : "");
      word.row.insertCell().append(time);
      const sounds = word.pronunciation + (word.guessed ? " (guessed)" : "");
      for (const text of [word.written, word.spoken, sounds]) word.row.append(element("td", text));
      rows.append(word.row);
    }
  }
}
