// Sends the collocation judgements that this browser still holds, from whichever page is open.

import { element } from "./dom.js";
import { _ } from "./i18n.js";
import { listUnsentUrls, Outbox } from "./outbox.js";

function sendJudgements(url) {
  const status = element("p", { class: "notice screen-only", role: "status" });
  const link = element("a", { href: location.pathname + location.search }, _("Reload to see them"));
  const savedNotice = element(
    "p",
    { class: "notice screen-only", role: "status", hidden: "" },
    _("The judgements that you made offline are saved."),
    " ",
    link,
  );
  document.querySelector("main").prepend(status, savedNotice);
  status.addEventListener("saved", () => {
    // A refusal stays visible in `status` until it is dismissed.
    status.hidden = !status.classList.contains("trouble");
    savedNotice.hidden = !status.hidden;
  });
  new Outbox(url, status);
}

// The curation page sends those of its own project.
const pageUrl = document.querySelector("#page[data-save]")?.dataset.save;
for (const url of listUnsentUrls()) {
  if (url.endsWith("/collocations/decisions/") && url !== pageUrl) sendJudgements(url);
}
