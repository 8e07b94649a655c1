// What helps to judge one collocation: who said what, its gold, its lines and its rivals.

import { element, language } from "../dom.js";
import { _, figure, interfaceLanguage, ngettext } from "../i18n.js";
import { getJson, identity, keyOf } from "./ledger.js";
import { chipOf, data, decisionOf } from "./marks.js";

const GOLD_LINES_AT_FIRST = 2;

const sentenceOf = (line) => line.join("").trim().replace(/\s+/g, " ");
const heading = (...parts) => element("h3", {}, ...parts);

function lineRow([left, target, right], aside) {
  return element(
    "tr",
    { title: left + target + right },
    element("td", { class: "left" }, element("div", {}, element("span", {}, left))),
    element("td", { class: "target" }, element("mark", {}, target)),
    element("td", { class: "right" }, element("div", {}, right)),
    element("td", { class: "aside" }, aside),
  );
}

const table = (name, rows) =>
  element("table", { class: `card concordance ${name}` }, element("tbody", { lang: language }, ...rows));

function judgementsPart({ judgements }, entry) {
  if (judgements.length < 2) return entry.conflict ? [heading(_("Judgements differ: a curator settles this"))] : [];
  const advice = entry.conflict ? _("Judgements differ: your choice settles it") : _("Judgements");
  const said = (each) => {
    const values = { name: each.member__name ?? _("Imported"), decision: decisionOf(each) };
    return element("p", {}, each.ruling ? _("{name} (ruling): {decision}", values) : _("{name}: {decision}", values));
  };
  return [heading(advice), ...judgements.map(said)];
}

function goldPart({ gold, goldTally }, more) {
  if (!gold.length) return data.showsGold ? [heading(_("It matches no training gold"))] : [];
  const chips = (senses) => element("div", { class: "chips" }, ...senses.map(chipOf));
  const tally = goldTally.map(([senses, count]) => element("span", {}, ...senses.map(chipOf), ` × ${figure(count)}`));
  const shown = more ? gold : gold.slice(0, GOLD_LINES_AT_FIRST);
  return [heading(_("Training gold"), ...tally), table("gold-lines", shown.map(({ line, senses }) => lineRow(line, chips(senses))))];
}

function rivalsPart({ rivals }) {
  const told = ({ rule, sense, shared, instances, wins, why }) => {
    const values = {
      rival: element("b", { lang: language }, `${rule} `, chipOf(sense)),
      places: shared
        ? ngettext("{count} place", "{count} places", shared)
        : ngettext("{count} instance", "{count} instances", instances),
      why,
    };
    const verdict = wins ? _("Loses to {rival} in {places}: {why}.", values) : _("Wins over {rival} in {places}: {why}.", values);
    return element("p", { class: "rival" }, verdict);
  };
  return rivals.length ? [heading(_("Where another entry matches too")), ...rivals.map(told)] : [];
}

export class Evidence {
  #fetched = new Map();
  #item = null;
  #found = null;
  #more = false;

  constructor(container, url, ledger, onChange) {
    Object.assign(this, { container, url, ledger, onChange });
  }

  /** Rivals and judgements change with every save. */
  forget() {
    this.#fetched.clear();
  }

  fetch(item, more = false) {
    const key = `${more} ${keyOf(item)}`;
    if (!this.#fetched.has(key)) {
      const asked = getJson(this.url, { ...identity(item), more: more ? "1" : "" });
      this.#fetched.set(key, asked.catch((error) => (this.#fetched.delete(key), { error })));
    }
    return this.#fetched.get(key);
  }

  async show(item) {
    if (item !== this.#item) {
      // Another candidate's lines must never stand under this one's name.
      [this.#item, this.#found, this.#more] = [item, null, false];
      this.container.replaceChildren();
    }
    const found = item && (await this.fetch(item, this.#more));
    if (!found || item !== this.#item) return;
    if (found.error) return this.container.replaceChildren(element("p", { class: "muted" }, found.error.message));
    this.#found = found;
    const entry = this.ledger.of(item);
    this.container.replaceChildren(
      ...judgementsPart(found, entry),
      ...goldPart(found, this.#more),
      ...this.#linesPart(found, entry),
      ...rivalsPart(found),
    );
  }

  toggleMore() {
    this.#more = !this.#more;
    this.show(this.#item);
  }

  toggleLine(at) {
    const line = this.#found?.lines[at];
    if (line) this.#toggle(sentenceOf(line));
  }

  #toggle(sentence) {
    this.ledger.toggleExample(this.#item, sentence);
    this.onChange();
  }

  #star(sentence, chosen, hint = "") {
    if (!data.canJudge) return chosen ? "★" : "";
    const attributes = { class: "quiet star", "aria-pressed": chosen, "aria-label": _("Example"), tabindex: "-1", lang: interfaceLanguage };
    const button = element("button", { ...attributes, title: `${_("Keep as an example")} ${hint}` }, chosen ? "★" : "☆");
    button.addEventListener("click", () => this.#toggle(sentence));
    return button;
  }

  #linesPart({ lines, places }, { examples }) {
    const sentences = lines.map(sentenceOf);
    const rows = lines.map((line, at) =>
      lineRow(line, this.#star(sentences[at], examples.includes(sentences[at]), at < 9 ? `(Alt+${at + 1})` : "")),
    );
    const others = examples.filter((example) => !sentences.includes(example));
    return [
      heading(places ? _("Best lines of {count}", { count: places }) : _("The project's text has no line with it")),
      ...(places ? [table("best-lines", rows)] : []),
      ...others.map((example) => element("p", { lang: language }, this.#star(example, true), example)),
    ];
  }
}
