// The small pieces that the list and the evidence share.

import { element, pageData } from "../dom.js";
import { _, interfaceLanguage } from "../i18n.js";
import { senseChip } from "../senses.js";

export const data = pageData();
export const STATUS_NAMES = { several: _("Has several senses"), rejected: _("Not a collocation") };

/** A retired sense is not among the word's, so an entry that has one looks undecided. */
export const senseOf = (id) => data.word.senses.find((sense) => sense.id === id);

export const isDecided = ({ status, sense }) => Boolean(STATUS_NAMES[status] || senseOf(sense));

export function chipOf(id) {
  const chip = senseOf(id) ? senseChip(senseOf(id)) : element("span", { class: "badge", lang: interfaceLanguage }, _("retired"));
  chip.title = chip.lastChild.textContent;
  return chip;
}

export const decisionOf = ({ status, sense }) => (sense ? chipOf(sense) : STATUS_NAMES[status]);

export const written = ({ before, headword, after }) => [before, element("span", { class: "headword" }, headword), after];
