// The search of the downloadable dictionary, which embeds this file.

const KATAKANA_OFFSET = 0x60;
const input = document.getElementById("search");
const container = document.getElementById("entries");
const entries = [...container.children];
let searchIndex = null;

/** Ignores case, width, tone marks, spaces, ellipses and the choice of kana. */
function foldText(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[\s.'†]/g, "")
    .replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - KATAKANA_OFFSET));
}

function indexEntry(entry) {
  const names = [...entry.firstChild.querySelectorAll(".headword, .reading, .variants")];
  return {
    entry,
    names: names.flatMap((node) => node.textContent.split(/[(),]/).map(foldText)),
    text: foldText(entry.textContent),
  };
}

function rankMatch({ names }, query) {
  if (names.includes(query)) return 0;
  return names.some((name) => name.startsWith(query)) ? 1 : 2;
}

function findEntries(query) {
  searchIndex ??= entries.map(indexEntry);
  return searchIndex
    .filter(({ text }) => text.includes(query))
    .sort((first, second) => rankMatch(first, query) - rankMatch(second, query))
    .map(({ entry }) => entry);
}

function showMatches() {
  const query = foldText(input.value);
  const matches = query ? findEntries(query) : entries;
  const fragment = new DocumentFragment();
  container.replaceChildren();
  for (const entry of matches) fragment.append(entry);
  container.append(fragment);
  document.getElementById("no-match").hidden = matches.length > 0;
  for (const index of document.querySelectorAll(".index")) index.hidden = Boolean(query);
}

input.addEventListener("input", () => {
  showMatches();
  scrollTo(0, 0);
});
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", () => {
    if (!input.value) return;
    input.value = "";
    showMatches();
  });
}
