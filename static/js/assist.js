// The keys of the pages that disambiguate text, discover senses and list doubts.

import { byId } from "./dom.js";
import { _ } from "./i18n.js";
import { bind } from "./keys.js";

const all = (selector) => [...document.querySelectorAll(selector)];

// Also from inside a field, where the other keys are off.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
  event.preventDefault();
  document.querySelector("[data-ctrl-enter] button.primary")?.click();
});

/** Binds two keys that move the focus along `nodes`, starting from `current()`. */
function walk(nodes, [back, forward], [previous, next], current = () => document.activeElement) {
  if (!nodes.length) return;
  const step = (by) => () => nodes[Math.max(0, Math.min(nodes.indexOf(current()) + by, nodes.length - 1))].focus();
  bind(back, step(-1), previous);
  bind(forward, step(1), next);
}

const words = all(".tagged-text .answer");
let shown = null;

function explain(word) {
  for (const [button, open] of [[shown, false], [word, true]]) {
    if (!button) continue;
    button.setAttribute("aria-expanded", open);
    byId(button.getAttribute("aria-controls")).hidden = !open;
  }
  shown = word;
}

for (const word of words) {
  for (const type of ["focus", "click"]) word.addEventListener(type, () => explain(word));
}
walk(words, ["ArrowLeft", "ArrowRight"], [_("Previous word"), _("Next word")], () => shown);
walk(all('[name="line"]'), ["ArrowUp", "ArrowDown"], [_("The line above"), _("The line below")]);

const text = document.querySelector(".paste textarea");
if (text) bind("i", () => text.select(), _("Edit the text"));
if (words.length) explain(words[0]);
else text?.focus();

// A gloss given to one cluster is offered for the others, so that merging is one choice.
const glosses = byId("glosses");
const senseOptions = [...(glosses?.options ?? [])];
for (const field of all(".cluster input[list]")) {
  field.addEventListener("change", () => {
    const names = new Set(all(".cluster input[list]").map((each) => each.value.trim()));
    for (const { value, label } of senseOptions) for (const name of [value, label]) names.delete(name);
    glosses.replaceChildren(...senseOptions, ...[...names].filter(Boolean).map((name) => new Option("", name)));
  });
  field.addEventListener("keydown", (event) => {
    // Enter goes on to the next cluster: accepting with only one named would be a surprise.
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    event.preventDefault();
    field.closest(".cluster").nextElementSibling.querySelector("input[list], button").focus();
  });
}
