// The controls and notes that belong to the word sketch.

import { element, language } from "../dom.js";
import { _ } from "../i18n.js";
import { describe } from "../senses.js";
import { chipOf, data } from "./marks.js";

const MAX_OPTION_LENGTH = 24;

/** Lists the word's senses in the two sense fields of `filters`, selecting those in `query`. */
export function fillSenseFields(filters, query) {
  for (const [select, emptyLabel] of [
    [filters.sense, _("All senses")],
    [filters.beside, _("No other sense")],
  ]) {
    const options = data.word.senses.map((sense) => {
      const label = [...describe(sense)].slice(0, MAX_OPTION_LENGTH).join("");
      return element("option", { value: sense.id, lang: language }, `${sense.number} ${label}`);
    });
    select.replaceChildren(element("option", { value: "" }, emptyLabel), ...options);
    select.value = query.get(select.name) ?? "";
    if (select.selectedIndex < 0) select.value = "";
  }
}

/** Shows what each sketch of `basis` rests on. Two senses get one column each. */
export function showBasis(container, basis) {
  const notes = basis.map(({ sense, text }) =>
    element("p", {}, sense && chipOf(sense), sense && " ", text),
  );
  container.replaceChildren(...notes);
  container.parentNode.hidden = !basis.length;
}

/** Returns a list of [title, items] for a sketch's `items`. Two `senses` alternate by relation. */
export function groupSketchItems(items, senses) {
  return [...Map.groupBy(items, (item) => item.group)].flatMap(([title, members]) =>
    senses.length > 1 && members[0].ofSense
      ? senses.map((sense) => [title, members.filter((item) => item.ofSense === sense), sense])
      : [[title, members]],
  );
}
