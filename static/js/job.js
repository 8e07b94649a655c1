// Follows a background job, and reloads the page when it has ended.

import { byId } from "./dom.js";
import { _ } from "./i18n.js";

const POLL_MILLISECONDS = 300;
const job = byId("job");

async function poll() {
  try {
    const response = await fetch(job.dataset.status);
    if (!response.ok) throw new Error(response.statusText);
    const { finished, fraction, step } = await response.json();
    if (finished) return location.reload();
    job.querySelector("progress").value = fraction;
    if (step) byId("step").textContent = step;
  } catch {
    byId("step").textContent = _("The server does not answer. Still trying…");
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

poll();
