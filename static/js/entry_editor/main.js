// The entry editor: saving, conflicts, drafting, the preview and comments.
// Unsaved text is kept in the browser's storage with the entry that it was based on, and the server
// merges the two with whatever others have saved meanwhile.

import { byId, element, language, pageData } from "../dom.js";
import { _ } from "../i18n.js";
import { renderForm } from "./form.js";
import { getCollocationKey, listDraftedParts } from "./model.js";
import { requestJson, showNotice } from "./requests.js";

const PREVIEW_DELAY_MILLISECONDS = 150;
const STORAGE_KEY = `senseloom entry ${document.body.dataset.user} ${location.pathname}`;
const COMMENT_KEY = `${STORAGE_KEY} comment`;

const form = byId("editor");
const context = { ...pageData(), concordanceUrl: form.dataset.concordance };
let base = structuredClone(context.entry);
let storedDraft = localStorage.getItem(STORAGE_KEY);
let goldRecords = new Map();
let previewTimer = 0;

const isModified = () => JSON.stringify(context.entry) !== JSON.stringify(base);
const listControls = () => [...form.querySelectorAll("textarea, input, select, button")];

function storeDraft() {
  if (isModified()) {
    storedDraft = JSON.stringify({ base, entry: context.entry });
    localStorage.setItem(STORAGE_KEY, storedDraft);
  } else if (localStorage.getItem(STORAGE_KEY) === storedDraft) {
    // A different draft belongs to another tab.
    localStorage.removeItem(STORAGE_KEY);
  }
}

function updateStatus() {
  byId("saving").textContent = isModified() ? _("Not saved yet") : _("All saved");
  byId("discard").hidden = !isModified();
  const { entry } = context;
  byId("accept-all").hidden = !(entry.reading_is_drafted || listDraftedParts(entry).length);
  storeDraft();
}

function schedulePreview() {
  clearTimeout(previewTimer);
  const timer = setTimeout(async () => {
    const { preview } = await requestJson("preview/", { entry: context.entry });
    if (preview && timer === previewTimer) byId("preview").innerHTML = preview;
  }, PREVIEW_DELAY_MILLISECONDS);
  previewTimer = timer;
}

function showGoldRecords() {
  for (const link of form.querySelectorAll(".gold-record")) {
    const { hits, misses } = goldRecords.get(link.dataset.collocation) ?? {};
    link.hidden = !(hits || misses);
    link.textContent = `✓${hits} ✗${misses}`;
    link.title = _("Hits and misses on training gold");
  }
}

async function loadEvaluation() {
  const { entries, worth } = await requestJson("../standing/");
  if (!worth) return;
  goldRecords = new Map(entries.map((row) => [getCollocationKey(row), row]));
  showGoldRecords();
  const { covered, occurrences, right, wrong } = worth;
  byId("evaluation").textContent = [
    _("Its collocations cover {covered} of {occurrences} occurrences.", { covered, occurrences }),
    right + wrong ? _("On training gold: {right} right, {wrong} wrong.", { right, wrong }) : "",
  ].join(" ");
}

/** Builds the form again. The focus goes to the field of `focusOwner`, or stays at its index. */
function render(focusOwner, focusIndex = listControls().indexOf(document.activeElement)) {
  form.replaceChildren(...renderForm(context));
  const controls = listControls();
  const ownField = focusOwner && controls.find((control) => control.owner === focusOwner);
  (ownField || controls[focusIndex])?.focus({ preventScroll: !ownField });
  showGoldRecords();
  updateStatus();
}

/** Shows the HTML fragments of `reply`, which the server has escaped. */
function showFragments(reply) {
  for (const id of ["preview", "comments", "history"]) {
    if (id in reply) byId(id).innerHTML = reply[id];
  }
}

