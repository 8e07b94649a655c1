// Curating one word's collocations: the filters and the keys. The parts are in curation/.

import { Evidence } from "./curation/evidence.js";
import { Ledger, getJson, keyOf } from "./curation/ledger.js";
import { CandidateList } from "./curation/list.js";
import { STATUS_NAMES, data, isDecided, written } from "./curation/marks.js";
import { bindSenseForm } from "./curation/new_sense.js";
import { fillSenseFields, showBasis } from "./curation/sketch.js";
import { loadTypedItems, storeTypedItem } from "./curation/typed.js";
import { showWorth } from "./curation/worth.js";
import { byId, element } from "./dom.js";
import { _, interfaceLanguage, ngettext } from "./i18n.js";
import { bind, composing, control } from "./keys.js";
import { SenseList } from "./senses.js";

const urls = byId("page").dataset;
const [filters, note] = [byId("filters"), byId("note")];
const ledger = new Ledger(data, urls, byId("saving"));
const list = new CandidateList(byId("groups"), ledger, showCurrent);
const evidence = new Evidence(byId("evidence"), urls.evidence, ledger, repaint);
const senses = new SenseList(byId("senses"), data.canJudge ? (sense) => judge("sense", sense.id) : null);
const more = control("]", _("More"), showMore);
const standing = ledger.refresh().catch(complain);
let request = 0;
let noted = null;

function complain(error) {
  Object.assign(byId("problem"), { textContent: error?.message ?? "", hidden: !error });
}

/** Whether the cursor should stop at it after a judgement. */
function awaits(item) {
  const entry = ledger.of(item);
  const asked = { unjudged: !entry.mine, conflicts: entry.conflict, entries: true, contradicted: true };
  return asked[filters.show.value] ?? (!isDecided(entry) && (!entry.mine || data.canSettle));
}

function nextAfter(item) {
  const at = list.items.indexOf(item);
  return [...list.items.slice(at + 1), ...list.items.slice(0, Math.max(at, 0))].find(awaits);
}

function showCurrent(item) {
  const entry = item && ledger.of(item);
  const count = list.selected.size;
  const title = count ? [element("span", { lang: interfaceLanguage }, _("{count} selected", { count }))] : item ? written(item) : [];
  byId("current").replaceChildren(...title);
  senses.show(data.word, [entry?.mine ? entry.mine.sense : entry?.sense]);
  if (document.activeElement !== note) {
    noted = item;
    Object.assign(note, { value: entry?.note ?? "", disabled: !item });
  }
  evidence.show(item).then(() => item === list.current && nextAfter(item) && evidence.fetch(nextAfter(item)));
}

function repaint() {
  list.paint();
  showCurrent(list.current);
}

function judge(status, sense = null) {
  const chosen = list.selected.size ? [...list.selected] : [list.current].filter(Boolean);
  const items = status ? chosen : chosen.filter((item) => ledger.canClear(item));
  const isAnothers = !items.length && chosen.some((item) => ledger.of(item).status || ledger.of(item).conflict);
  complain(isAnothers && new Error(_("This is not your judgement, so you cannot clear it. Give your own instead.")));
  if (!items.length) return;
  ledger.judge(items, status, sense);
  list.selected.clear();
  // Beside another sense, a collocation can have two rows.
  list.paint(list.sketchSenses.length > 1 ? list.items : items);
  const stays = !status || (!items.includes(list.current) && awaits(list.current));
  list.moveTo((!stays && nextAfter(list.current)) || list.current);
}

function undo() {
  const changed = list.find(ledger.undo());
  list.paint();
  list.moveTo(changed ?? list.current);
}

async function load(keepPlace = false) {
  const [own, query] = [++request, new URLSearchParams(new FormData(filters))];
  // A limit on a measure whose field is hidden would filter unseen.
  if (!filters.min_score.checkVisibility()) query.delete("min_score");
  if (filters.kind.value !== "sketch") for (const name of ["sense", "beside"]) query.delete(name);
  history.replaceState(null, "", `?${query}`);
  const [listing] = await Promise.all([getJson(urls.candidates, query).catch((error) => ({ error })), standing]);
  if (own !== request) return;
  complain(listing.error);
  if (listing.error) return;
  const { items, others, total, kind, why_empty, basis } = listing;
  const measure = filters.measure.value === "count" ? filters.measure.options[0] : filters.measure.selectedOptions[0];
  const isSketch = filters.kind.value === "sketch";
  list.sketchSenses = basis.map(({ sense }) => sense);
  const rows = [...items, ...listOtherItems(items, others)];
  list.show(rows, isSketch ? { name: "log_dice", title: "logDice" } : { name: measure.value, title: measure.text });
  showBasis(byId("basis"), basis);
  filters.min_count.placeholder = basis[0]?.minCount ?? 1;
  for (const link of filters.querySelectorAll("[data-kind]")) link.ariaCurrent = link.dataset.kind === filters.kind.value ? "page" : null;
  list.moveTo((keepPlace && list.find(list.current)) || nextAfter(null) || rows[0]);
  for (const node of document.querySelectorAll("[data-why]")) node.hidden = node.dataset.why !== why_empty;
  byId("widen").search = `kind=${kind}&pos=all&min_pmi=`;
  byId("imported").hidden = kind !== "imported" || !items.length;
  byId("total").textContent =
    items.length < total
      ? _("{shown} of {total} collocations", { shown: items.length, total })
      : ngettext("{count} collocation", "{count} collocations", total);
  more.hidden = items.length >= total || getLimit() >= getMaxLimit();
}

