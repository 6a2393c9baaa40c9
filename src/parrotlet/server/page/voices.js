// Choosing a voice by hearing it, and saying so when another speaks in its place.

import { $, element, setText } from "./dom.js";
import { reporting } from "./problems.js";
import { saySample } from "./sample.js";
import { recall, remember } from "./storage.js";

const SAMPLES = {
  en: "Hello! Shall I read you a story this evening?",
  zh: "你好！今天晚上我给你读个故事，好吗？",
  es: "¡Hola! ¿Te leo un cuento esta noche?",
  fr: "Bonjour ! Je vous lis une histoire ce soir ?",
  de: "Hallo! Soll ich dir heute Abend eine Geschichte vorlesen?",
  it: "Ciao! Ti leggo una storia stasera?",
  pt: "Olá! Posso ler uma história para você esta noite?",
};
const ANY_SAMPLE = "1, 2, 3, 4, 5.";

let voices = [];
const standIns = new Set();

const checked = () => $("voices").querySelector("input:checked");
const nameOf = (id) => voices.find((voice) => voice.id === id)?.name ?? id;

function languageName(code) {
  try {
    return new Intl.DisplayNames("en", { type: "language" }).of(code);
  } catch {
    return code; // a voice's file may hold any text here
  }
}

function withSpeaker(card) {
  const [id, speaker] = [card.querySelector("input").value, card.querySelector("select").value];
  return speaker ? `${id}:${speaker}` : id;
}

export function chosenVoice() {
  return checked() ? withSpeaker(checked().closest(".voice")) : undefined;
}

function cardOf({ id, name, language, description, speakers, isOwn }) {
  const card = $("voice-template").content.firstElementChild.cloneNode(true);
  const [radio, select, hear] = ["input", "select", "button"].map((tag) => card.querySelector(tag));
  radio.value = id;
  card.querySelector("b").textContent = name;
  card.querySelector("small").textContent = [isOwn && languageName(language), description].filter(Boolean).join(" · ");
  select.append(new Option("Default speaker", ""), ...speakers.map((speaker) => new Option(speaker, speaker)));
  Object.assign(select, { hidden: !speakers.length, ariaLabel: `Speaker of ${name}` });
  select.oninput = () => (radio.checked = true);
  const sample = SAMPLES[language.split("-")[0]] ?? ANY_SAMPLE;
  hear.ariaLabel = `Hear ${name}`;
  hear.onclick = reporting(() => saySample(sample, { voice: withSpeaker(card) }));
  return card;
}

// The first is the server's default.
export function showVoices(served) {
  voices = served;
  const isNear = (language) => language.startsWith(voices[0].language);
  const rank = ({ isOwn, language }) => (isOwn ? "0" : `${isNear(language) ? 1 : 2} ${language}`);
  const ranked = voices.toSorted((one, other) => rank(one).localeCompare(rank(other)));
  const groups = Map.groupBy(ranked, ({ isOwn, language }) => (isOwn ? "Your voices" : languageName(language)));
  const fieldsetOf = ([title, some]) => element("fieldset", {}, element("legend", {}, title), ...some.map(cardOf));
  $("voices").replaceChildren(...[...groups].map(fieldsetOf));
  const [id, ...speaker] = (recall("voice") ?? "").split(":");
  const radioOf = (value) => [...$("voices").querySelectorAll("input")].find((radio) => radio.value === value);
  const radio = Object.assign(radioOf(id) ?? radioOf(voices[0].id), { checked: true });
  const select = radio.closest(".voice").querySelector("select");
  select.selectedIndex = Math.max([...select.options].findIndex(({ value }) => value === speaker.join(":")), 0);
  setText("voice-name", nameOf(radio.value));
}

export function noteSpeakers(words) {
  for (const { voice, language } of words.filter(({ voice }) => voice !== checked().value)) {
    standIns.add(`${nameOf(voice)} speaks ${languageName(language)}`);
  }
  const who = [...standIns].join(" and ");
  setText("stand-ins", who && `${who} here, in place of ${nameOf(checked().value)}.`);
}

export function forgetSpeakers() {
  standIns.clear();
  noteSpeakers([]);
}

$("voices").addEventListener("change", () => {
  remember("voice", chosenVoice());
  setText("voice-name", nameOf(checked().value));
});
