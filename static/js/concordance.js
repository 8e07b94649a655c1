// One word's lines. A key answers the current line, or all that are selected.

import { Desk, accepted, notify, percent } from "./desk.js";
import { byId, element, forKeys, forTouch, markCurrent, pageData } from "./dom.js";
import { _, interfaceLanguage, ngettext } from "./i18n.js";
import { bind, button, control, holdKeys, keyLabel, releaseKeys } from "./keys.js";
import { answerChips, badge, given } from "./picker.js";

const TIMEOUT_MILLISECONDS = 10000;
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

const { word, canLabel, ...first } = pageData();
const form = byId("filters");
const selected = new Set();
const acceptButton = forTouch(button("Enter", _("Accept the rest of the page"), acceptPage));
const deselectButton = forTouch(button("Escape", _("Select nothing"), selectNothing));
let listing = first;
let offset = 0;
let items = [];
let at = 0;
let anchor = null;
let picked = false;
let seenToEnd = false;
let request = 0;

const targets = () => (selected.size ? items.filter((item) => selected.has(item)) : items.slice(at, at + 1));
const untouched = (item) => !given(desk.answerOf(item)) && !item.gold && !desk.answerOf(item).skipped;

const desk = new Desk(
  {
    name: "concordance",
    targets,
    redraw(ids) {
      items.filter((item) => ids.includes(item.id)).forEach(paint);
      show();
    },
    advance(answered) {
      goToAlone(items.indexOf(answered.at(-1)) + 1);
    },
    reveal,
    highlight(ids) {
      for (const item of items) item.row.classList.toggle("reverted", ids.includes(item.id));
    },
    enter: [acceptPage, _("In groups by suggested sense: accept the rest of the page")],
  },
  canLabel,
);

function rows(item, position) {
  const [left, target, right] = item.line;
  item.cell = element("div", { class: "chips" });
  const tick = canLabel && forTouch(element("span", { class: "tick" }));
  item.row = element(
    "div",
    { class: "line", role: "option", "data-instance": item.id },
    tick,
    listing.grouped && canLabel && keyLabel(LETTERS[position]),
    element("div", { class: "left" }, element("span", {}, left)),
    element("mark", {}, target),
    element("div", { class: "right" }, right),
    item.cell,
  );
  item.row.addEventListener("click", (event) => {
    if (event.shiftKey) return extendTo(position);
    if (event.ctrlKey || event.metaKey || event.target === tick) toggle(item);
    else selected.clear();
    goTo(position);
  });
  paint(item);
  const starts = listing.grouped && (!position || items[position - 1].suggestion?.sense !== item.suggestion?.sense);
  if (!starts) return [item.row];
  const title = item.suggestion ? answerChips(word, accepted(item)) : [_("No suggestion")];
  return [element("div", { class: "group chips", lang: interfaceLanguage }, ...title), item.row];
}

function paint(item) {
  const answer = desk.answerOf(item);
  const guess = untouched(item) && item.suggestion;
  const chips = answerChips(word, guess ? accepted(item) : given(answer) ? answer : (item.gold ?? answer));
  const note = guess ? percent(guess) : item.conflict ? _("conflict") : item.gold && !given(answer) && _("gold");
  item.cell.classList.toggle("guess", Boolean(guess));
  item.cell.replaceChildren(...chips, ...(note ? [badge(note)] : []));
}

function show() {
  for (const item of items) item.row.ariaSelected = selected.has(item);
  markCurrent(byId("lines"), items.slice(at, at + 1).map((item) => item.row));
  desk.show(items[at], word);
  byId("source").textContent = items[at]?.title ?? "";
  byId("selected").textContent = selected.size ? ngettext("{count} line selected", "{count} lines selected", selected.size) : "";
  deselectButton.disabled = !selected.size;
}

function goTo(position) {
  at = Math.max(Math.min(position, items.length - 1), 0);
  anchor = null;
  picked = false;
  show();
}

function goToAlone(position) {
  selected.clear();
  goTo(position);
}

function extendTo(position) {
  const from = anchor ?? at;
  if (anchor !== null) between(anchor, at).forEach((item) => selected.delete(item));
  at = Math.max(Math.min(position, items.length - 1), 0);
  anchor = from;
  between(anchor, at).forEach((item) => selected.add(item));
  show();
}

const between = (one, other) => items.slice(Math.min(one, other), Math.max(one, other) + 1);
const toggle = (item) => item && (selected.delete(item) || selected.add(item));

function render(page) {
  items = page.items;
  seenToEnd = false;
  byId("lines").classList.toggle("grouped", listing.grouped);
  selected.clear();
  byId("lines").replaceChildren(...items.flatMap(rows));
  if (listing.grouped) form.elements.state.value ||= "todo";
  const total = listing.ids.length;
  byId("range").textContent = total ? _("{first}–{last} of {total}", { first: offset + 1, last: offset + items.length, total }) : "";
  byId("none").hidden = total > 0;
  byId("how").hidden = acceptButton.hidden = !(listing.grouped && total && canLabel);
  goTo(0);
}

