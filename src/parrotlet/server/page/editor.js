// The text that the user types, and the examples, which never cost the user that text.

import { $ } from "./dom.js";
import { keepValue, recall, remember } from "./storage.js";

const EXAMPLES = {
  prose:
    "Dr. Lee caught the 7:45 train on March 3rd, with a small green parrot on her shoulder. " +
    "The ticket cost $4.50. The parrot, who weighs just 28 g, rode for free and talked the whole way.",
  markdown:
    "## Pancakes for two\n\n1. Whisk **2 eggs** into 300 ml of milk.\n2. Fold in 1½ cups of flour.\n" +
    "3. Fry each side for *about 90 seconds*.",
  ssml:
    '<speak>Your code is <say-as interpret-as="digits">4071</say-as>. <break time="600ms"/>\n' +
    '<voice name="finch"><prosody rate="90%">Thank you for calling.</prosody></voice></speak>',
  mandarin: "我们3月5日下午2:30在银行门口见面。门票是45.5元，别忘了带伞。",
};

const box = $("text");
const drafts = recall("drafts") ?? []; // the user's own texts, while an example has their place

// Returns the old text in a list, if it was the user's own. Unlike setting the value, the command can be undone.
function replaceText(text) {
  const old = box.value;
  const isOwn = old.trim() && !Object.values(EXAMPLES).includes(old);
  if (isOwn) {
    box.focus();
    box.select();
    document.execCommand("insertText", false, text);
  }
  if (box.value !== text) box.value = text;
  remember(box.id, text);
  return isOwn ? [old] : [];
}

function keepDrafts() {
  remember("drafts", drafts);
  $("restore").hidden = !drafts.length;
}

export function showExample(name) {
  drafts.push(...replaceText(EXAMPLES[name]));
  keepDrafts();
}

export function restoreDraft() {
  drafts.unshift(...replaceText(drafts.pop()));
  keepDrafts();
}

box.value = EXAMPLES.prose;
keepValue(box);
$("restore").hidden = !drafts.length;
