// Plays 16-bit audio while it arrives, with pausing and seeking. One player plays at a time.

import { setText } from "./dom.js";

const RATE = 24000;
const LEAD_SECONDS = 0.04; // the least that the sound device needs to start cleanly
const KEPT_SECONDS = 300; // of what has been played, so that a long chapter takes no more memory than a short one
const WAKING_MS = 3000;
export const PEAK_SECONDS = 0.02;

let context;
let latest;

// Browsers allow this only in answer to a click or a key, so it comes before any waiting.
export function wakeSound() {
  context ??= new AudioContext({ sampleRate: RATE }); // at another rate, the chunks' seams would click
  const timer = setTimeout(() => setText("silent", "The browser plays no sound: check its sound device."), WAKING_MS);
  context.resume().then(() => {
    clearTimeout(timer);
    setText("silent", "");
  });
  if (navigator.audioSession) navigator.audioSession.type = "playback"; // or an iPhone set to silent plays nothing
}

export class Player {
  seconds = 0;
  isPlaying = false;
  peaks = [];
  #chunks = [];
  #sources = new Set();
  #zero = 0; // the device's time at which the audio's start is played
  #from = 0;

  get position() {
    if (!this.isPlaying) return this.#from;
    const heard = context.currentTime - this.#zero - (context.outputLatency || 0);
    return Math.min(Math.max(heard, this.#from), this.seconds);
  }

  holds(seconds) {
    return seconds >= this.#chunks[0]?.start && seconds < this.seconds;
  }

  add(bytes) {
    if (!bytes.length) return;
    const samples = new Int16Array(bytes.buffer);
    const chunk = { start: this.seconds, buffer: new AudioBuffer({ length: samples.length, sampleRate: RATE }) };
    const floats = chunk.buffer.getChannelData(0);
    const first = Math.round(this.seconds * RATE);
    for (let index = 0; index < samples.length; index++) {
      floats[index] = samples[index] / 32768;
      const peak = Math.floor((first + index) / (PEAK_SECONDS * RATE));
      this.peaks[peak] = Math.max(this.peaks[peak] ?? 0, floats[index]);
    }
    this.#chunks.push(chunk);
    while (this.#chunks[1]?.start < this.position - KEPT_SECONDS) this.#chunks.shift();
    this.seconds = (first + samples.length) / RATE;
    if (!this.isPlaying) return;
    if (this.#zero + chunk.start < context.currentTime + LEAD_SECONDS / 2) this.#startAt(chunk.start); // it came late
    this.#schedule(chunk);
  }

  play(from = this.position) {
    latest?.pause();
    latest = this;
    wakeSound();
    this.isPlaying = true;
    this.#startAt(from);
    for (const chunk of this.#chunks) this.#schedule(chunk);
  }

  pause(at = this.position) {
    this.#from = at;
    this.isPlaying = false;
    for (const source of this.#sources) source.stop();
    this.#sources.clear();
  }

  #startAt(from) {
    this.#from = from;
    this.#zero = Math.round((context.currentTime + LEAD_SECONDS - from) * RATE) / RATE;
  }

  #schedule({ start, buffer }) {
    const offset = Math.max(this.#from - start, 0);
    if (offset >= buffer.duration) return;
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.onended = () => this.#sources.delete(source);
    source.start(this.#zero + start + offset, offset);
    this.#sources.add(source);
  }
}
