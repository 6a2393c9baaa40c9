// The listener's place in a book, and moving it: playing, pausing, seeking and going on to the next chapter.

import { showChapters, showCurrentChapter } from "./chapters.js";
import { $ } from "./dom.js";
import { Narration } from "./narration.js";
import { speechOptions } from "./options.js";
import * as readings from "./readings.js";
import { showTransport } from "./transport.js";
import * as view from "./view.js";
import { forgetSpeakers, noteSpeakers } from "./voices.js";

const TICK_MS = 40; // a timer, since a hidden tab has no animation frames
const USUAL_PACE = 0.06;
const PACE_CHARACTERS = 300; // enough to measure it by

export let book = null;
export let chapter = null;
export let place = 0;
let narration = null;
let pace = USUAL_PACE; // seconds for a character at a speed of 1, by which the length of unspoken text is estimated
let before = 0; // seconds from the start of the chapter to that of the narration
let timer;

const isPlaying = () => narration?.player.isPlaying ?? false;
const secondsFor = (characters) => (characters * pace) / $("speed").value;

export function show(next, from = 0) {
  forget();
  [book, chapter, pace] = [next, null, USUAL_PACE];
  showChapters(book, (chosen) => goTo(chosen.start));
  if (book) return goTo(from, false);
  readings.clear();
  forgetSpeakers();
  tick();
}

export function goTo(to, shouldPlay = isPlaying(), continues = false) {
  if (book.chapterAt(to) !== chapter) enter(book.chapterAt(to));
  place = to;
  const word = to > narration?.start ? narration.words.find(({ span }) => span[1] > to) : null;
  const seconds = to === narration?.start ? 0 : word?.start;
  if (narration?.player.holds(seconds)) {
    cue(seconds, shouldPlay);
  } else {
    forget();
    if (shouldPlay) narrate(continues);
  }
  view.follow();
  tick();
}

export function seek(seconds) {
  if (!narration?.player.holds(seconds - before)) {
    const isAhead = narration && seconds - before >= narration.player.seconds;
    const [from, at] = isAhead ? [spokenTo(), before + narration.player.seconds] : [chapter.start, 0];
    const to = Math.max(from + Math.round((seconds - at) / secondsFor(1)), chapter.start);
    return goTo(to > chapter.start ? view.wordAt(to)[0] : to);
  }
  cue(seconds - before, isPlaying());
  view.follow();
  tick();
}

// By one word, forwards or backwards.
export function step(offset) {
  const { word, words } = narration ?? {};
  const next = word && words[words.indexOf(word) + offset];
  goTo((next?.span ?? view.wordAt(offset > 0 && word ? word.span[1] - 1 : place, offset))[0]);
}

export function toggle() {
  if (!narration) return goTo(place, true);
  cue(narration.player.position, !isPlaying());
  if (isPlaying()) view.follow();
  tick();
}

export function stop() {
  if (book) goTo(chapter.start, false);
}

// After a change of voice, speed or lexicon, speech goes on from the same word.
export function restart() {
  const wasPlaying = isPlaying();
  forget();
  if (wasPlaying) narrate(false);
  tick();
}

function enter(next) {
  forget();
  chapter = next;
  view.show(chapter, book.skipped);
  readings.clear();
  forgetSpeakers();
  showCurrentChapter(book.chapters.indexOf(chapter));
}

function cue(seconds, shouldPlay) {
  if (shouldPlay) narration.player.play(seconds);
  else narration.player.pause(seconds);
}

function forget() {
  clearInterval(timer);
  narration?.close();
  narration = null;
}

function narrate(continues) {
  before = secondsFor(place - chapter.start);
  forgetSpeakers();
  const options = { ...speechOptions(), start: place, end: chapter.end, continues };
  narration = new Narration(book, options, (words, skipped) => {
    const characters = spokenTo() - narration.start;
    if (characters > PACE_CHARACTERS) pace = (narration.words.at(-1).end * $("speed").value) / characters;
    view.mark(words, skipped);
    readings.add(words, skipped);
    noteSpeakers(words);
  });
  narration.player.play();
  timer = setInterval(tick, TICK_MS);
}

function spokenTo() {
  return narration.isWhole ? chapter.end : (narration.words.at(-1)?.span[1] ?? narration.start);
}

function finish() {
  if (!narration.isWhole) goTo(spokenTo(), false); // it failed, and the problem is on show
  else if (chapter === book.chapters.at(-1)) stop();
  else goTo(chapter.end, true, true);
}

function tick() {
  if (!book) return showTransport({});
  const { player, word } = narration ?? {};
  if (isPlaying() && !narration.isFetching && player.position >= player.seconds) {
    player.pause();
    return finish();
  }
  const position = narration ? before + player.position : secondsFor(place - chapter.start);
  const hasBegun = isPlaying() || position > 0;
  place = hasBegun ? (word?.span[0] ?? place) : chapter.start;
  const span = hasBegun ? (word?.span ?? view.wordAt(place)) : null;
  view.light(span);
  const [known, unspoken] = narration ? [before + player.seconds, spokenTo()] : [position, place];
  const seconds = known + secondsFor(chapter.end - unspoken);
  const isExact = Boolean(narration?.isWhole) && !before;
  showTransport({ isPlaying: isPlaying(), hasBegun, position, seconds, isExact, before, peaks: player?.peaks });
}
