// The search page: moving between lines, selecting them, and widening one to its paragraph.

import { byId, markCurrent } from "./dom.js";
import { _ } from "./i18n.js";
import { bind } from "./keys.js";

const searchForm = byId("search-form");
const linesForm = byId("search-lines");
const lines = [...document.querySelectorAll(".search-line")];
const checkboxes = [...document.querySelectorAll('[name="line"]')];
let currentIndex = -1;

function moveCursor(index) {
  currentIndex = Math.max(0, Math.min(lines.length - 1, index));
  markCurrent(linesForm, [lines[currentIndex]]);
}

function toggleParagraph(line) {
  const paragraph = line.querySelector(".paragraph");
  paragraph.hidden = !paragraph.hidden;
  line.querySelector(".source button").setAttribute("aria-expanded", !paragraph.hidden);
}

function updateActions() {
  const hasSelection = checkboxes.some((checkbox) => checkbox.checked);
  for (const button of document.querySelectorAll("[data-needs-selection]"))
    button.disabled = !hasSelection;
}

for (const select of document.querySelectorAll("[data-submit]")) {
  select.addEventListener("change", () => searchForm.requestSubmit());
}

// A row of a breakdown belongs to the query that it came from.
searchForm.elements.q.addEventListener("input", () => {
  for (const input of searchForm.querySelectorAll('[name="only"]')) input.remove();
});

// Omit empty fields, so that the address is short enough to share.
searchForm.addEventListener("formdata", ({ formData }) => {
  for (const name of new Set(formData.keys())) {
    const values = formData.getAll(name).filter(Boolean);
    formData.delete(name);
    for (const value of values) formData.append(name, value);
  }
});

if (linesForm) {
  for (const [index, line] of lines.entries()) {
    line.querySelector(".hit").addEventListener("click", ({ target }) => {
      if (target.matches("input") || !getSelection().isCollapsed) return;
      moveCursor(index);
      toggleParagraph(line);
    });
  }
  byId("select-all")?.addEventListener("change", ({ target }) => {
    for (const checkbox of checkboxes) checkbox.checked = target.checked;
  });
  linesForm.addEventListener("change", updateActions);
  addEventListener("pageshow", updateActions);
  bind("ArrowDown", () => moveCursor(currentIndex + 1), _("Next line"));
  bind("ArrowUp", () => moveCursor(currentIndex - 1), _("Previous line"));
  bind(
    "Enter",
    () => lines[currentIndex] && toggleParagraph(lines[currentIndex]),
    _("Show the paragraph"),
  );
  if (checkboxes.length) {
    bind("Space", () => checkboxes[currentIndex]?.click(), _("Select this line"));
    bind("a", () => byId("select-all").click(), _("Select all lines on this page"));
  }
}
