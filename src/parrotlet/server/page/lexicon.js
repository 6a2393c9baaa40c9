// The user's own pronunciations: trying one, keeping it, and saving them all as a lexicon file.

import { $, element, saveFile } from "./dom.js";
import { reporting } from "./problems.js";
import { saySample } from "./sample.js";
import { recall, remember } from "./storage.js";

export const entries = new Map(recall("lexicon"));
let onChange;

const typed = (id) => $(id).value.trim().replace(/\s+/g, " ");

function list() {
  const rows = [...entries].map(([written, sound]) => {
    const onclick = () => {
      entries.delete(written);
      changed(written);
    };
    const remove = element("button", { type: "button", ariaLabel: `Remove ${written}`, onclick }, "Remove");
    return element("li", {}, element("b", {}, written), element("span", {}, sound), remove);
  });
  $("entries").replaceChildren(...rows);
  $("save-lexicon").hidden = !rows.length;
}

function changed(written) {
  remember("lexicon", [...entries]);
  list();
  onChange(written);
}

export function correct(written) {
  $("written").value = written;
  $("respelling").value = entries.get(written) ?? "";
  $("respelling").focus();
}

export function startLexicon(options, listener) {
  onChange = listener;
  list();
  // The server is asked even to keep one, since a faulty entry would stop all speech.
  const submit = async ({ submitter }) => {
    const [written, sound, keeps] = [typed("written"), typed("respelling"), submitter?.value === "keep"];
    const lexicon = Object.fromEntries([...entries, [written, sound]]);
    await saySample(written, { ...options(), lexicon }, keeps);
    if (!keeps) return;
    entries.set(written, sound);
    $("correction").reset();
    changed(written);
  };
  $("correction").addEventListener("submit", reporting(submit));
}

$("save-lexicon").addEventListener("click", () => {
  const lines = [...entries].map((entry) => `${entry.join("\t")}\n`);
  saveFile(new Blob(["# parrotlet lexicon 1\n", ...lines], { type: "text/plain" }), "lexicon.txt");
});