/** Keys that are pressed meanwhile are meant for the lines to come, and wait for them. */
async function load(query, use, ready) {
  const mine = ++request;
  const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
  holdKeys();
  await Promise.race([ready, new Promise((resume) => signal.addEventListener("abort", resume))]);
  const reply = await fetch(`${byId("page").dataset.lines}?${query}`, { signal })
    .then((response) => response.json())
    .catch(() => null);
  if (mine !== request) return;
  if (reply) use(reply);
  else notify(_("These lines could not be loaded. Check the connection, or log in again."));
  releaseKeys(Boolean(reply));
}

function turnTo(position, then) {
  const start = position - (position % listing.size);
  if (position < 0 || start >= listing.ids.length) return;
  load(`ids=${listing.ids.slice(start, start + listing.size)}`, (page) => {
    offset = start;
    render(page);
    then?.();
  });
}

/** Shows all of `ids` on one page. If the listing has no such page, they move to its start. */
function reveal(ids, callback) {
  const showLines = () => {
    goToAlone(items.findIndex((item) => ids.includes(item.id)));
    callback(items);
  };
  if (ids.every((id) => items.some((item) => item.id === id))) return showLines();
  const pageIndexes = new Set(ids.map((id) => Math.floor(listing.ids.indexOf(id) / listing.size)));
  if (pageIndexes.size === 1 && !pageIndexes.has(-1)) return turnTo(listing.ids.indexOf(ids[0]), showLines);
  const reorderedIds = [...new Set([...ids, ...listing.ids])];
  // Only a grouped page, which has one letter for each line, can be smaller than a step.
  const pageLayout = ids.length > listing.size ? { size: ids.length, grouped: false } : {};
  load(`ids=${reorderedIds.slice(0, pageLayout.size ?? listing.size)}`, (page) => {
    [listing, offset] = [{ ...listing, ...pageLayout, ids: reorderedIds }, 0];
    render(page);
    showLines();
  });
}

function list() {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const use = (fresh) => {
    history.replaceState(null, "", `?${query}`);
    for (const link of document.querySelectorAll("[data-word]")) link.search = `order=${form.elements.order.value}`;
    [listing, offset] = [fresh, 0];
    render(listing);
  };
  // The server filters by answers, so it must have them all.
  load(query, use, desk.outbox?.saved());
}

function acceptPage() {
  if (!listing.grouped || !canLabel) return;
  // Nobody should accept lines that a small window has kept out of sight.
  const last = items.at(-1)?.row;
  const edge = Math.min(document.querySelector(".foot").getBoundingClientRect().top, byId("lines").getBoundingClientRect().bottom);
  if (!seenToEnd && last?.getBoundingClientRect().bottom > edge + 1) {
    seenToEnd = true;
    last.scrollIntoView({ block: "end" });
    return notify(_("These are the last lines of the page. Accept again to confirm it."));
  }
  desk.label(items.filter((item) => item.suggestion && untouched(item)), accepted);
  list();
}

function selectLine() {
  toggle(items[at]);
  goTo(at + 1);
}

function selectPage() {
  for (const item of items) selected.add(item);
  show();
}

function selectNothing() {
  cancelSeveral?.();
  goToAlone(at);
}

function skip() {
  desk.skip(targets());
  goToAlone(at + 1);
}

function sortBy(order) {
  form.elements.order.value = order;
  list();
}

// In groups a letter names a line. The key after it is the answer, even where that is a letter too.
LETTERS.forEach((letter, position) => {
  const chooseSense = bind(letter, () => {
    if (!listing.grouped || (picked && word.senses.some((sense) => sense.number > 10))) return chooseSense?.();
    if (!items[position]) return;
    goToAlone(position);
    picked = true;
  });
});
const cancelSeveral = bind("Escape", selectNothing, _("Select nothing"));
bind("ArrowUp", () => goTo(at - 1), _("The line above"));
bind("ArrowDown", () => goTo(at + 1), _("The line below"));
bind("Shift+ArrowUp", () => extendTo(at - 1), _("Select upwards"));
bind("Shift+ArrowDown", () => extendTo(at + 1), _("Select downwards"));
bind("<", () => sortBy("left"), _("Sort by left neighbour"));
bind(">", () => sortBy("right"), _("Sort by right neighbour"));
bind("%", () => sortBy("suggestion"), _("Group by suggested sense"));
byId("paging").append(
  control("[", _("Previous page"), () => turnTo(offset - listing.size)),
  control("]", _("Next page"), () => turnTo(offset + listing.size)),
);
if (canLabel) {
  byId("controls").append(
    forKeys(control("ArrowLeft", _("Select line"), selectLine)),
    control("Ctrl+a", _("Select page"), selectPage),
    deselectButton,
    control("ArrowRight", _("Skip"), skip),
    acceptButton,
  );
}
form.addEventListener("submit", (event) => {
  event.preventDefault();
  document.activeElement.blur();
  list();
});
form.addEventListener("change", (event) => event.target.matches("select") && list());
// After a choice with the mouse the next key is an answer. With the keyboard, Enter or Escape leaves.
form.addEventListener("keydown", (event) => (form.dataset.typing = event.key));
form.addEventListener("pointerdown", () => delete form.dataset.typing);
form.addEventListener("input", (event) => event.target.matches("select") && !form.dataset.typing && event.target.blur());
render(listing);