const markAsOther = (item) => ({ ...item, group: _("Typed and other entries") });

/** Returns the entries `others` and, unless a filter applies, the typed collocations that `items` lacks. */
function listOtherItems(items, others) {
  const isFiltered = filters.show.value !== "all" || filters.search.value || list.sketchSenses[0];
  const listedKeys = new Set([...items, ...others].map(keyOf));
  const typed = isFiltered ? [] : loadTypedItems().filter((item) => !listedKeys.has(keyOf(item)));
  return [...typed, ...others].map(markAsOther);
}

/** In a sketch the limit is that of each table. */
const getLimit = () => Number(filters.limit.value) || (list.sketchSenses.length ? data.defaultTableRows : list.items.length);
const getMaxLimit = () => (list.sketchSenses.length ? data.maxTableRows : data.mostCandidates);

function showMore() {
  if (more.hidden) return;
  filters.limit.value = Math.min(2 * getLimit(), getMaxLimit());
  load(true);
}

function toggleGrouping() {
  list.grouped = !list.grouped;
  list.show(list.items);
  list.moveTo(list.current);
}

async function addTyped(event) {
  event.preventDefault();
  const form = event.target;
  try {
    const typed = await getJson(urls.typed, [...new FormData(form), ["kind", filters.kind.value]]);
    if (!list.find(typed)) {
      storeTypedItem(typed);
      list.show([...list.items, markAsOther(typed)]);
    }
    for (const node of document.querySelectorAll("[data-why]")) node.hidden = true;
    form.text.value = "";
    document.activeElement.blur();
    list.selected.clear();
    list.paint();
    list.moveTo(list.find(typed));
    complain(null);
  } catch (error) {
    complain(error);
  }
}

function showNewSense(word) {
  data.word = { ...data.word, ...word };
  fillSenseFields(filters, new FormData(filters));
  complain(null);
  repaint();
  [...byId("senses").querySelectorAll(".sense")].at(-1).scrollIntoView({ block: "nearest" });
}

function saveNote() {
  if (!noted || note.value.trim() === ledger.of(noted).note) return;
  ledger.note(noted, note.value.trim());
  list.paint();
}

ledger.addEventListener("refresh", () => {
  showWorth(byId("worth"), ledger);
  evidence.forget();
  repaint();
});
filters.addEventListener("input", () => {
  filters.limit.value = "";
  load();
});
filters.addEventListener("submit", (event) => event.preventDefault());
// Fields hand the keyboard back, or the next digit would go into them and not to a sense.
for (const select of filters.querySelectorAll("select")) {
  let byPointer = false;
  select.addEventListener("pointerdown", () => (byPointer = true));
  select.addEventListener("blur", () => (byPointer = false));
  select.addEventListener("change", () => byPointer && select.blur());
}
byId("page").parentNode.addEventListener("keydown", (event) => {
  const leaves = event.key === "Escape" || (event.key === "Enter" && !event.target.closest("#typed, #new-sense"));
  if (leaves && !composing(event) && event.target.matches("input, select")) {
    event.stopPropagation();
    event.target.blur();
  }
});

if (data.canJudge) {
  byId("controls").append(
    control("=", STATUS_NAMES.several, () => judge("several")),
    control("-", STATUS_NAMES.rejected, () => judge("rejected")),
    control("Backspace", _("Clear"), () => judge("")),
    control("Ctrl+z", _("Undo"), undo),
  );
  byId("list-controls").append(
    control("Space", _("Select"), () => list.current && (list.toggle([list.current]), list.step(1))),
    control("*", _("Select the rest"), () => list.toggle(list.groupOf(list.current).filter(awaits))),
  );
  bind("Escape", () => list.toggle([...list.selected]), _("Select none, or leave a field"));
  for (let line = 1; line <= 9; line++) {
    bind(`Alt+${line}`, () => evidence.toggleLine(line - 1), line === 1 ? _("Keep line 1 (to 9) as an example") : "");
  }
  byId("typed").addEventListener("submit", addTyped);
  note.addEventListener("change", saveNote);
  addEventListener("pagehide", () => document.activeElement === note && saveNote());
}
if (data.canSettle) bindSenseForm(byId("new-sense"), showNewSense, complain);
byId("saving").before(control(".", _("More lines"), () => evidence.toggleMore()));
byId("list-controls").append(control(",", _("Group"), toggleGrouping), more);
bind("[", () => load(), _("Sort again, by what is open now"));
bind("<", () => filters.kind.focus(), _("Go to the filters"));
bind("ArrowUp", () => list.step(-1), _("Up"));
bind("ArrowDown", () => list.step(1), _("Down"));
bind("ArrowLeft", () => list.step(0, -1), _("Previous group"));
bind("ArrowRight", () => list.step(0, 1), _("Next group"));
list.measure = { name: "pmi", title: "PMI" };
fillSenseFields(filters, new URLSearchParams(location.search));
load();
