// What the three tagging views share: answers, suggestions, unsure, comments, undo and saving.

import { byId, element, forTouch } from "./dom.js";
import { _, ngettext } from "./i18n.js";
import { bind, control, keyLabel, sendOnEnter } from "./keys.js";
import { Outbox, csrfToken } from "./outbox.js";
import { Picker, answerChips, badge, given } from "./picker.js";
import { UndoHistory } from "./undo.js";

const NO_ANSWER = { senses: [] };
const TIMEOUT_MILLISECONDS = 20000;
export const percent = (suggestion) => `${Math.floor(suggestion.confidence * 100)}%`;
export const accepted = (item) => ({ senses: [item.suggestion.sense] });
export const notify = (text) => (byId("notice").textContent = text);

/** Posts `fields` to the queue of the project, and returns its JSON. */
export async function fetchQueue(fields, search = "") {
  const response = await fetch(`${byId("page").dataset.root}tag/queue/${search}`, {
    method: "POST",
    headers: { "X-CSRFToken": csrfToken() },
    body: new URLSearchParams(fields),
    signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
  });
  return response.json();
}

export class Desk {
  /** Answers that may be newer than what the server put in an item. */
  #answers = new Map();
  #unsure = false;
  #since = performance.now();

  /**
   * `view` has a `name`, and:
   * - `targets()`: the items that a key answers now;
   * - `redraw(ids)`: shows that these instances have changed;
   * - `advance(items)`: moves on after these were answered;
   * - `reveal(ids, callback)`: displays these for an undo or a redo, then calls `callback(items)`;
   * - `highlight(ids)`, optionally: marks those that the undo or redo changed;
   * - `enter`, optionally: what Enter does, and its description.
   */
  constructor(view, canLabel = true) {
    this.view = view;
    this.picker = new Picker(canLabel ? (answer) => this.#answer(view.targets(), () => answer) : null, view.enter);
    if (!canLabel) return;
    const { save } = byId("page").dataset;
    this.outbox = new Outbox(save, byId("saving"), (operation) => this.#reloadAnswer(operation));
    for (const operation of this.outbox.unsent) this.#applyOperation(operation);
    this.outbox.watchOtherTabs((operation) => {
      this.#applyOperation(operation);
      view.redraw([operation.instance]);
    });
    // One history for each word and article, so that an undo never changes another page.
    this.history = new UndoHistory(location.pathname, {
      reveal: view.reveal,
      getAnswer: (item) => this.answerOf(item),
      save: (changes) => this.#save(changes),
    });
    this.unsureButton = control("!", _("Unsure"), () => this.#toggleUnsure());
    byId("specials").append(this.unsureButton, control("#", _("Comment"), () => this.#comment()));
    byId("controls").append(
      control("Backspace", _("Undo"), () => this.#undo()),
      control("Ctrl+y", _("Redo"), () => this.#redo()),
      forTouch(control("Delete", _("Take the answer back"), () => this.#clear())),
    );
    bind("Ctrl+z", () => this.#undo());
    bind("Ctrl+Z", () => this.#redo());
    bind("Space", () => this.#answer(view.targets().filter((item) => item.suggestion), accepted), _("Accept the suggestion"));
    sendOnEnter(byId("comment").querySelector("textarea"));
  }

  answerOf(item) {
    return this.#answers.get(item.id) ?? item.answer ?? NO_ANSWER;
  }

  /** Gives each item the answer `answerFor(item)`, as one step. */
  label(items, answerFor) {
    if (!items.length) return;
    const seconds = (performance.now() - this.#since) / 1000 / items.length;
    const shown = (item) => (item.suggestion ? { suggestion_shown: true } : {});
    const step = items.map((item) => ({ instance: item.id, before: this.answerOf(item), after: answerFor(item), extra: shown(item) }));
    this.#save(step.map(({ instance, after, extra }) => [instance, after, { seconds, ...extra }]));
    this.history.record(step);
  }

  skip(items) {
    this.label(items.filter((item) => !given(this.answerOf(item))), () => ({ senses: [], skipped: true }));
  }

  /** Shows the senses, and all that is known, of the current item. */
  show(item, word) {
    if (item !== this.item) this.#unsure = false;
    this.item = item;
    this.word = word;
    const answer = item && this.answerOf(item);
    this.picker.show(item, word, answer, item?.suggestion?.sense);
    this.unsureButton?.setAttribute("aria-pressed", Boolean(this.#unsure || answer?.unsure));
    byId("known").replaceChildren(...(item ? this.#known(item, word) : []));
    if (!item) return;
    const { root } = byId("page").dataset;
    byId("history").href = `${root}instances/${item.id}/`;
    byId("in-article")?.setAttribute("href", `${root}articles/${item.article}/#instance-${item.id}`);
    byId("in-concordance")?.setAttribute("href", `${root}concordance/${item.word}/`);
    byId("in-groups")?.setAttribute("href", `${root}concordance/${item.word}/?order=suggestion`);
  }

  #known(item, word) {
    const { gold, suggestion, conflict } = item;
    const line = (...children) => element("div", { class: "chips" }, ...children);
    const reason = () => element("span", { class: "muted" }, [percent(suggestion), suggestion.reason].filter(Boolean).join(" · "));
    return [
      suggestion && line(keyLabel("Space"), _("Suggested"), ...answerChips(word, accepted(item)), reason()),
      gold && line(_("Gold"), ...answerChips(word, gold), badge(gold.source)),
      conflict && line(badge(_("in conflict"))),
    ].filter(Boolean);
  }

  #save(changes) {
    this.outbox.add(...changes.map(([instance, answer, extra]) => ({ instance, view: this.view.name, ...answer, ...extra })));
    for (const [instance, answer] of changes) this.#answers.set(instance, answer);
    this.#since = performance.now();
    notify("");
    this.view.highlight?.([]);
    this.view.redraw(changes.map(([instance]) => instance));
  }

  #answer(items, answerFor) {
    if (!items.length) return;
    const unsure = this.#unsure;
    this.#unsure = false;
    this.label(items, (item) => ({ ...answerFor(item), unsure }));
    this.view.advance(items);
  }

  #clear() {
    this.label(this.view.targets().filter((item) => given(this.answerOf(item))), () => NO_ANSWER);
  }

  /** Changes the answers that there are, or else marks the one to come. */
  #toggleUnsure() {
    const items = this.view.targets();
    if (items.length && items.every((item) => given(this.answerOf(item)))) {
      const unsure = !items.every((item) => this.answerOf(item).unsure);
      this.label(items, (item) => ({ ...this.answerOf(item), unsure }));
    } else {
      this.#unsure = !this.#unsure;
      this.view.redraw([]);
    }
  }

  #applyOperation({ instance, comment, senses, special, unsure, skipped }) {
    if (!comment) this.#answers.set(instance, { senses, special, unsure, skipped });
  }

  /** Replaces a refused answer with the one that the server has. */
  async #reloadAnswer({ instance, comment }) {
    if (comment || this.outbox.waiting().some((operation) => operation.instance === instance && !operation.comment)) return;
    this.#answers.delete(instance);
    // The notice of an undo or a redo would claim the change that was refused.
    notify("");
    const batch = await fetchQueue({ instances: instance }).catch(() => null);
    if (batch?.items && !this.#answers.has(instance)) this.#answers.set(instance, batch.items[0]?.answer ?? NO_ANSWER);
    this.view.redraw([instance]);
  }

  #undo() {
    this.history.undo((changes, conflictCount) => {
      const summary = ngettext("Undid {count} answer.", "Undid {count} answers.", changes.length);
      this.#reportChanges(summary, changes, "after", conflictCount);
      if (!changes.length && !conflictCount) notify(_("Nothing to undo on this page."));
    });
  }

  #redo() {
    this.history.redo((changes, conflictCount) => {
      const summary = ngettext("Redid {count} answer.", "Redid {count} answers.", changes.length);
      this.#reportChanges(summary, changes, "before", conflictCount);
      if (!changes.length && !conflictCount) notify(_("Nothing to redo on this page."));
    });
  }

  /** Shows `summary` and, if all `changes` have the same answer in `field`, that answer. */
  #reportChanges(summary, changes, field, conflictCount) {
    const isUniform = new Set(changes.map((change) => JSON.stringify(change[field]))).size === 1;
    const chips = isUniform && this.word ? answerChips(this.word, changes[0][field]) : [];
    const conflicts = ngettext("Kept {count} answer that has changed since.", "Kept {count} answers that have changed since.", conflictCount);
    const parts = [changes.length && summary, ...chips, conflictCount && conflicts].filter(Boolean);
    byId("notice").replaceChildren(...parts.flatMap((part) => [part, " "]));
    this.view.highlight?.(changes.map(({ instance }) => instance));
  }

  #comment() {
    const { item } = this;
    if (!item) return;
    const form = byId("comment").querySelector("form");
    form.onsubmit = () => {
      const comment = form.elements.text.value.trim();
      if (comment) this.outbox.add({ instance: item.id, view: this.view.name, comment });
      notify(comment && _("Your comment is in this instance's history."));
      form.reset();
    };
    byId("comment").showModal();
  }
}
