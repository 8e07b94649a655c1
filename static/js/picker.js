// The keys that make an answer: one sense, several senses or a special tag.

import { byId, element } from "./dom.js";
import { _, interfaceLanguage } from "./i18n.js";
import { bind, control } from "./keys.js";
import { SenseList, senseChip } from "./senses.js";

// The values are those of Special in annotation/models/labels.py.
const SPECIALS = {
  "no-sense": ["-", _("No sense fits")],
  expression: [",", _("Part of a longer expression")],
  name: [".", _("A name")],
  "wrong-word": [";", _("Wrong word or segmentation")],
};

export const given = (answer) => Boolean(answer?.senses.length || answer?.special);
export const sensesOf = (word, answer) => word.senses.filter((sense) => answer?.senses.includes(sense.id));
export const badge = (text) => element("span", { class: "badge", lang: interfaceLanguage }, text);
export const specialKey = (answer) => SPECIALS[answer?.special]?.[0];

export function answerChips(word, answer) {
  const notes = [SPECIALS[answer?.special]?.[1], answer?.unsure && _("unsure"), answer?.skipped && _("skipped")];
  return [...sensesOf(word, answer).map(senseChip), ...notes.filter(Boolean).map(badge)];
}

export class Picker {
  #several = null;
  #shown = {};
  #buttons = new Map();

  /** `pick({ senses, special })` gets each answer. Enter does `enter()` unless it ends a choice of several. */
  constructor(pick, [enter, help] = [() => {}]) {
    this.pick = pick;
    this.list = new SenseList(byId("senses"), pick && ((sense) => this.#choose(sense.id)));
    bind("Enter", () => (this.#several ? this.#toggleSeveral() : enter()), help);
    if (!pick) return;
    for (const [special, [key, label]] of Object.entries(SPECIALS)) {
      this.#buttons.set(special, control(key, label, () => this.#finish({ senses: [], special })));
    }
    this.severalButton = control("=", _("Several senses"), () => this.#toggleSeveral());
    bind("Escape", () => this.#finish(null));
    byId("specials").append(...this.#buttons.values(), this.severalButton);
  }

  /** `about` names what is being answered, so that a half-made choice never moves to something else. */
  show(about, word, answer, suggestedId) {
    if (about !== this.#shown.about) this.#several = null;
    this.#shown = { about, word, answer, suggestedId };
    this.list.show(word, this.#several ?? answer?.senses ?? [], suggestedId);
    for (const [special, button] of this.#buttons) button.setAttribute("aria-pressed", answer?.special === special);
    if (this.pick) {
      this.severalButton.setAttribute("aria-pressed", Boolean(this.#several));
      this.severalButton.firstChild.textContent = this.#several ? "↵" : "=";
      this.severalButton.lastChild.textContent = this.#several ? _("Choose them, then confirm here") : _("Several senses");
    }
    byId("guidelines").hidden = !word?.guidelines;
    byId("guidelines").textContent = word?.guidelines ?? "";
  }

  #choose(id) {
    if (!this.#several) return this.#finish({ senses: [id], special: "" });
    this.#several = this.#several.includes(id) ? this.#several.filter((each) => each !== id) : [...this.#several, id];
    this.show(...Object.values(this.#shown));
  }

  #toggleSeveral() {
    if (this.#several) return this.#finish(this.#several.length ? { senses: this.#several, special: "" } : null);
    this.#several = [];
    this.show(...Object.values(this.#shown));
  }

  #finish(answer) {
    this.#several = null;
    if (answer) this.pick(answer);
    else this.show(...Object.values(this.#shown));
  }
}
