// Keyboard shortcuts, and the list of them that "?" shows.
// A page binds a key by script, or by data-key="…" on a link, button or field.

import { byId, element } from "./dom.js";

const bindings = new Map();
const SYMBOLS = {
  ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Enter: "↵", Backspace: "⌫", Escape: "Esc",
  Delete: "Del", "Shift+ArrowUp": "⇧↑", "Shift+ArrowDown": "⇧↓", "Shift+ArrowRight": "⇧→",
};
const PUNCTUATION = {
  Slash: "/?", Equal: "=+", Minus: "-_", BracketLeft: "[{", BracketRight: "]}", Comma: ",<", Period: ".>",
  Semicolon: ";:", Backquote: "`~",
  ...Object.fromEntries([...")!@#$%^&*("].map((shifted, digit) => [`Digit${digit}`, digit + shifted])),
};
let heldKeys = null;

const isDialogOpen = () => Boolean(document.querySelector("dialog[open]"));

export const keyLabel = (key) => element("kbd", {}, SYMBOLS[key] ?? key);

/** Without `help` the key stays out of the list. Returns what the key did before. */
export function bind(key, action, help = "") {
  const former = bindings.get(key);
  bindings.set(key, { action, help: help || former?.help });
  return former?.action;
}

/** Keeps keys back while the page waits for what they are meant for. */
export function holdKeys() {
  heldKeys ??= [];
}

/** Ends the wait. Unless it was in vain, the keys now act in their order. */
export function releaseKeys(act) {
  const keys = heldKeys ?? [];
  heldKeys = null;
  if (act) keys.forEach(press);
}

function press(key) {
  if (heldKeys) heldKeys.push(key);
  // What was typed ahead into a dialog that was not yet open is text, not answers.
  else if (!isDialogOpen()) bindings.get(key).action();
}

/** Safari ends a composition before it reports the key, and marks that key only by code 229. */
export const composing = (event) => event.isComposing || event.keyCode === 229;

/** Enter sends a text area's form, and Shift+Enter starts a new line. */
export function sendOnEnter(area) {
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
    event.preventDefault();
    if (!event.repeat) area.form.requestSubmit();
  });
}

/** A button for a mouse or a finger that does what a key does. */
export function button(key, label, action) {
  const node = element("button", { type: "button", tabindex: "-1" }, keyLabel(key), label);
  node.addEventListener("click", () => {
    action();
    node.blur();
  });
  return node;
}

/** Binds a key, and returns its button. */
export function control(key, label, action) {
  bind(key, action, label);
  return button(key, label, action);
}

// An input method reports every key as "Process", and Alt or another layout changes the
// character, so then the key's place on the keyboard decides.
function plainKey(event) {
  const { code, key, shiftKey } = event;
  if (code === "Space") return code;
  if (/^Digit\d$/.test(code) && !shiftKey && key !== PUNCTUATION[code][1]) return code.at(-1);
  if (key !== "Process" && key !== "Unidentified" && /^[!-~]+$/.test(key) && key !== "Dead") {
    // Caps Lock must not turn one sense's key into another's.
    if (key.length > 1 || !event.getModifierState("CapsLock")) return key;
    return shiftKey ? key.toUpperCase() : key.toLowerCase();
  }
  if (/^Key[A-Z]$/.test(code)) return shiftKey ? code.at(-1) : code.at(-1).toLowerCase();
  if (/^Numpad\d$/.test(code)) return code.at(-1);
  return PUNCTUATION[code]?.[Number(shiftKey)] ?? code;
}

function keyOf(event) {
  const modifiers = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.altKey ? "Alt+" : "");
  let key = plainKey(event);
  // macOS reports a lowercase letter for Cmd+Shift.
  if (event.metaKey && event.shiftKey && key.length === 1) key = key.toUpperCase();
  return modifiers + (event.shiftKey && key.startsWith("Arrow") ? "Shift+" : "") + key;
}

function belongsToControl(event, key) {
  // A dialog that has just closed can still hold the focus when the next key comes.
  if (event.target.closest("dialog:not([open])")) return false;
  if (event.target.closest("input:not([type=checkbox], [type=radio]), textarea, select, dialog")) return true;
  return ["Enter", "Space"].includes(key) && event.target.closest("a, button, summary, input");
}

const declared = () => [...document.querySelectorAll("[data-key]")].filter((node) => node.checkVisibility());

// Read in the capture phase, because a dialog's own listener may close it before the event bubbles.
let wasDialogOpen = false;
addEventListener("keydown", () => (wasDialogOpen = isDialogOpen()), { capture: true });

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented) return;
  const key = keyOf(event);
  if (wasDialogOpen || belongsToControl(event, key)) {
    // The Enter that confirms a composition must not also send the form.
    if (key === "Enter" && composing(event)) event.preventDefault();
    if (key === "Escape" && !composing(event) && !event.target.closest("dialog")) event.target.blur();
    return;
  }
  const bound = bindings.get(key);
  const node = bound ? null : declared().find((candidate) => candidate.dataset.key === key);
  if (!bound && !node) return;
  event.preventDefault();
  // A held key moves, but never answers twice.
  if (event.repeat && !key.includes("Arrow")) return;
  if (bound) press(key);
  else if (node.matches("input, textarea, select")) node.focus();
  else node.click();
});

document.addEventListener("click", ({ target }) => {
  target.closest("[data-close]")?.closest("dialog").close();
  for (const menu of document.querySelectorAll(".account details[open]")) menu.open = menu.contains(target);
});

byId("show-keys")?.addEventListener("click", (event) => {
  const rows = [
    ...[...bindings].filter(([, { help }]) => help).map(([key, { help }]) => [key, help]),
    ...declared().map((node) => [node.dataset.key, node.dataset.help ?? node.firstChild?.textContent]),
  ];
  const list = rows.map(([key, help]) => element("div", {}, element("dt", {}, keyLabel(key)), element("dd", {}, help)));
  byId("keys").querySelector("dl").replaceChildren(...list);
  event.currentTarget.blur();
  byId("keys").showModal();
});
