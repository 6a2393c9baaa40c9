// Plays 16-bit audio while it arrives, with pausing and seeking.

const RATE = 24000;
const LEAD_SECONDS = 0.04; // the least that the sound device needs to start cleanly
const PEAK_SAMPLES = 480;

let context;

export class Player {
  seconds = 0;
  isComplete = false;
  isPlaying = false;
  #chunks = [];
  #peaks = [];
  #sources = [];
  #zero = 0; // the device's time at which the audio's start is played
  #from = 0;

  // Browsers allow this only in answer to a click or a key.
  constructor() {
    context ??= new AudioContext({ sampleRate: RATE }); // at another rate, the chunks' seams would click
    if (navigator.audioSession) navigator.audioSession.type = "playback"; // or an iPhone set to silent plays nothing
  }

  get position() {
    if (!this.isPlaying) return this.#from;
    const heard = context.currentTime - this.#zero - (context.outputLatency || 0);
    return Math.min(Math.max(heard, this.#from), this.seconds);
  }

  add(bytes) {
    const samples = new Int16Array(bytes);
    const chunk = { start: this.seconds, buffer: context.createBuffer(1, samples.length, RATE) };
    const floats = chunk.buffer.getChannelData(0);
    const first = Math.round(this.seconds * RATE);
    for (let index = 0; index < samples.length; index++) {
      floats[index] = samples[index] / 32768;
      const peak = Math.floor((first + index) / PEAK_SAMPLES);
      this.#peaks[peak] = Math.max(this.#peaks[peak] ?? 0, floats[index]);
    }
    this.#chunks.push(chunk);
    this.seconds = (first + samples.length) / RATE;
    if (!this.isPlaying) return;
    if (this.#zero + chunk.start < context.currentTime + LEAD_SECONDS / 2) this.#startAt(chunk.start); // it came late
    this.#schedule(chunk);
  }

  play(from = this.#from) {
    this.pause();
    context.resume();
    this.isPlaying = true;
    this.#startAt(from);
    for (const chunk of this.#chunks) this.#schedule(chunk);
  }

  pause(at = this.position) {
    this.#from = at;
    this.isPlaying = false;
    for (const source of this.#sources.splice(0)) source.stop();
  }

  // The loudest sample in each of so many stretches, relative to the loudest of all.
  levels(count) {
    const levels = new Array(count).fill(0);
    this.#peaks.forEach((peak, index, { length }) => {
      const last = Math.ceil(((index + 1) * count) / length);
      for (let bar = Math.floor((index * count) / length); bar < last; bar++) levels[bar] = Math.max(levels[bar], peak);
    });
    const loudest = Math.max(...levels) || 1;
    return levels.map((level) => level / loudest);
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
    source.start(this.#zero + start + offset, offset);
    this.#sources.push(source);
  }
}
