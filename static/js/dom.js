// Building pages from data. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);
export const language = document.body.dataset.language;

/** The JSON that the server put in the page. */
export const pageData = () => JSON.parse(byId("data").textContent);

/** `element("p", { class: "note" }, "text", child)`. False and null children are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter((child) => child !== false && child !== null));
  return node;
}

/** Makes one of a set of nodes, or several that belong together, the current one. */
export function markCurrent(container, nodes) {
  for (const old of container.querySelectorAll("[aria-current]")) old.removeAttribute("aria-current");
  for (const node of nodes) node.setAttribute("aria-current", "true");
  nodes[0]?.scrollIntoView({ block: "nearest" });
}

/** The children that show a line with its target highlighted. */
export const marked = ([left, target, right]) => [left, element("mark", {}, target), right];

/** A finger has a more direct way, so it is left off a touch screen. */
export function forKeys(node) {
  node.classList.add("keys-only");
  return node;
}

/** Stands in for a key or a modifier, so it is shown only on a touch screen. */
export function forTouch(node) {
  node.classList.add("touch-only");
  return node;
}
