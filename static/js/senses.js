// A word's senses as a list that one key or one click answers.

import { element, forTouch, language, marked } from "./dom.js";
import { _ } from "./i18n.js";
import { bind, control, keyLabel } from "./keys.js";

const KEYS = [..."1234567890abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"];
const MANY = 12; // from here on, examples are folded away so that every sense is in sight
const COLOURS = 8; // as many as css/senses.css defines

export const colourOf = (sense) => `colour-${(sense.number - 1) % COLOURS}`;

export const describe = (sense) => sense.gloss || sense.synonyms.join(" · ") || sense.name;

export function wordTitle(word) {
  const pos = word.pos ? [" ", element("small", { class: "pos" }, word.posName)] : [];
  return [element("span", { lang: language }, word.lemma), ...pos];
}

export function senseChip(sense) {
  const text = element("span", { lang: language }, describe(sense));
  return element("span", { class: `chip ${colourOf(sense)}` }, element("b", {}, sense.number), text);
}

/** Returns `rows`, one for each of `senses`, in sections by class or by main sense if there are any. */
function groupRows(senses, rows) {
  if (!senses.some((sense) => sense.group || sense.depth)) return rows;
  const sections = [];
  senses.forEach((sense, index) => {
    if (!sense.depth && (!sense.group || sense.group !== senses[index - 1]?.group)) {
      const heading = sense.group ? element("div", { class: "sense-class", lang: language }, sense.group) : null;
      sections.push(element("div", { role: "group", "aria-label": sense.group || describe(sense) }, heading));
    }
    rows[index].dataset.depth = sense.depth;
    sections.at(-1).append(rows[index]);
  });
  return [element("div", { class: "sense-groups" }, ...sections)];
}

export class SenseList {
  #word = null;
  #rows = [];

  /** `choose(sense)` is called for a key or a click. Without it the list is only for reading. */
  constructor(container, choose) {
    this.container = container;
    this.choose = choose;
    this.detailsButton = forTouch(control("~", _("Details of the senses"), () => container.classList.toggle("detailed")));
    if (!choose) return;
    KEYS.forEach((key, at) => {
      const help = at === 0 ? _("Choose a sense by its number; after 0 (the tenth), by its letter") : "";
      bind(key, () => this.#chooseNumber(at + 1), help);
    });
  }

  show(word, chosenIds = [], suggestedId = null) {
    if (word !== this.#word) {
      this.#word = word;
      const senses = word?.senses ?? [];
      const rows = senses.map((sense) => this.#row(sense));
      this.#rows = rows;
      const none = element("p", {}, _("This word has no senses yet. Import an inventory that lists it."));
      this.container.replaceChildren(...(rows.length ? groupRows(senses, rows) : [none]));
      this.container.classList.toggle("many", rows.length > MANY);
      if (this.container.querySelector(".detail")) this.container.append(this.detailsButton);
    }
    word?.senses.forEach((sense, at) => {
      this.#rows[at].setAttribute("aria-pressed", chosenIds.includes(sense.id));
      this.#rows[at].classList.toggle("suggested", sense.id === suggestedId);
    });
  }

  #chooseNumber(number) {
    const sense = this.#word?.senses.find((candidate) => candidate.number === number);
    if (sense) this.choose(sense);
  }

  #row(sense) {
    const key = sense.number > 9 && KEYS[sense.number - 1];
    const row = element(
      "button",
      { type: "button", class: `sense ${colourOf(sense)}`, lang: language, title: `${sense.name}: ${describe(sense)}` },
      element("b", { class: "sense-number" }, sense.number),
      element("span", { class: "gloss" }, describe(sense)),
      element("small", { class: "name" }, describe(sense) !== sense.name && element("span", {}, sense.name), key ? keyLabel(key) : null),
      sense.gloss && sense.synonyms.length ? element("span", { class: "detail" }, sense.synonyms.join(" · ")) : null,
      sense.subclasses?.length ? element("span", { class: "detail subclass" }, sense.subclasses.join(" › ")) : null,
      sense.examples.length ? element("span", { class: "detail example" }, sense.examples.join(" / ")) : null,
      ...(sense.lines ?? []).map((line) => element("span", { class: "detail gold-example" }, ...marked(line))),
    );
    row.addEventListener("click", () => {
      row.blur();
      this.choose?.(sense);
    });
    return row;
  }
}
