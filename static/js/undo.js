// Undo and redo of answers. A step is a list of `{ instance, before, after, extra }`.

import { Steps } from "./steps.js";

/** Returns the fields of `answer` that a label stores, in canonical form. */
function normaliseAnswer({ senses, special, unsure }) {
  return {
    senses: senses.toSorted((left, right) => left - right),
    special: special ?? "",
    unsure: Boolean(unsure && (senses.length || special)),
  };
}

const isEqual = (left, right) => JSON.stringify(left) === JSON.stringify(right);
const invertChange = (change) => ({ ...change, before: change.after, after: change.before });

export class UndoHistory {
  #undoSteps;
  #redoSteps;
  #page;

  /**
   * `name` identifies the stored steps. `page` has:
   * - `reveal(ids, callback)`: displays these instances, then calls `callback(items)`, unless they
   *   cannot be loaded;
   * - `getAnswer(item)`: returns the item's current answer;
   * - `save(changes)`: saves a list of `[instance, answer, extra]`.
   */
  constructor(name, page) {
    this.#undoSteps = new Steps(`undo ${name}`);
    this.#redoSteps = new Steps(`redo ${name}`);
    this.#page = page;
  }

  record(step) {
    this.#undoSteps.push(step);
    this.#redoSteps.clear();
  }

  /** Reverts the last step, and calls `report(revertedChanges, conflictCount)`. */
  undo(report) {
    this.#revertStep(this.#undoSteps, this.#redoSteps, report);
  }

  /** Reverts the last undo, and calls `report(revertedChanges, conflictCount)`. */
  redo(report) {
    this.#revertStep(this.#redoSteps, this.#undoSteps, report);
  }

  #revertStep(source, target, report) {
    const step = source.peek();
    if (!step) return report([], 0);
    const ids = step.map(({ instance }) => instance);
    this.#page.reveal(ids, (items) => {
      // A button may have changed the history while the items were loading.
      if (!isEqual(source.peek(), step)) return;
      const changes = step.filter((change) => this.#isCurrent(change, items));
      // The server checks `expected` too, because another browser may have changed the answer.
      this.#page.save(
        changes.map(({ instance, before, after, extra }) => [
          instance,
          before,
          { ...extra, expected: normaliseAnswer(after) },
        ]),
      );
      source.pop();
      if (changes.length) target.push(changes.map(invertChange));
      report(changes, step.length - changes.length);
    });
  }

  #isCurrent({ instance, after }, items) {
    const item = items.find(({ id }) => id === instance);
    return item && isEqual(normaliseAnswer(this.#page.getAnswer(item)), normaliseAnswer(after));
  }
}
