// Form controls that write to the entry. They report changes by events, which main.js handles.

import { element, language } from "../dom.js";
import { _ } from "../i18n.js";
import { removeItem } from "./model.js";

let translationLanguage = language === "en" ? "zh" : "en";

/** Reports a change to the entry's structure. The field of `focusOwner` then gets the focus. */
export function notifyRestructured(focusOwner = null) {
  document.dispatchEvent(new CustomEvent("entry-restructured", { detail: focusOwner }));
}

export function createButton(label, onClick, title = "") {
  const node = element("button", { type: "button", class: "quiet" }, label);
  if (title) Object.assign(node, { title, ariaLabel: title });
  node.addEventListener("click", onClick);
  return node;
}

/** Returns a button that runs `change`, whose result is the part to focus, and renders again. */
export const createEditButton = (label, change, title = "") =>
  createButton(label, () => notifyRestructured(change()), title);

/** Returns a text area that grows with `value`, and calls `onInput` with each new value. */
export function createTextArea(owner, title, value, onInput, className = "") {
  const attributes = { rows: 1, "aria-label": title, placeholder: title, lang: language };
  const node = element("textarea", { ...attributes, class: className }, value);
  node.owner = owner;
  node.addEventListener("input", () => onInput(node.value));
  return node;
}

export const createTextField = (owner, name, title) =>
  createTextArea(
    owner,
    title,
    owner[name],
    (value) => Object.assign(owner, { [name]: value }),
    name,
  );

/** Returns a field for the list `owner[name]`, whose items are separated by `separator`. */
export function createListField(owner, name, title, separator = "; ") {
  const pattern = separator === "\n" ? /\n/ : /[;；\n]/;
  const store = (value) => Object.assign(owner, { [name]: value.split(pattern) });
  const text = owner[name].map((item) => item.trim()).join(separator);
  return createTextArea(owner, title, text, store, name);
}

export function createSelect(title, options, value, onChange) {
  const node = element("select", { "aria-label": title });
  node.append(...options.map(([key, text]) => new Option(text, key, false, key === value)));
  node.addEventListener("input", () => onChange(options[node.selectedIndex][0]));
  return node;
}

/** Returns `control` under its name, which then need not be its placeholder too. */
export function addLabel(control) {
  if (control.placeholder === control.ariaLabel) control.placeholder = "";
  return element("label", { class: "labelled" }, element("span", {}, control.ariaLabel), control);
}

export const createRow = (...children) => element("div", { class: "editor-row" }, ...children);

export function createAcceptButton(part, name = "model_labelled") {
  if (!part[name]) return false;
  const node = createEditButton(`† ${_("Accept")}`, () => {
    part[name] = false;
  });
  node.className = "accept";
  node.title = _("Model-labelled until someone accepts it");
  return node;
}

export const createTranslateButton = (owner) =>
  createEditButton(_("Add a translation"), () => {
    owner.translations.push({ language: translationLanguage, text: "" });
    return owner.translations.at(-1);
  });

export function renderTranslations(owner) {
  return owner.translations.map((translation) => {
    const text = createTextField(translation, "text", _("Translation"));
    const setLanguage = (value) => {
      translationLanguage = translation.language = text.lang = value.trim();
    };
    text.lang = translation.language;
    const code = createTextArea(null, _("Language code"), text.lang, setLanguage, "language-code");
    const remove = () => removeItem(owner.translations, translation);
    return createRow(code, text, createEditButton("✕", remove, _("Remove the translation")));
  });
}
