// Says a short text at once, to try a voice or a respelling.

import { bytesOf } from "./api.js";
import { Book } from "./book.js";
import { Player } from "./player.js";

let asking;

// Nothing is heard with `isSilent`, which finds out whether the server accepts the options.
export async function saySample(text, options, isSilent = false) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const player = new Player();
  if (!isSilent) player.play();
  const book = await Book.open(text, "", "", signal);
  for await (const { audio = "" } of book.speech({ ...options, start: 0, end: book.length }, signal)) {
    player.add(bytesOf(audio));
  }
}
