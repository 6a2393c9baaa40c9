// How the user wants the text spoken.

import { $ } from "./dom.js";
import { entries } from "./lexicon.js";
import { chosenVoice } from "./voices.js";

const seed = Math.floor(Math.random() * 2 ** 31); // so that a download is the very audio that was heard

export function speechOptions() {
  return { voice: chosenVoice(), speed: Number($("speed").value), seed, lexicon: Object.fromEntries(entries) };
}
