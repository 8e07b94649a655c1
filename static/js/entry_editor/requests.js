// Requests to the server, relative to the address of the entry's page.

import { byId } from "../dom.js";
import { _ } from "../i18n.js";
import { csrfToken } from "../outbox.js";

const TIMEOUT_MILLISECONDS = 60000;

const toWellFormed = (_key, value) => (typeof value === "string" ? value.toWellFormed() : value);

/** Returns the JSON reply to a GET, or to a POST of `body`. A failure gives `{error}`. */
export async function requestJson(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
    body: JSON.stringify(body, toWellFormed),
  };
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
    return await (await fetch(path, { ...options, signal })).json();
  } catch {
    const error = _(
      "The server did not answer, or you are logged out. Your text stays in this browser.",
    );
    return { error };
  }
}

/** Shows `text` above the form, or hides the notice if it is empty. */
export function showNotice(text, isError = true) {
  const notice = byId("editor-notice");
  Object.assign(notice, { textContent: text ?? "", hidden: !text });
  notice.classList.toggle("error", isError);
}
