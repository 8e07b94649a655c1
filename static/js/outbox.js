// Answers go into the browser's storage first, and leave it only when the server has them.
// Each carries an id, so sending one twice (after a lost reply, or from two tabs) is harmless.

import { element } from "./dom.js";
import { _ } from "./i18n.js";

const BATCH = 100;
const RETRY_MILLISECONDS = 1500;
const TIMEOUT_MILLISECONDS = 20000;

// crypto.randomUUID needs HTTPS, which a server on a lab's network may not have.
const newId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

// Read at each send, because logging in again changes it.
export const csrfToken = () => document.cookie.match(/(?:^|; )senseloom_csrf=([^;]*)/)?.[1] ?? "";

// Half a surrogate pair is not JSON to the server, and would block every answer behind it.
const wellFormed = (key, value) => (typeof value === "string" ? value.toWellFormed() : value);

const getUserPrefix = () => `senseloom outbox ${document.body.dataset.user} `;

/** Returns the number of the user's operations, in any project, that the server does not have. */
export const countUnsent = () => Object.keys(localStorage).filter((key) => key.startsWith(getUserPrefix())).length;

/** Returns the distinct URLs that the user's unsent operations are for. */
export function listUnsentUrls() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(getUserPrefix()));
  return new Set(keys.map((key) => key.slice(getUserPrefix().length).split(" ")[0]));
}

/** After Back or Forward, a cached page would lack the operations that were saved since it was rendered. */
function reloadIfCached({ persisted }) {
  const [navigation] = performance.getEntriesByType("navigation");
  if (persisted || (navigation?.type === "back_forward" && navigation.transferSize === 0)) location.reload();
}

export class Outbox {
  /** The server's message if it refused the last request permanently, so that a retry is useless. */
  permanentError = null;
  #sending = false;
  #trouble = null;
  #refusals = [];
  #clock = 0;
  #whenSaved = [];

  /** `refused(operation)` hears of each operation that the server will never take. */
  constructor(url, status, refused = () => {}) {
    Object.assign(this, { url, status, refused });
    this.user = Number(document.body.dataset.user);
    this.prefix = `${getUserPrefix()}${url} `;
    addEventListener("pageshow", reloadIfCached);
    addEventListener("online", () => this.#send());
    // Another tab may be closed before it has sent what it added.
    addEventListener("storage", () => (this.#sending ? this.#show() : setTimeout(() => this.#send(), RETRY_MILLISECONDS)));
    // The page was rendered before these reach the server, so it has to apply them itself.
    this.unsent = this.waiting();
    this.#send();
  }

  add(...operations) {
    // Keys sort by time, and must go on doing so when the computer's clock is put back.
    const latest = parseInt(this.#keys().at(-1)?.slice(this.prefix.length) ?? 0);
    this.#clock = Math.max(this.#clock, latest, Date.now() * 1000);
    try {
      for (const operation of operations) {
        const id = newId();
        // One storage key for each answer, so that tabs never overwrite each other.
        localStorage.setItem(`${this.prefix}${++this.#clock} ${id}`, JSON.stringify({ ...operation, id }, wellFormed));
      }
    } catch (error) {
      this.#refusals.push(_("This browser's storage is full. Go on when the rest is saved."));
      throw error;
    } finally {
      this.#send();
    }
  }

  /** The operations that the server does not have yet, from every tab. */
  waiting(keys = this.#keys()) {
    return keys.map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
  }

  /** Resolves when nothing is waiting, or after a `permanentError`. */
  saved() {
    return new Promise((resolve) => (this.#sending ? this.#whenSaved.push(resolve) : resolve()));
  }

  /** Calls `listener(operation)` for each operation that another tab adds. */
  watchOtherTabs(listener) {
    addEventListener("storage", ({ key, newValue }) => {
      if (key?.startsWith(this.prefix) && newValue) listener(JSON.parse(newValue));
    });
  }

  #keys() {
    return Object.keys(localStorage).filter((key) => key.startsWith(this.prefix)).sort();
  }

  async #send() {
    this.#show();
    if (this.#sending) return;
    this.#sending = true;
    for (let keys; (keys = this.#keys().slice(0, BATCH)).length; ) {
      this.#trouble = await this.#post(keys);
      this.#show();
      if (this.permanentError) break;
      if (!this.#trouble && !this.#keys().length) this.status.dispatchEvent(new Event("saved"));
      if (this.#trouble) await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    }
    this.#sending = false;
    for (const resolve of this.#whenSaved.splice(0)) resolve();
  }

  /** Returns what went wrong ("login", "server" or the server's own words), or null. */
  async #post(keys) {
    const operations = this.waiting(keys);
    this.permanentError = null;
    try {
      const response = await fetch(this.url, {
        method: "POST",
        redirect: "manual",
        headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
        body: JSON.stringify({ user: this.user, operations }),
        signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
      });
      if (response.type === "opaqueredirect") return "login";
      if (response.status === 403) {
        const { error, permanent } = await response.json().catch(() => ({}));
        if (permanent) this.permanentError = error;
        return this.permanentError ?? "login";
      }
      if (response.status === 503) return (await response.json()).detail || "server";
      if (!response.ok) return "server";
      const { refused } = await response.json();
      for (const key of keys) localStorage.removeItem(key);
      for (const { id, reason } of refused) {
        this.#refusals.push(reason);
        this.refused(operations.find((operation) => operation.id === id));
      }
      return null;
    } catch {
      return "server";
    }
  }

  #show() {
    const waiting = this.#keys().length;
    const trouble = waiting ? this.#trouble : null;
    const next = encodeURIComponent(location.pathname + location.search);
    const login = element("a", { href: `${document.body.dataset.login}?next=${next}` }, _("Log in again"));
    const kept = _("{count} not saved yet, and kept in this browser.", { count: waiting });
    this.status.classList.toggle("trouble", Boolean(trouble || this.#refusals.length));
    if (trouble && this.permanentError) this.status.replaceChildren(kept, " ", trouble, this.#makeDiscardButton());
    else if (trouble) this.status.replaceChildren(kept, " ", { login, server: _("Retrying…") }[trouble] ?? trouble);
    else if (this.#refusals.length) this.#showRefusals();
    else this.status.textContent = waiting ? _("Saving {count}…", { count: waiting }) : _("All saved");
  }

  #makeDiscardButton() {
    const button = element("button", { type: "button", class: "quiet" }, _("Discard them"));
    button.addEventListener("click", () => {
      for (const key of this.#keys()) localStorage.removeItem(key);
      location.reload();
    });
    return button;
  }

  // It stays until it is dismissed: someone who types fast would never see it otherwise.
  #showRefusals() {
    const dismiss = element("button", { type: "button", class: "quiet", "data-key": "_" }, _("Dismiss"));
    dismiss.addEventListener("click", () => {
      this.#refusals = [];
      this.#show();
    });
    const [count, reason] = [this.#refusals.length, this.#refusals.at(-1)];
    const text = count > 1 ? _("Not saved ({count}): {reason}", { count, reason }) : _("Not saved: {reason}", { reason });
    this.status.replaceChildren(text, dismiss);
  }
}
