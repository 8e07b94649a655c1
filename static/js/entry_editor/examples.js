// The examples of a collocation, a sense or the headword.

import { byId, element, language } from "../dom.js";
import { _ } from "../i18n.js";
import {
  createAcceptButton,
  createButton,
  createEditButton,
  createRow,
  createTextArea,
  createTextField,
  createTranslateButton,
  notifyRestructured,
  renderTranslations,
} from "./fields.js";
import {
  createExample,
  moveItem,
  removeItem,
  setExampleText,
  spliceExample,
  toggleHighlight,
} from "./model.js";
import { requestJson, showNotice } from "./requests.js";

function renderHighlights({ text, highlights }) {
  const characters = [...text];
  const edges = [0, ...highlights.flat(), characters.length];
  return edges.slice(1).map((end, index) => {
    const part = characters.slice(edges[index], end).join("");
    return index % 2 ? element("mark", {}, part) : part;
  });
}

/** Returns a button that calls `change` with the selection in `field`, in code points. */
function createSelectionButton(label, field, change) {
  return createButton(label, () => {
    const [start, end] = [field.selectionStart, field.selectionEnd].map(
      (offset) => [...field.value.slice(0, offset)].length,
    );
    showNotice(start === end ? _("Select a part of the example first.") : "");
    if (start === end) return;
    change(start, end);
    notifyRestructured(field.owner);
  });
}

function renderExample(owner, example) {
  const backdrop = element("div", { lang: language, "aria-hidden": "true" });
  const setText = (value) => {
    setExampleText(example, value);
    backdrop.replaceChildren(...renderHighlights(example));
  };
  const field = createTextArea(example, _("Example"), example.text, setText);
  setText(example.text);
  const trim = (start, end) => {
    spliceExample(example, end, [...example.text].length, []);
    spliceExample(example, 0, start, []);
  };
  const moveUp = () => {
    moveItem(owner.examples, example, -1);
    return example;
  };
  const tools = createRow(
    createTextField(example, "source", _("Source")),
    createSelectionButton(_("Trim to the selection"), field, trim),
    createSelectionButton(_("Highlight"), field, (...span) => toggleHighlight(example, ...span)),
    createTranslateButton(example),
    owner.examples[0] !== example && createEditButton("↑", moveUp, _("Move the example up")),
    Boolean(example.reveals_gold) &&
      element("span", { class: "badge" }, _("Quotes gold: hidden from annotators")),
  );
  return element(
    "div",
    { class: "editor-example" },
    createRow(
      element("div", { class: "highlighted-field" }, backdrop, field),
      createAcceptButton(example),
      createEditButton("✕", () => removeItem(owner.examples, example), _("Remove the example")),
    ),
    ...renderTranslations(example),
    tools,
  );
}

export const renderExamples = (owner) => owner.examples.map((item) => renderExample(owner, item));

export const createTypeExampleButton = (owner) =>
  createEditButton(_("Type an example"), () => {
    owner.examples.push(createExample());
    return owner.examples.at(-1);
  });

function renderChoice(owner, example) {
  const choose = () => {
    byId("corpus-lines").close();
    owner.examples.push(example);
    notifyRestructured(example);
  };
  const node = createButton(
    element("span", { lang: language }, ...renderHighlights(example)),
    choose,
  );
  node.append(element("small", { lang: language }, example.source));
  return node;
}

/** Returns a button that offers the corpus lines that `query` selects. */
export const createCorpusButton = (owner, query) =>
  createButton(_("Choose from the corpus"), async () => {
    const { examples, error } = await requestJson(`examples/?${new URLSearchParams(query)}`);
    showNotice(error);
    if (error) return;
    const unused = examples.filter(
      ({ text }) => !owner.examples.some((item) => item.text === text),
    );
    const choices = unused.map((example) => renderChoice(owner, example));
    const dialog = byId("corpus-lines");
    dialog.querySelector(".choices").replaceChildren(...choices);
    dialog.querySelector("p").hidden = choices.length > 0;
    dialog.showModal();
  });
