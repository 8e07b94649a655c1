// What undo goes back through. It has no limit, and lasts as long as the tab, through reloads.

export class Steps {
  #recent = [];

  constructor(name) {
    this.name = `senseloom steps ${document.body.dataset.user} ${name}`;
  }

  get #count() {
    return Number(sessionStorage.getItem(this.name));
  }

  push(step) {
    try {
      if (this.#recent.length) throw new RangeError("Steps must stay in order.");
      sessionStorage.setItem(`${this.name} ${this.#count}`, JSON.stringify(step));
      sessionStorage.setItem(this.name, this.#count + 1);
    } catch {
      // The tab's storage is full, so further steps last only until the page is left.
      this.#recent.push(step);
    }
  }

  /** Returns the step that `pop` would remove, or undefined. */
  peek() {
    if (this.#recent.length || !this.#count) return this.#recent.at(-1);
    return JSON.parse(sessionStorage.getItem(`${this.name} ${this.#count - 1}`));
  }

  clear() {
    while (this.pop());
  }

  pop() {
    if (this.#recent.length || !this.#count) return this.#recent.pop();
    sessionStorage.setItem(this.name, this.#count - 1);
    const key = `${this.name} ${this.#count}`;
    const step = JSON.parse(sessionStorage.getItem(key));
    sessionStorage.removeItem(key);
    return step;
  }
}
