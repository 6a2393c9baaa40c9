// The ways to hand the page a file: its button, dropping one, and trying one again in another encoding.

import { $ } from "./dom.js";

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

let last;

// `open` takes a file and an encoding.
export function onFile(open) {
  const take = (file) => {
    $("encoding-row").hidden = true;
    $("encoding").value = "";
    if (file) open((last = file), "");
  };
  $("open").addEventListener("click", () => $("file").click());
  $("file").addEventListener("change", () => {
    take($("file").files[0]);
    $("file").value = ""; // or the same file could not be chosen again
  });
  $("encoding").addEventListener("change", () => open(last, $("encoding").value));
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    $("drop").hidden = false;
  });
  $("drop").addEventListener("dragleave", () => ($("drop").hidden = true));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    $("drop").hidden = true;
    take(event.dataTransfer.files[0]);
  });
}

// The server's message names an option of the command line, for which the page has a menu.
export function offeringEncodings(error, file) {
  if (!error.message.includes("--encoding")) return error;
  $("encoding-row").hidden = false;
  return new Error(`The text of ${file.name} is in another encoding: choose which.`);
}

export async function contentsOf(file, maxBytes) {
  if (file.size > maxBytes) throw new Error(`A document may have at most ${maxBytes / 1e6} MB: open it in parts.`);
  return file.arrayBuffer().catch(() => Promise.reject(new Error(`The browser cannot read ${file.name}.`)));
}
