// What a document is: its title, its chapters, and what its reader left out.

import { $, counted, element, setText } from "./dom.js";

export function showChapters(book, choose) {
  const chapters = book?.chapters.length > 1 ? book.chapters : [];
  const rows = chapters.map((chapter, index) => {
    const onclick = () => {
      $("contents").hidePopover();
      choose(chapter);
    };
    const title = chapter.title || `Part ${index + 1}`;
    return element("li", {}, element("button", { type: "button", dir: "auto", onclick }, title));
  });
  $("chapters").replaceChildren(...rows);
  $("contents").hidden = $("show-contents").hidden = !rows.length;
  setText("title", book?.title ?? "");
  setText("author", book?.author ?? "");
  document.title = book?.name ? `${book.title} · parrotlet` : "parrotlet";

  const reasons = Map.groupBy(book?.skipped ?? [], ({ reason }) => reason);
  const omissions = [...reasons].map(([reason, { length }]) => `Not read: ${reason}, in ${counted(length, "place")}.`);
  $("omissions").replaceChildren();
  // A typed text is short enough for the notes within it.
  addWarnings([...(book?.warnings ?? []), ...(book?.name ? omissions : [])]);
}

export function addWarnings(warnings) {
  const shown = new Set([...$("omissions").children].map((item) => item.textContent));
  $("omissions").append(...warnings.filter((each) => !shown.has(each)).map((each) => element("li", {}, each)));
  $("left-out").hidden = !$("omissions").hasChildNodes();
}

export function showCurrentChapter(index) {
  $("chapters").querySelectorAll("button").forEach((button, at) => {
    Object.assign(button, at === index ? { ariaCurrent: "true", tabIndex: 0 } : { ariaCurrent: null, tabIndex: -1 });
  });
  revealCurrent();
}

function revealCurrent() {
  $("chapters").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

// The list is one stop for Tab, since a novel has a hundred chapters.
$("chapters").addEventListener("keydown", (event) => {
  const sibling = { ArrowUp: "previousSibling", ArrowDown: "nextSibling" }[event.key];
  if (!sibling) return;
  event.preventDefault();
  event.target.closest("li")[sibling]?.firstChild.focus();
});
$("contents").addEventListener("toggle", revealCurrent);
