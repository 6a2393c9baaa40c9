// The player's bar: its buttons, clock and waveform.

import { $, setText } from "./dom.js";
import { PEAK_SECONDS } from "./player.js";

const BAR_PIXELS = 5;
const KEY_SECONDS = { ArrowLeft: -5, ArrowDown: -5, ArrowRight: 5, ArrowUp: 5 };

let shown = {};
let drawn = "";
let isDragging = false;

function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${padded(minutes)}:${padded(rest)}` : `${minutes}:${padded(rest)}`;
}

// `peaks` are those of the audio at hand, which starts `before` seconds into the whole.
export function showTransport(state) {
  const { isPlaying = false, hasBegun = false, position = 0, seconds = 0, isExact = true } = (shown = state);
  setText("speak-label", isPlaying ? "Pause" : hasBegun ? "Resume" : "Speak");
  $("speak").classList.toggle("playing", isPlaying);
  $("stop").disabled = !hasBegun;
  if (!isDragging) Object.assign($("position"), { max: seconds, value: position, disabled: !seconds });
  const at = $("position").valueAsNumber;
  setText("clock", `${clock(at)} / ${seconds && !isExact ? "≈" : ""}${clock(seconds)}`);
  $("position").ariaValueText = clock(at);
  drawWave();
}

function levels(count) {
  const { peaks = [], before = 0, seconds = 0 } = shown;
  const means = Array.from({ length: count }, (_, bar) => {
    const [first, last] = [bar, bar + 1].map((edge) => Math.max(((edge * seconds) / count - before) / PEAK_SECONDS, 0));
    const some = peaks.slice(Math.floor(first), Math.ceil(last));
    return some.reduce((sum, peak) => sum + peak, 0) / (some.length || 1);
  });
  const loudest = Math.max(...means) || 1;
  return means.map((mean) => mean / loudest);
}

function drawWave() {
  const canvas = $("wave");
  const { clientWidth: width, clientHeight: height } = canvas;
  const count = Math.floor(width / BAR_PIXELS);
  const played = Math.ceil((count * $("position").valueAsNumber) / (shown.seconds || 1));
  const colours = ["--unplayed", "--accent"].map((name) => getComputedStyle(canvas).getPropertyValue(name));
  const picture = String([width, played, shown.peaks?.length, shown.before, colours]);
  if (picture === drawn) return;
  drawn = picture;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = Object.assign(canvas.getContext("2d"), { lineWidth: 3, lineCap: "round" });
  pen.scale(devicePixelRatio, devicePixelRatio);
  levels(count).forEach((level, bar) => {
    const [x, reach] = [(bar + 0.5) * BAR_PIXELS, level * (height / 2 - 4) + 0.1];
    pen.strokeStyle = colours[Number(bar < played)];
    pen.beginPath();
    pen.moveTo(x, height / 2 - reach);
    pen.lineTo(x, height / 2 + reach);
    pen.stroke();
  });
}

export function onSeek(seek) {
  $("position").addEventListener("input", () => {
    isDragging = true;
    showTransport(shown);
  });
  $("position").addEventListener("change", () => {
    isDragging = false;
    seek($("position").valueAsNumber);
  });
  $("position").addEventListener("pointerup", () => setTimeout(() => (isDragging = false))); // if nothing changed
  $("position").addEventListener("keydown", (event) => {
    if (!(event.key in KEY_SECONDS)) return;
    event.preventDefault();
    seek(Math.max(shown.position + KEY_SECONDS[event.key], 0));
  });
}

new ResizeObserver(drawWave).observe($("wave"));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawWave);
