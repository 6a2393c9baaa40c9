// What lasts as long as the tab.

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null; // the browser forbids storage
  }
}

const unsaved = new Set();

export function remember(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
    unsaved.delete(name);
  } catch {
    unsaved.add(name); // too large, or forbidden
  }
}

export function keepValue(field) {
  field.value = recall(field.id) ?? field.value;
  field.addEventListener("input", () => remember(field.id, field.value));
}

addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
