// Tells the user what went wrong, for as long as it is true.

import { $, setText } from "./dom.js";

let shown = null;

export function complain(error) {
  if (error?.name === "AbortError") return;
  shown = error;
  setText("problem", (error?.message ?? "").replace(/^[a-z]+ /, (first) => first[0].toUpperCase() + first.slice(1)));
  if (error?.status !== 401) return;
  $("key-form").hidden = false;
  $("key").focus();
  $("key").select();
}

export function serverAnswered() {
  $("key-form").hidden = true;
  if (shown?.isPassing || shown?.status === 401) complain(null);
}

// Makes a listener that clears the last problem, and reports its own.
export function reporting(action) {
  return async (...values) => {
    complain(null);
    try {
      await action(...values);
    } catch (error) {
      complain(error);
    }
  };
}
