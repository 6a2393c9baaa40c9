// Making a file of audio or subtitles, with its progress on show.

import { bytesOf } from "./api.js";
import { addWarnings } from "./chapters.js";
import { $, saveFile, setText } from "./dom.js";

const TYPES = { mp3: "audio/mpeg", wav: "audio/wav", srt: "application/x-subrip", vtt: "text/vtt" };
const NAME_CHARACTERS = 80;
const NAME_WORDS = 6;
const GATHERED_PIECES = 64; // a browser may move a blob to its disk, so a book need not fit in memory

let making = null;

function nameOf(book, chapter) {
  const opening = book.chapters[0].paragraphs[0].text.trim().split(/\s+/, NAME_WORDS).join(" ");
  const title = [book.name ? book.title : opening, chapter?.title].filter(Boolean).join(" - ");
  const plain = title.replace(/[^\p{L}\p{M}\p{N}'’-]+/gu, " ");
  return Array.from(plain).slice(0, NAME_CHARACTERS).join("").trim() || "speech";
}

function showProgress(label, share) {
  $("making").hidden = !label;
  $("formats").disabled = Boolean(label);
  setText("making-label", label);
  $("progress").value = share;
}

// With no chapter, it is the whole book.
export async function download(book, chapter, format, options) {
  if (making) return;
  making = new AbortController();
  const { start, end } = chapter ?? { start: 0, end: book.length };
  const name = `${nameOf(book, chapter)}.${format}`;
  const [blobs, pieces] = [[], []];
  showProgress(`Making ${name}`, 0);
  setText("unrecorded", "");
  try {
    for await (const line of book.speech({ ...options, start, end, format }, making.signal)) {
      pieces.push(bytesOf(line.data));
      if (pieces.length >= GATHERED_PIECES || line.isLast) blobs.push(new Blob(pieces.splice(0)));
      if (!line.isLast) {
        $("progress").value = (line.reached - start) / (end - start);
        continue;
      }
      const header = bytesOf(line.header); // this one has the length, and replaces the first
      saveFile(new Blob([header, new Blob(blobs).slice(header.length)], { type: TYPES[format] }), name);
      addWarnings(line.warnings);
      if (line.skipped.length) setText("unrecorded", `${name} leaves out ${line.skipped.join("; ")}.`);
    }
  } finally {
    making = null;
    showProgress("", 0);
  }
}

$("cancel").addEventListener("click", () => making.abort());
