// The line that says what a word's entries are worth.

import { element } from "../dom.js";
import { _, figure, ngettext } from "../i18n.js";
import { data } from "./marks.js";

export function showWorth(container, { worth, conflicts }) {
  const { entries, covered, occurrences, decided, open, right, wrong, contradicted } = worth;
  const part = (...children) => element("span", {}, ...children);
  const strong = (text) => element("b", {}, text);
  const link = (show, text, style = "") => element("a", { href: `?show=${show}`, class: style }, text);
  const parts = [
    link("entries", ngettext("{count} entry", "{count} entries", entries)),
    occurrences &&
      part(
        element("progress", { max: occurrences, value: covered, "aria-label": _("Coverage") }),
        " ",
        ngettext("for {share} of {count} occurrence", "for {share} of {count} occurrences", occurrences, {
          share: strong(`${((100 * covered) / occurrences).toFixed(1)}%`),
        }),
      ),
    open &&
      part(
        ngettext("decide {decided} of {count} open instance", "decide {decided} of {count} open instances", open, {
          decided: strong(figure(decided)),
        }),
      ),
    data.showsGold && part(_("{right} right and {wrong} wrong on training gold", { right: strong(figure(right)), wrong: strong(figure(wrong)) })),
    contradicted && link("contradicted", _("{count} against gold", { count: contradicted }), "wrong-answer"),
    conflicts && link("conflicts", ngettext("{count} conflict", "{count} conflicts", conflicts), "wrong-answer"),
  ];
  container.replaceChildren(...parts.filter(Boolean));
}
