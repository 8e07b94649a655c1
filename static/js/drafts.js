// Keeps the unsaved text of each form with data-draft="NAME" for as long as the tab is open,
// so that submitting another form of the page does not discard it.

import { element } from "./dom.js";
import { _ } from "./i18n.js";

const wasRefused = Boolean(document.querySelector("main > .notice.error"));

function enableDraft(form) {
  const { user } = document.body.dataset;
  const storageKey = `senseloom draft ${user} ${location.pathname} ${form.dataset.draft}`;
  const fields = [...form.querySelectorAll("textarea, input[type=text]")];
  const badge = element("span", { class: "badge", role: "status" }, _("Not saved yet"));
  form.querySelector("button").after(" ", badge);

  function storeDraft(isSubmitted) {
    const changedFields = fields.filter((field) => field.value !== field.defaultValue);
    const values = Object.fromEntries(changedFields.map((field) => [field.name, field.value]));
    badge.hidden = !changedFields.length;
    if (badge.hidden) sessionStorage.removeItem(storageKey);
    else sessionStorage.setItem(storageKey, JSON.stringify({ values, isSubmitted }));
  }

  const draft = JSON.parse(sessionStorage.getItem(storageKey));
  if (draft && (!draft.isSubmitted || wasRefused)) {
    for (const field of fields) field.value = draft.values[field.name] ?? field.value;
  }
  storeDraft(false);
  form.addEventListener("input", () => storeDraft(false));
  form.addEventListener("submit", () => storeDraft(true));
}

for (const form of document.querySelectorAll("form[data-draft]")) enableDraft(form);
