// The candidates in tables, by side and pattern or all in one, with a cursor and a selection.

import { element, markCurrent } from "../dom.js";
import { _, figure, interfaceLanguage } from "../i18n.js";
import { colourOf } from "../senses.js";
import { keyOf } from "./ledger.js";
import { STATUS_NAMES, chipOf, senseOf, written } from "./marks.js";
import { groupSketchItems } from "./sketch.js";

const STATUS_SIGNS = { several: "=", rejected: "−" };

function groupTitle({ group, side, pattern, title, before, after }) {
  if (group) return group;
  if (pattern === "phrase" && before && after) return _("Around: phrase");
  if (side === "either") return title;
  return side === "left" ? _("Before: {pattern}", { pattern: title }) : _("After: {pattern}", { pattern: title });
}

export class CandidateList {
  /** In the order in which they are best judged, which runs across the tables. */
  items = [];
  current = null;
  selected = new Set();
  grouped = true;
  /** For a word sketch, the sense id of each of its columns, which is null for all senses. */
  sketchSenses = [];
  #anyOpen = false;
  #groups = [];
  #rows = new Map();

  constructor(container, ledger, onMove) {
    Object.assign(this, { container, ledger, onMove });
  }

  show(items, measure = this.measure) {
    Object.assign(this, { items, measure });
    this.selected = new Set(items.filter((item) => this.selected.has(item)));
    this.#anyOpen = items.some((item) => item.open);
    this.#rows.clear();
    const groups = this.#groupItems(items);
    this.#groups = groups.map(([, members]) => members).filter((members) => members.length);
    this.container.classList.toggle("relations", this.grouped && this.sketchSenses.length > 0);
    this.container.classList.toggle("two-senses", this.grouped && this.sketchSenses.length > 1);
    this.container.replaceChildren(...groups.map((group) => this.#table(...group)));
    this.paint();
  }

  #groupItems(items) {
    if (!this.grouped) return items.length ? [[_("Collocation"), items]] : [];
    if (this.sketchSenses.length) return groupSketchItems(items, this.sketchSenses);
    const getSortKey = ([, [{ group, pattern, side, after }]]) => `${Boolean(group)} ${pattern} ${side} ${Boolean(after)}`;
    return [...Map.groupBy(items, groupTitle)].sort((a, b) => getSortKey(a).localeCompare(getSortKey(b)));
  }

  find(collocation) {
    return collocation && this.items.find((item) => keyOf(item) === keyOf(collocation));
  }

  moveTo(item) {
    this.current = item ?? null;
    markCurrent(this.container, item ? [this.#rows.get(item)] : []);
    this.onMove(this.current);
  }

  step(rows, columns = 0) {
    if (!this.current) return;
    const clamp = (list, at) => list[Math.min(Math.max(at, 0), list.length - 1)];
    const column = this.#groups.findIndex((members) => members.includes(this.current));
    const row = this.#groups[column].indexOf(this.current);
    this.moveTo(clamp(clamp(this.#groups, column + columns), row + rows));
  }

  /** Selects them all, or none of them if all were selected. */
  toggle(items) {
    const all = items.every((item) => this.selected.has(item));
    for (const item of items) this.selected[all ? "delete" : "add"](item);
    this.paint(items);
    this.onMove(this.current);
  }

  groupOf(item) {
    return this.#groups.find((members) => members.includes(item)) ?? [];
  }

  paint(items = this.items) {
    for (const item of items) {
      const [row, entry] = [this.#rows.get(item), this.ledger.of(item)];
      const sense = senseOf(entry.sense);
      row.className = sense ? `sensed ${colourOf(sense)}` : STATUS_SIGNS[entry.status] ? "dismissed" : "";
      row.setAttribute("aria-selected", this.selected.has(item));
      row.lastChild.firstChild.replaceChildren(...this.#marks(entry).filter(Boolean));
    }
  }

  #marks({ status, sense, conflict, hits, misses, note, examples, model_labelled }) {
    const mark = (sign, title, style = "muted") => element("span", { class: style, title, lang: interfaceLanguage }, sign);
    const record = _("{right} right and {wrong} wrong on training gold", { right: hits, wrong: misses });
    return [
      (note || examples.length) && mark("✎", note || _("Has chosen examples")),
      model_labelled && mark("†", _("Model-labelled")),
      hits && mark(`✓${hits}`, record, "right-answer"),
      misses && mark(`✗${misses}`, record, "wrong-answer"),
      conflict && mark(_("conflict"), _("People's judgements differ"), "badge wrong-answer"),
      sense ? chipOf(sense) : status && mark(STATUS_SIGNS[status], STATUS_NAMES[status], "badge"),
    ];
  }

  #table(title, items, sense = null) {
    const number = (text, hint) => element("th", { class: "number", title: hint }, text);
    const head = element(
      "tr",
      {},
      element("th", { "aria-label": _("Collocation") }),
      this.#anyOpen && number(_("Open"), _("Open instances that it would decide")),
      number(_("Count"), _("In the corpus")),
      number(this.measure.title, _("Strength of association")),
      element("th", { "aria-label": _("Decision") }),
    );
    const body = element("tbody", {}, ...items.map((item) => this.#row(item)));
    const table = element("table", { "aria-label": title }, element("thead", { lang: interfaceLanguage }, head), body);
    return element("section", { class: "sketch card" }, element("h3", { lang: interfaceLanguage }, title, sense && chipOf(sense)), element("div", { tabindex: "0" }, table));
  }

  #row(item) {
    const number = (text) => element("td", { class: "number" }, text);
    const row = element(
      "tr",
      {},
      element("td", { class: "pair", title: item.title }, ...written(item)),
      this.#anyOpen && number(item.open ? figure(item.open) : ""),
      number(figure(item.count)),
      number(item[this.measure.name]?.toFixed(1) ?? "–"),
      element("td", {}, element("div", { class: "chips" })),
    );
    row.addEventListener("click", (event) => {
      const members = this.groupOf(item);
      const [from, to] = [members.indexOf(this.current), members.indexOf(item)].sort((a, b) => a - b);
      if (event.shiftKey && from >= 0) this.toggle(members.slice(from, to + 1));
      else if (event.ctrlKey || event.metaKey) this.toggle([item]);
      this.moveTo(item);
    });
    this.#rows.set(item, row);
    return row;
  }
}
