// A word's entries: what the server last said, with this browser's unsaved changes on top.

import { _ } from "../i18n.js";
import { Outbox } from "../outbox.js";

const NO_ENTRY = { status: "", sense: null, conflict: false, note: "", examples: [], mine: null, hits: 0, misses: 0 };

export const identity = ({ collocate, side, pattern }) => ({ collocate, side, pattern });
export const keyOf = (item) => JSON.stringify(identity(item));

export async function getJson(url, query = {}) {
  let response;
  try {
    response = await fetch(`${url}?${new URLSearchParams(query)}`, { redirect: "error" });
  } catch {
    throw new Error(_("The server did not answer, or you were logged out. Your decisions are kept."));
  }
  if (response.status === 400) throw new Error((await response.json()).error);
  if (response.status === 503) throw new Error((await response.json()).detail);
  if (!response.ok) throw new Error(_("The server could not answer. Your decisions are kept."));
  return response.json();
}

export class Ledger extends EventTarget {
  #entries = new Map();
  #operations = [];
  #saved = 0;
  #request = 0;
  #history = [];
  worth = null;

  constructor({ word, canJudge, canSettle }, urls, status) {
    super();
    Object.assign(this, { word, canSettle, urls });
    this.outbox = canJudge ? new Outbox(urls.save, status) : null;
    this.#operations = (this.outbox?.unsent ?? []).filter((operation) => operation.word === word.id);
    status.addEventListener("saved", () => {
      this.#saved = this.#operations.length;
      this.refresh().catch(() => {});
    });
  }

  of(item) {
    return this.#entries.get(keyOf(item)) ?? NO_ENTRY;
  }

  get conflicts() {
    return [...this.#entries.values()].filter((entry) => entry.conflict).length;
  }

  async refresh() {
    const [request, saved] = [++this.#request, this.#saved];
    const { entries, worth } = await getJson(this.urls.standing);
    if (request !== this.#request) return;
    this.worth = worth;
    this.#entries = new Map(entries.map((entry) => [keyOf(entry), entry]));
    for (const operation of this.#operations.slice(saved)) this.#apply(operation);
    this.dispatchEvent(new Event("refresh"));
  }

  /** Only a conflict that the curator can see is settled: one that arose meanwhile stays open. */
  judge(items, status, sense = null) {
    this.#change(items, (entry) => {
      const { conflict, mine } = entry;
      // Undoing the removal of an imported decision restores it as the curator's own ruling.
      const previous = mine ?? (status ? {} : { ...entry, ruling: true });
      return [
        { action: "judge", status, sense, settle: this.canSettle && Boolean(conflict || mine?.ruling) },
        { action: "judge", status: previous.status ?? "", sense: previous.sense ?? null, settle: Boolean(previous.ruling) },
      ];
    });
  }

  /** A member clears their own judgement, and a curator also an imported one. */
  canClear(item) {
    const { mine, imported } = this.of(item);
    return Boolean(mine || (imported && this.canSettle));
  }

  note(item, text) {
    this.#change([item], ({ note }) => [{ action: "note", text }, { action: "note", text: note }]);
  }

  toggleExample(item, text) {
    this.#change([item], ({ examples }) => {
      const chosen = !examples.includes(text);
      return [{ action: "example", text, chosen }, { action: "example", text, chosen: !chosen }];
    });
  }

  /** Returns a collocation that it changed. */
  undo() {
    const operations = this.#history.pop() ?? [];
    for (const operation of operations) this.#send(operation);
    return operations[0];
  }

  /** `plan(entry)` gives an operation and the one that takes it back. */
  #change(items, plan) {
    const inverses = items.map((item) => {
      const [operation, inverse] = plan(this.of(item)).map((part) => ({ ...identity(item), ...part }));
      this.#send(operation);
      return inverse;
    });
    this.#history.push(inverses);
  }

  #send(operation) {
    this.outbox.add({ ...operation, word: this.word.id });
    this.#operations.push(operation);
    this.#apply(operation);
  }

  // Shows a judgement as if it stood alone, until the server has weighed it against the others.
  #apply(operation) {
    const { action, status, sense, settle, text, chosen } = operation;
    const entry = { ...this.of(operation) };
    if (action === "note") entry.note = text;
    if (action === "example") entry.examples = entry.examples.filter((e) => e !== text).concat(chosen ? [text] : []);
    if (action === "judge") {
      const mine = status ? { status, sense, ruling: settle } : null;
      if (!status && !entry.mine) entry.imported = false;
      Object.assign(entry, { status, sense, mine, conflict: false, model_labelled: false, hits: 0, misses: 0 });
    }
    this.#entries.set(keyOf(operation), entry);
  }
}
