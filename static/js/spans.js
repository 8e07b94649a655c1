// Choosing a span of an article, by mouse, finger or arrow keys, to add or mend an instance, and removing one.

import { byId, element, marked } from "./dom.js";
import { _ } from "./i18n.js";
import { csrfToken } from "./outbox.js";

const codePoints = (text) => [...text].length;
const clamp = (value, least, most) => Math.max(Math.min(value, most), least);
const getRemovalUrl = (id) => `${byId("page").dataset.root}instances/${id}/remove/`;

const postForm = (url, body) =>
  fetch(url, { method: "POST", headers: { "X-CSRFToken": csrfToken() }, body })
    .then((response) => response.json())
    .catch(() => ({ error: _("Not saved. Check the connection, or log in again.") }));

export class SpanEditor {
  /** The sentence as people see its characters, so that no span cuts an emoji or an accent off. */
  #characters = [];
  #sentence;
  #start = 0;
  #end = 1;
  /** The character that was touched first, while the span's other end is still to come. */
  #anchor = null;
  /** Identifies the submission in progress. Opening a dialog again cancels it. */
  #submission = null;

  constructor(sentences, outbox) {
    Object.assign(this, { sentences, outbox, dialog: byId("span"), form: byId("span").querySelector("form") });
    byId("span-text").addEventListener("keydown", (event) => this.#key(event));
    byId("span-text").addEventListener("click", ({ target }) => target.dataset.at && this.#touch(Number(target.dataset.at)));
    for (const button of byId("span-sentences").children) {
      button.addEventListener("click", () => this.#turn(Number(button.value)));
    }
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#save();
    });
  }

  add(item) {
    this.#open(_("Add an instance"), this.#selection() ?? item?.span ?? [this.sentences[0].id, 0, 1], {});
  }

  mend(item, word) {
    const selection = this.#selection();
    const span = selection?.[0] === item.span[0] ? selection : item.span;
    this.#open(_("Mend this instance"), span, { instance: item.id, lemma: word.lemma, pos: word.pos });
  }

  remove(item) {
    const dialog = byId("removal");
    const [sentenceId, start, end] = item.span;
    const text = [...this.sentences.find(({ id }) => id === sentenceId).node.textContent];
    const parts = [text.slice(0, start), text.slice(start, end), text.slice(end)];
    byId("removal-text").replaceChildren(...marked(parts.map((part) => part.join(""))));
    dialog.querySelector("form").onsubmit = (event) => {
      event.preventDefault();
      this.#submit(dialog, getRemovalUrl(item.id));
    };
    this.#showDialog(dialog);
  }

  #showDialog(dialog) {
    this.#submission = null;
    dialog.querySelector("[role=alert]").textContent = "";
    dialog.showModal();
  }

  /** What is selected in the article, as [sentence, start, end] in code points. */
  #selection() {
    const range = getSelection().isCollapsed ? null : getSelection().getRangeAt(0);
    const inside = (node) => {
      const part = range.cloneRange();
      if (!node.contains(range.startContainer)) part.setStart(node, 0);
      if (!node.contains(range.endContainer)) part.setEnd(node, node.childNodes.length);
      return part;
    };
    const sentence = range && this.sentences.find(({ node }) => range.intersectsNode(node) && inside(node).toString());
    if (!sentence) return null;
    const part = inside(sentence.node);
    const before = new Range();
    before.setStart(sentence.node, 0);
    before.setEnd(part.startContainer, part.startOffset);
    const start = codePoints(before.toString());
    return [sentence.id, start, start + codePoints(part.toString())];
  }

  #open(title, [id, start, end], { instance = "", lemma = "", pos = "" }) {
    this.#use(this.sentences.find((sentence) => sentence.id === id));
    let reached = 0;
    const ends = this.#characters.map((character) => (reached += codePoints(character)));
    this.#set(ends.findIndex((edge) => edge > start), ends.findIndex((edge) => edge >= end) + 1);
    for (const [name, value] of Object.entries({ instance, lemma, pos })) this.form.elements[name].value = value;
    this.dialog.querySelector("h2").textContent = title;
    byId("span-warning").hidden = !instance;
    byId("span-sentences").hidden = Boolean(instance);
    this.#showDialog(this.dialog);
  }

  #use(sentence) {
    this.#sentence = sentence;
    this.#characters = Array.from(new Intl.Segmenter().segment(sentence.node.textContent), ({ segment }) => segment);
  }

  #set(start, end) {
    this.#start = clamp(start, 0, this.#characters.length - 1);
    this.#end = clamp(end, this.#start + 1, this.#characters.length);
    this.#anchor = null;
    const nodes = this.#characters.map((character, at) => element("span", { "data-at": at }, character));
    const chosen = element("mark", {}, ...nodes.slice(this.#start, this.#end));
    byId("span-text").replaceChildren(...nodes.slice(0, this.#start), chosen, ...nodes.slice(this.#end));
  }

  #touch(at) {
    const anchor = this.#anchor;
    this.#set(Math.min(anchor ?? at, at), Math.max(anchor ?? at, at) + 1);
    if (anchor === null) this.#anchor = at;
  }

  /** Only a new instance may go to another sentence. */
  #turn(step) {
    const other = this.sentences[this.sentences.indexOf(this.#sentence) + step];
    if (!other || this.form.elements.instance.value) return;
    this.#use(other);
    this.#set(0, 1);
  }

  #key(event) {
    const sideways = { ArrowLeft: -1, ArrowRight: 1 }[event.code];
    const onward = { ArrowUp: -1, ArrowDown: 1 }[event.code];
    if (event.code === "Enter") this.form.requestSubmit();
    else if (sideways && event.shiftKey) this.#set(this.#start, this.#end + sideways);
    else if (sideways) this.#set(this.#start + sideways, this.#end + sideways);
    else if (onward) this.#turn(onward);
    else return;
    event.preventDefault();
  }

  #save() {
    const offset = (at) => codePoints(this.#characters.slice(0, at).join(""));
    const body = new FormData(this.form);
    body.set("sentence", this.#sentence.id);
    body.set("start", offset(this.#start));
    body.set("end", offset(this.#end));
    this.#submit(this.dialog, this.form.action, body);
  }

  /** Posts `body` after the answers in the outbox, unless `dialog` is closed first. */
  async #submit(dialog, url, body) {
    if (this.#submission || !dialog.open) return;
    const submission = (this.#submission = Symbol());
    const isCancelled = () => !dialog.open || this.#submission !== submission;
    const alert = dialog.querySelector("[role=alert]");
    alert.textContent = this.outbox.waiting().length ? _("Waiting until your answers are saved…") : "";
    await this.outbox.saved();
    if (isCancelled()) return;
    const { instance, error } = await postForm(url, body);
    if (error) {
      if (isCancelled()) return;
      this.#submission = null;
      alert.textContent = error;
      return;
    }
    // A request cannot be recalled, so an addition that was cancelled meanwhile is removed.
    const isAddition = body && !body.get("instance");
    if (isAddition && isCancelled() && !(await postForm(getRemovalUrl(instance))).error) return;
    if (instance) location.hash = `instance-${instance}`;
    location.reload();
  }
}
