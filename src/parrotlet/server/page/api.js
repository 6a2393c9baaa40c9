// The talk with the server. Addresses are relative, so that a proxy may serve the page under a path.

import { $, setText } from "./dom.js";
import { serverAnswered } from "./problems.js";

const PATIENCE_MS = 4000;
const PASSING_STATUSES = [0, 429, 502, 503, 504];

let overdue = 0;

function failure(message, status = 0, code = "") {
  return Object.assign(new Error(message), { status, code, isPassing: PASSING_STATUSES.includes(status) });
}

function countOverdue(change) {
  overdue += change;
  setText("waiting", overdue ? "Waiting for the server…" : "");
}

async function answered(promise) {
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    countOverdue(1);
  }, PATIENCE_MS);
  try {
    return await promise;
  } catch (error) {
    throw error.name === "AbortError" ? error : failure("The server cannot be reached.");
  } finally {
    clearTimeout(timer);
    if (isLate) countOverdue(-1);
  }
}

export async function call(path, body, signal) {
  // A header holds bytes, and the server compares those of UTF-8.
  const key = String.fromCharCode(...new TextEncoder().encode($("key").value.trim()));
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await answered(fetch(path, { method: body === undefined ? "GET" : "POST", headers, body, signal }));
  if (response.ok) {
    serverAnswered();
    return response;
  }
  if (response.status === 401) throw failure(key ? "That key was not accepted." : "Enter this server's API key.", 401);
  const { error } = await response.json().catch(() => ({})); // a proxy's own refusal is no JSON
  throw failure(error?.message ?? `The server answered with status ${response.status}.`, response.status, error?.code);
}

export async function json(path, body, signal) {
  return answered((await call(path, body, signal)).json());
}

// The objects of a reply that has one to a line.
export async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value, done } = await answered(reader.read());
    if (done) throw failure("The server cannot be reached.");
    const whole = value.split("\n");
    whole[0] = rest + whole[0];
    rest = whole.pop();
    for (const line of whole.map((each) => JSON.parse(each))) {
      if (line.error) throw failure(line.error.message, 400, line.error.code);
      yield line;
      if (line.isLast) return;
    }
  }
}

export function bytesOf(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}
