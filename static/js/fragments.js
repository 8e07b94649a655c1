// Loads the slow sections of a page: each element with `data-fragment` gets the HTML at that URL.

import { _ } from "./i18n.js";

async function loadFragment(container) {
  try {
    const response = await fetch(container.dataset.fragment);
    if (!response.ok || response.redirected) throw new Error(response.statusText);
    container.innerHTML = await response.text();
  } catch {
    container.textContent = _("This section could not be loaded. Reload the page.");
  }
  container.removeAttribute("aria-busy");
}

document.querySelectorAll("[data-fragment]").forEach(loadFragment);
