// A chapter's text, with the spoken word lit and kept in sight. Marks are highlights, which cause no new layout.

import { $, element } from "./dom.js";
import { isNotable } from "./readings.js";

const WORD = /\p{Script=Han}|[^\s—\p{Script=Han}\u3000-\u303f\uff00-\uff0f\uff1a-\uff1f]+/gu;
const MOST_NOTED = 8;
const HANDS_OFF_MS = 1000; // after the user has scrolled

const sheet = $("sheet");
const highlights = Object.fromEntries(["notable", "skipped", "now"].map((name) => [name, new Highlight()]));
for (const [name, highlight] of Object.entries(highlights)) CSS.highlights.set(name, highlight);

let paragraphs = [];
let marked = new Set();
let lit = null;
let isFollowing = true;
let ownScrollTop = 0;
let scrolledAt = -Infinity;

// The server counts code points, where a string here counts UTF-16 units.
const pointsIn = (text) => Array.from(text).length;
const unitsIn = (text, points) => Array.from(text.slice(0, 2 * points)).slice(0, points).join("").length;

function paragraphAt(place) {
  return paragraphs.findLast(({ start }) => start <= place) ?? paragraphs[0];
}

function wordsOf(paragraph) {
  let [unit, place] = [0, paragraph.start];
  return (paragraph.words ??= Array.from(paragraph.text.matchAll(WORD), ({ 0: word, index }) => {
    const start = place + pointsIn(paragraph.text.slice(unit, index));
    [unit, place] = [index + word.length, start + pointsIn(word)];
    return [start, place];
  }));
}

function rangeOf([start, end]) {
  const range = new Range();
  const [from, to] = [paragraphAt(start), paragraphAt(end - 1)];
  range.setStart(from.node, unitsIn(from.text, start - from.start));
  range.setEnd(to.node, unitsIn(to.text, end - to.start));
  return range;
}

function noteOf(skipped) {
  const quoted = (each) => each.reason + (each.written && ` (“${each.written.replace(/(?<=^.{60}).+/u, "…")}”)`);
  const all = [...new Set(skipped.map(quoted))];
  const more = all.length > MOST_NOTED ? `; and ${all.length - MOST_NOTED} more` : "";
  return element("p", { className: "note" }, `Not read: ${all.slice(0, MOST_NOTED).join("; ")}${more}`);
}

export function show(chapter, skipped) {
  paragraphs = chapter.paragraphs.map((paragraph) => ({ ...paragraph, node: new Text(paragraph.text) }));
  const own = skipped.filter(({ at }) => at >= chapter.start && at < chapter.end);
  const after = Map.groupBy(own, ({ at }) => (at > chapter.start ? paragraphAt(at - 1) : null));
  const blocks = new DocumentFragment();
  if (after.has(null)) blocks.append(noteOf(after.get(null)));
  for (const paragraph of paragraphs) {
    const tag = paragraph.level ? `h${Math.min(paragraph.level + 2, 6)}` : "p"; // under the page's own headings
    blocks.append(element(tag, { dir: "auto" }, paragraph.node));
    if (after.has(paragraph)) blocks.append(noteOf(after.get(paragraph)));
  }
  $("prose").replaceChildren(blocks);
  for (const highlight of Object.values(highlights)) highlight.clear();
  [marked, lit] = [new Set(), null];
  sheet.scrollTop = ownScrollTop = 0;
}

// The span of the word at a place or after it, or of the one so many words on. It stays within the chapter.
export function wordAt(place, offset = 0) {
  const at = paragraphs.indexOf(paragraphAt(place));
  const near = paragraphs.slice(Math.max(at - 1, 0), at + 2).flatMap(wordsOf);
  const found = near.findIndex(([, end]) => end > place);
  const index = (found < 0 ? near.length - 1 : found) + offset;
  return near[Math.min(Math.max(index, 0), near.length - 1)] ?? [paragraphs[at].start, paragraphs[at].start + 1];
}

export function mark(words, skipped) {
  for (const [name, some] of [["notable", words.filter(isNotable)], ["skipped", skipped]]) {
    for (const { span } of some.filter(({ span }) => !marked.has(name + span))) {
      marked.add(name + span);
      highlights[name].add(rangeOf(span));
    }
  }
}

export function light(span) {
  if (String(span) !== String(lit?.span ?? null)) {
    lit = span && { span, range: rangeOf(span) };
    highlights.now.clear();
    if (lit) highlights.now.add(lit.range);
  }
  noticeScrolling();
  if (isFollowing && performance.now() - scrolledAt > HANDS_OFF_MS) reveal();
}

export function follow() {
  [isFollowing, scrolledAt, ownScrollTop] = [true, -Infinity, sheet.scrollTop];
  $("follow").hidden = true;
}

function isInSight() {
  const [word, frame] = [lit.range, sheet].map((each) => each.getBoundingClientRect());
  return word.top >= frame.top && word.bottom <= frame.bottom - frame.height / 8;
}

function reveal() {
  if (!lit || isInSight()) return;
  sheet.scrollTop += lit.range.getBoundingClientRect().top - sheet.getBoundingClientRect().top - sheet.clientHeight / 4;
  ownScrollTop = sheet.scrollTop;
}

function noticeScrolling() {
  if (sheet.scrollTop === ownScrollTop) return;
  [ownScrollTop, scrolledAt] = [sheet.scrollTop, performance.now()];
  isFollowing = !lit || isInSight();
  $("follow").hidden = isFollowing;
}

export function onWordChosen(listener) {
  $("prose").addEventListener("click", ({ clientX, clientY }) => {
    const caret = document.caretPositionFromPoint?.(clientX, clientY);
    const { startContainer, startOffset } = caret ? {} : document.caretRangeFromPoint(clientX, clientY); // Safari
    const paragraph = paragraphs.find(({ node }) => node === (caret?.offsetNode ?? startContainer));
    if (!paragraph || !getSelection().isCollapsed) return;
    const points = pointsIn(paragraph.text.slice(0, caret?.offset ?? startOffset));
    listener(wordAt(paragraph.start + Math.max(points - 1, 0))[0]); // the caret may lie just after the word
  });
}

sheet.addEventListener("scroll", noticeScrolling);
$("follow").addEventListener("click", () => {
  follow();
  reveal();
});
