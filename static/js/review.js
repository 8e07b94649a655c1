// One instance's page. A curator's key decides its gold and shows the next conflict at once.

import { byId, pageData } from "./dom.js";
import { _ } from "./i18n.js";
import { bind, control, holdKeys, releaseKeys, sendOnEnter } from "./keys.js";
import { answerChips, Picker } from "./picker.js";
import { ReviewQueue } from "./review_queue.js";
import { UndoHistory } from "./undo.js";

const getCommentField = () => byId("discussion").querySelector("textarea");

function bindCommentField() {
  if (getCommentField()) sendOnEnter(getCommentField());
}

function showNotice(...parts) {
  byId("notice").replaceChildren(...parts.flatMap((part) => [part, " "]));
}

class ReviewPage {
  #queue;
  #history;
  #picker = new Picker((answer) => this.#decide(answer));
  #currentId;
  /** Whether the page has left the item `#currentId`, and has no next conflict to show. */
  #isPastEnd = false;
  #isRevealing = false;
  #isRefreshing = false;
  #renderedItem;
  #commentDrafts = new Map();

  constructor(data) {
    this.#currentId = data.item.id;
    this.#renderedItem = data.item;
    this.#queue = new ReviewQueue(data, () => this.#resume());
    this.#history = new UndoHistory(byId("page").dataset.save, {
      reveal: ([id], callback) => this.#reveal(id, callback),
      getAnswer: (item) => this.#queue.getDecision(item.id),
      save: (changes) => {
        for (const [id, decision] of changes) this.#queue.saveDecision(id, decision);
        this.#render();
      },
    });
    this.#bindControls();
    this.#render();
  }

  #bindControls() {
    byId("controls").append(
      control("ArrowLeft", _("Back"), () => this.#goBack()),
      control("Backspace", _("Undo"), () => this.#undo()),
      control("Ctrl+y", _("Redo"), () => this.#redo()),
    );
    bind("Ctrl+z", () => this.#undo());
    bind("Ctrl+Z", () => this.#redo());
    bind("ArrowRight", () => this.#advance());
    byId("next")?.addEventListener("click", (event) => {
      event.preventDefault();
      event.currentTarget.blur();
      this.#advance();
    });
    byId("saving").addEventListener("saved", () => this.#render());
  }

  #decide(answer) {
    if (this.#isPastEnd) return;
    const before = this.#queue.getDecision(this.#currentId);
    const after = { ...answer, depth: before.depth + 1, isConflict: false };
    this.#queue.saveDecision(this.#currentId, after);
    this.#history.record([{ instance: this.#currentId, before, after }]);
    if (before.isConflict) this.#advance();
    else this.#showItem(this.#currentId);
  }

  #showItem(id) {
    this.#currentId = id;
    this.#isPastEnd = false;
    showNotice();
    this.#render();
  }

  #advance() {
    const [nextId] = this.#queue.listNextIds(this.#currentId);
    if (nextId) return this.#showItem(nextId);
    this.#isPastEnd = true;
    this.#render();
    // Keys that precede their conflict wait for it. After a failure they would be guesses.
    if (this.#queue.hasMore && !this.#queue.isUnreachable) holdKeys();
  }

  #goBack() {
    const previousId = this.#isPastEnd ? null : this.#queue.findPreviousId(this.#currentId);
    this.#showItem(previousId ?? this.#currentId);
  }

  /** Continues after a response: shows the awaited conflict, and replays the held keys. */
  #resume() {
    if (this.#isRevealing) return;
    if (this.#isPastEnd) this.#advance();
    else this.#render();
    const { hasMore, isUnreachable } = this.#queue;
    if (!this.#isPastEnd || !hasMore) releaseKeys(true);
    else if (isUnreachable) releaseKeys(false);
  }

  async #reveal(id, callback) {
    const isLoaded = Boolean(this.#queue.getItem(id));
    if (!isLoaded) {
      this.#isRevealing = true;
      holdKeys();
      await this.#queue.loadItem(id);
      this.#isRevealing = false;
    }
    const item = this.#queue.getItem(id);
    if (item) this.#showItem(id);
    // An instance that was deleted must not block the steps before it.
    if (item || this.#queue.isDeleted(id)) callback(item ? [item] : []);
    else showNotice(_("The server does not answer. Try again."));
    if (!isLoaded) releaseKeys(Boolean(item));
  }

  #undo() {
    this.#history.undo(([change], conflictCount) => {
      if (change) this.#reportDecision(_("Undid this decision:"), change.after);
      else this.#reportUnchanged(conflictCount, _("Nothing to undo on this page."));
    });
  }

  #redo() {
    this.#history.redo(([change], conflictCount) => {
      if (change) this.#reportDecision(_("Redid this decision:"), change.before);
      else this.#reportUnchanged(conflictCount, _("Nothing to redo on this page."));
    });
  }

  #reportDecision(summary, decision) {
    const word = this.#queue.words[this.#queue.getItem(this.#currentId).word];
    showNotice(summary, ...answerChips(word, decision));
  }

  #reportUnchanged(conflictCount, emptyMessage) {
    showNotice(conflictCount ? _("Kept a decision that has changed since.") : emptyMessage);
  }

  #render() {
    const queue = this.#queue;
    const item = this.#isPastEnd ? undefined : queue.getItem(this.#currentId);
    byId("item").hidden = !item;
    byId("end").hidden = Boolean(item) || queue.hasMore;
    byId("waiting").hidden = Boolean(item) || !queue.hasMore || !queue.isUnreachable;
    byId("count").hidden = queue.conflictCount <= 0;
    byId("count").textContent = _("{count} in review", { count: queue.conflictCount });
    this.#picker.show(item?.id, queue.words[item?.word], item && queue.getDecision(item.id));
    if (item) {
      if (item !== this.#renderedItem) this.#replaceParts(item);
      for (const node of [byId("state"), byId("actions")]) node.hidden = queue.isStale(item.id);
      this.#refreshIfStale(item.id);
    }
    queue.prefetchItems(this.#currentId);
  }

  #replaceParts(item) {
    const hadFocus = document.activeElement === getCommentField();
    this.#commentDrafts.set(this.#renderedItem.id, getCommentField().value);
    // The server's templates have escaped this HTML.
    for (const node of document.querySelectorAll("[data-part]")) {
      node.innerHTML = item.parts[node.dataset.part];
    }
    bindCommentField();
    getCommentField().value = this.#commentDrafts.get(item.id) ?? "";
    if (item.id !== this.#renderedItem.id) scrollTo(0, 0);
    else if (hadFocus) getCommentField().focus();
    byId("item").dataset.instance = item.id;
    const [, ...titleSuffixes] = document.title.split(" · ");
    document.title = [_("An instance of {lemma}", item), ...titleSuffixes].join(" · ");
    history.replaceState(null, "", item.url);
    this.#renderedItem = item;
  }

  /** Reloads the item `id` once its operations are saved, to update its state and history. */
  async #refreshIfStale(id) {
    if (this.#isRefreshing || !this.#queue.isStale(id) || this.#queue.isUnsent(id)) return;
    this.#isRefreshing = true;
    const isLoaded = await this.#queue.loadItem(id);
    this.#isRefreshing = false;
    if (isLoaded) this.#render();
  }
}

const data = pageData();
bindCommentField();
if (data.item) new ReviewPage(data);
else new Picker(null).show(data.word, data.word);
