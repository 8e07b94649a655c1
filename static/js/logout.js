// Asks for confirmation before logging out while the outbox holds unsent operations.

import { byId } from "./dom.js";
import { ngettext } from "./i18n.js";
import { countUnsent } from "./outbox.js";

byId("logout").addEventListener("submit", (event) => {
  const dialog = byId("unsent");
  const count = countUnsent();
  if (!count || dialog.open) return;
  event.preventDefault();
  byId("unsent-count").textContent = ngettext(
    "{count} answer is not saved yet",
    "{count} answers are not saved yet",
    count,
  );
  dialog.showModal();
});
