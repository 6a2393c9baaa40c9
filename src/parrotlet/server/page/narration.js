// The speech of a chapter from one place on. It is fetched in parts, a little ahead of the listener.

import { bytesOf } from "./api.js";
import { addWarnings } from "./chapters.js";
import { Player } from "./player.js";
import { complain } from "./problems.js";

const AHEAD_SECONDS = 60;
const POLL_MS = 250;
const RETRY_MS = 1500;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Narration {
  player = new Player();
  words = [];
  isFetching = true;
  #stopping = new AbortController();
  #book;
  #options;
  #onWords;

  // `options` has the `start` and `end`, and whether this `continues` other speech, and so opens with a pause.
  constructor(book, options, onWords) {
    this.start = this.reached = options.start;
    [this.#book, this.#options, this.#onWords] = [book, options, onWords];
    this.#fetchAll();
  }

  get isWhole() {
    return this.reached >= this.#options.end;
  }

  // The word that is being said, or else the last that was.
  get word() {
    const { position } = this.player;
    return this.words.findLast((word) => word.start <= position + 0.001);
  }

  close() {
    this.#stopping.abort();
    this.player.pause();
  }

  async #fetchAll() {
    while (!this.isWhole && !this.#stopping.signal.aborted) {
      try {
        if (this.player.seconds - this.player.position > AHEAD_SECONDS) await sleep(POLL_MS);
        else await this.#fetchPart();
      } catch (error) {
        complain(error);
        if (!error.isPassing) break;
        // What has come is kept and played. The rest is asked for again, from the first word that is not all here.
        while (this.words.at(-1)?.end > this.player.seconds) this.words.pop();
        this.reached = Math.max(this.reached, this.words.at(-1)?.span[1] ?? 0);
        await sleep(RETRY_MS);
      }
    }
    this.isFetching = false;
  }

  async #fetchPart() {
    const began = this.player.seconds;
    const fields = { ...this.#options, start: this.reached, continues: this.#options.continues || began > 0 };
    for await (const line of this.#book.speech(fields, this.#stopping.signal)) {
      this.#stopping.signal.throwIfAborted();
      if (line.isLast) {
        addWarnings(line.warnings);
        this.reached = line.next;
        return;
      }
      const words = line.words.map((word) => ({ ...word, start: began + word.start, end: began + word.end }));
      this.words.push(...words);
      this.player.add(bytesOf(line.audio));
      this.#onWords(words, line.skipped);
    }
  }
}
