// A curator's queue of conflicts: prefetches them, and saves decisions through the outbox.
// An item's `decision` is `{ senses, special, depth, isConflict }`, where `depth` counts the
// instance's adjudications that have not been undone.

import { byId } from "./dom.js";
import { Outbox } from "./outbox.js";

const PREFETCH_COUNT = 10;
const RETRY_MILLISECONDS = 1500;
const TIMEOUT_MILLISECONDS = 20000;

export class ReviewQueue {
  hasMore = true;
  isUnreachable = false;
  #items = new Map();
  /** By instance id, the latest operation that is newer than the item. */
  #operations = new Map();
  #deletedIds = new Set();
  #cursor;
  #isFetching = false;
  #onChange;

  /** Starts with the page's `item`. Calls `onChange()` after each response or failed prefetch. */
  constructor({ item, words, conflictCount }, onChange) {
    Object.assign(this, { words, conflictCount });
    this.#onChange = onChange;
    this.#items.set(item.id, item);
    this.#cursor = item.id;
    this.outbox = new Outbox(byId("page").dataset.save, byId("saving"), ({ instance }) => {
      this.#operations.delete(instance);
      this.loadItem(instance).then(onChange);
    });
    for (const operation of this.outbox.unsent) this.#operations.set(operation.instance, operation);
  }

  getItem(id) {
    return this.#items.get(id);
  }

  getDecision(id) {
    return this.#operations.get(id)?.decision ?? this.getItem(id).decision;
  }

  /** Returns whether the item `id` was rendered before its latest operation. */
  isStale(id) {
    return this.#operations.has(id);
  }

  isUnsent(id) {
    return this.outbox.waiting().some(({ instance }) => instance === id);
  }

  isDeleted(id) {
    return this.#deletedIds.has(id);
  }

  findPreviousId(id) {
    const ids = [...this.#items.keys()];
    return ids[ids.indexOf(id) - 1];
  }

  /** Returns the ids of the loaded conflicts after `id`. Wraps around once all are loaded. */
  listNextIds(id) {
    const ids = [...this.#items.keys()];
    const start = ids.indexOf(id) + 1;
    const nextIds = [...ids.slice(start), ...(this.hasMore ? [] : ids.slice(0, start))];
    return nextIds.filter((nextId) => this.getDecision(nextId).isConflict);
  }

  /** Queues the adjudication, or the undo, after which the instance `id` has `decision`. */
  saveDecision(id, decision) {
    const current = this.getDecision(id);
    this.outbox.add({
      instance: id,
      version: this.getItem(id).version,
      previous: this.#operations.get(id)?.id,
      undo: decision.depth < current.depth,
      senses: decision.senses,
      special: decision.special,
      decision,
    });
    this.#operations.set(id, this.outbox.waiting().at(-1));
    this.conflictCount += decision.isConflict - current.isConflict;
  }

  /** Fetches the item `id`, and returns whether that succeeded. */
  async loadItem(id) {
    const operation = this.#operations.get(id);
    const wasUnsent = this.isUnsent(id);
    const items = await this.#fetchItems({ instance: id });
    if (items?.length === 0) this.#deletedIds.add(id);
    if (!items?.length) return false;
    const isCurrent = !wasUnsent && operation === this.#operations.get(id);
    if (isCurrent) this.#operations.delete(id);
    if (isCurrent || !this.#items.has(id)) this.#items.set(id, items[0]);
    return true;
  }

  /** Fetches the next batch if few conflicts are loaded after the item `id`. */
  async prefetchItems(id) {
    if (this.#isFetching || !this.hasMore || this.listNextIds(id).length >= PREFETCH_COUNT) return;
    this.#isFetching = true;
    const items = await this.#fetchItems({ after: this.#cursor });
    this.isUnreachable = !items;
    if (items) {
      // The server wraps around, so a batch of known items is the end of the queue.
      const newItems = items.filter((item) => !this.#items.has(item.id));
      for (const item of newItems) this.#items.set(item.id, item);
      this.hasMore = newItems.length > 0;
      this.#cursor = items.at(-1)?.id;
    } else {
      this.#onChange();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
    this.#isFetching = false;
    this.#onChange();
  }

  /** Returns the items that the query `parameters` select, or null if the request fails. */
  async #fetchItems(parameters) {
    const url = `${byId("page").dataset.queue}?${new URLSearchParams(parameters)}`;
    const wasSaved = !this.outbox.waiting().length;
    const countBefore = this.conflictCount;
    const batch = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) })
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    if (!batch) return null;
    Object.assign(this.words, batch.words);
    if (wasSaved && countBefore === this.conflictCount) this.conflictCount = batch.conflictCount;
    return batch.items;
  }
}
