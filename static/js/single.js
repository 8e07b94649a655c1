// Tagging one instance at a time. The next ones are fetched ahead, so a key never waits.

import { Desk, fetchQueue, notify } from "./desk.js";
import { byId, marked, pageData } from "./dom.js";
import { _ } from "./i18n.js";
import { control, holdKeys, releaseKeys } from "./keys.js";
import { given } from "./picker.js";
import { wordTitle } from "./senses.js";

const RETRY_MILLISECONDS = 1500;
const REFRESH_MILLISECONDS = 2000;
const REFRESHED = 20;

const { root } = byId("page").dataset;
const first = pageData();
const ahead = first.items.length;
const items = [];
const words = {};
/** Every instance that has come. Those that came twice must be named so as not to come again. */
const seen = new Set();
const unwanted = new Set();
const finished = new Set();
let open = first.open;
let at = 0;
let more = ahead > 0;
let fetching = false;
let unreachable = false;
let revealing = false;
let refreshing = null;
let shown = null;

const desk = new Desk({
  name: "single",
  targets: () => items.slice(at, at + 1),
  redraw(ids) {
    for (const id of ids) count(items.findLast((item) => item.id === id));
    show();
  },
  advance: () => move(1),
  reveal,
  enter: [toggleArticle, _("Show or hide the article")],
});

function count(item) {
  if (!item) return;
  if (given(desk.answerOf(item))) finished.add(item.id);
  else finished.delete(item.id);
}

function take(batch) {
  Object.assign(words, batch.words);
  for (const item of batch.items) {
    if (seen.has(item.id)) unwanted.add(item.id);
    else if (given(desk.answerOf(item))) count(item);
    else items.push(item);
    seen.add(item.id);
  }
}

const ask = (fields) => fetchQueue({ ...fields, words: Object.keys(words) }, location.search);

async function fetchAhead() {
  if (fetching || !more || items.length - at > ahead) return;
  fetching = true;
  const unanswered = items.filter((item) => !finished.has(item.id)).map((item) => item.id);
  const unsaved = desk.outbox.waiting().map((operation) => operation.instance);
  const batch = await ask({ have: [...unanswered, ...unsaved, ...unwanted] }).catch(() => null);
  unreachable = !batch?.items;
  if (!unreachable) {
    take(batch);
    more = batch.items.length > 0;
    fetching = false;
  } else if (!desk.outbox.permanentError) {
    setTimeout(() => {
      fetching = false;
      fetchAhead();
    }, RETRY_MILLISECONDS);
  }
  show();
  if (!revealing) releaseKeys(!unreachable);
  waitIfEmpty();
}

/** Suggestions learn from each label, so those that were fetched ahead go stale. */
async function refreshSuggestions() {
  const instances = items.slice(at + 1, at + 1 + REFRESHED).map((item) => item.id);
  const batch = instances.length ? await ask({ instances }).catch(() => null) : null;
  refreshing = null;
  // Never the item on the screen: its suggestion must not change under a key that accepts it.
  for (const { id, suggestion } of batch?.items ?? []) {
    const item = items.slice(at + 1).find((each) => each.id === id);
    if (item) item.suggestion = suggestion;
  }
}

// Keys that outrun the server wait for their items. After a failure they would be guesses.
function waitIfEmpty() {
  if (!items[at] && more && !unreachable) holdKeys();
}

async function reveal([id], callback) {
  const findIndex = () => items.findLastIndex((item) => item.id === id);
  const showItem = () => {
    if (findIndex() >= 0) move(findIndex() - at);
    callback(items.filter((item) => item.id === id));
  };
  if (findIndex() >= 0) return showItem();
  revealing = true;
  holdKeys();
  const batch = await ask({ instances: id }).catch(() => null);
  if (batch?.items?.length && findIndex() < 0) {
    Object.assign(words, batch.words);
    items.splice(at, 0, ...batch.items);
    if (!seen.has(id)) open += 1;
    seen.add(id);
    count(items[at]);
  }
  revealing = false;
  if (batch?.items) showItem();
  else notify(_("These lines could not be loaded. Check the connection, or log in again."));
  releaseKeys(Boolean(batch?.items));
}

function move(step) {
  at = Math.min(Math.max(at + step, 0), items.length);
  show();
  waitIfEmpty();
}

function skip() {
  desk.skip(items.slice(at, at + 1));
  move(1);
}

async function toggleArticle() {
  const item = items[at];
  if (!item) return;
  if (byId("sentence").classList.contains("whole")) return showLine(item.line, false);
  const { line } = await fetch(`${root}instances/${item.id}/context/`)
    .then((response) => response.json())
    .catch(() => ({}));
  if (line && item === items[at]) showLine(line, true);
}

function showLine(line, whole) {
  const sentence = byId("sentence");
  sentence.classList.toggle("whole", whole);
  sentence.replaceChildren(...marked(line));
  // A long text scrolls in its box, so that the senses stay in sight.
  sentence.scrollTop = sentence.firstElementChild.offsetTop - sentence.clientHeight / 2;
}

function show() {
  const item = items[at];
  byId("item").hidden = !item;
  byId("end").hidden = Boolean(item) || more;
  byId("waiting").hidden = Boolean(item) || !more || !unreachable || Boolean(desk.outbox.permanentError);
  if (!item) byId("skipped").hidden = !first.anySkipped && finished.size >= seen.size;
  desk.show(item, words[item?.word]);
  if (item) {
    const left = Math.max(open - finished.size, items.length - at);
    byId("count").textContent = _("{count} left", { count: left });
  }
  if (item && item !== shown) {
    byId("word").replaceChildren(...wordTitle(words[item.word]));
    byId("title").textContent = item.title;
    byId("item").dataset.instance = item.id;
    showLine(item.line, false);
  }
  shown = item;
  fetchAhead();
}

byId("saving").addEventListener("saved", () => (refreshing ??= setTimeout(refreshSuggestions, REFRESH_MILLISECONDS)));
byId("expand").addEventListener("click", (event) => {
  event.currentTarget.blur();
  toggleArticle();
});
byId("order").addEventListener("change", (event) => event.target.form.submit());
byId("controls").append(control("ArrowLeft", _("Back"), () => move(-1)), control("ArrowRight", _("Skip"), skip));
take(first);
move(0);
