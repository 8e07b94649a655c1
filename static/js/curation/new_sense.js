// Adding a sense without leaving the curation page.

import { _ } from "../i18n.js";
import { csrfToken } from "../outbox.js";

async function postSense(form) {
  const response = await fetch(form.action, {
    method: "POST",
    redirect: "error",
    headers: { "X-CSRFToken": csrfToken() },
    body: new FormData(form),
  }).catch(() => null);
  if (response?.status === 400) throw new Error((await response.json()).error);
  if (!response?.ok) throw new Error(_("The sense was not added: the server did not answer."));
  return response.json();
}

/** Submits `form` in the background, then calls `onAdded(word)` or `onError(error)`. */
export function bindSenseForm(form, onAdded, onError) {
  let isPending = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isPending) return;
    isPending = true;
    try {
      const word = await postSense(form);
      form.reset();
      document.activeElement.blur();
      onAdded(word);
    } catch (error) {
      onError(error);
    } finally {
      isPending = false;
    }
  });
}