/** Posts `body` and shows the resulting entry. The form is locked, so no keystroke is replaced. */
async function submitEntry(path, body) {
  if (form.inert) return false;
  const focusIndex = listControls().indexOf(document.activeElement);
  form.inert = true;
  byId("saving").textContent = _("Saving…");
  const reply = await requestJson(path, body);
  form.inert = false;
  if (reply.entry) {
    clearTimeout(previewTimer);
    previewTimer = 0;
    Object.assign(context, { entry: reply.entry, relations: reply.relations });
    base = structuredClone(reply.entry);
    loadEvaluation();
  }
  render(null, focusIndex);
  showFragments(reply);
  showNotice(reply.error ?? reply.message, Boolean(reply.error));
  if (reply.conflicts) showConflicts(reply.conflicts, body.resolutions);
  return !reply.error;
}

const saveEntry = (resolutions = {}) =>
  submitEntry("save/", { base, entry: context.entry, resolutions });

function renderConflict({ key, title, mine, theirs }) {
  const renderOption = (value, label, text) =>
    element(
      "label",
      {},
      element("input", { type: "radio", name: key, value, required: "" }),
      element("b", {}, ` ${label} `),
      element("span", { lang: language }, text || _("(empty)")),
    );
  return element(
    "fieldset",
    { class: "choices" },
    element("legend", {}, title),
    renderOption("mine", _("Yours"), mine),
    renderOption("theirs", _("Theirs"), theirs),
  );
}

function showConflicts(conflicts, earlierResolutions) {
  const dialog = byId("conflicts");
  const choices = dialog.querySelector("form");
  choices.querySelector(".stack").replaceChildren(...conflicts.map(renderConflict));
  choices.onsubmit = () => {
    const chosen = [...new FormData(choices)].map(([key, value]) => [key, value === "mine"]);
    saveEntry({ ...earlierResolutions, ...Object.fromEntries(chosen) });
  };
  dialog.showModal();
}

function restructure(focusOwner) {
  render(focusOwner);
  schedulePreview();
}

function enableComments() {
  const field = byId("comment");
  field.value = localStorage.getItem(COMMENT_KEY) ?? "";
  field.addEventListener("input", () => localStorage.setItem(COMMENT_KEY, field.value));
  field.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = field.value;
    const reply = await requestJson("comments/", { text });
    showNotice(reply.error);
    showFragments(reply);
    if (reply.error || field.value !== text) return;
    field.value = "";
    localStorage.removeItem(COMMENT_KEY);
  });
}

form.addEventListener("input", () => {
  schedulePreview();
  updateStatus();
});
form.addEventListener("focusin", ({ target }) => {
  const index = [...form.querySelectorAll(".editor-sense")].indexOf(
    target.closest(".editor-sense"),
  );
  const [preview, section] = [byId("preview"), byId("preview").querySelectorAll("section")[index]];
  const top = index > 0 && section ? section.offsetTop - preview.offsetTop : 0;
  preview.scrollTo({ top });
});
document.addEventListener("entry-restructured", ({ detail }) => restructure(detail));
byId("save").addEventListener("click", () => saveEntry());
byId("draft").addEventListener("click", async () => {
  if (!isModified() || (await saveEntry())) submitEntry("draft/", {});
});
byId("accept-all").addEventListener("click", () => {
  context.entry.reading_is_drafted = false;
  for (const part of listDraftedParts(context.entry)) part.model_labelled = false;
  saveEntry();
});
byId("discard").addEventListener("click", () => {
  if (!confirm(_("Discard your unsaved changes?"))) return;
  context.entry = base;
  storeDraft();
  location.reload();
});
// keys.js leaves keys to the field that has the focus, but saving must work there too.
document.addEventListener(
  "keydown",
  (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.code !== "KeyS") return;
    event.preventDefault();
    if (!document.querySelector("dialog[open]")) saveEntry();
  },
  { capture: true },
);
addEventListener("beforeunload", (event) => {
  const draft = JSON.stringify({ base, entry: context.entry });
  if (isModified() && localStorage.getItem(STORAGE_KEY) !== draft) event.preventDefault();
});

if (storedDraft) {
  ({ base, entry: context.entry } = JSON.parse(storedDraft));
  showNotice(_("Your unsaved changes were restored."), false);
  schedulePreview();
}
render();
showFragments({ comments: context.comments, history: context.history });
enableComments();
loadEvaluation();
