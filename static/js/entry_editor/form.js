// Builds the form of an entry. `context` holds the entry, and the page's data about it.

import { element, language } from "../dom.js";
import { _ } from "../i18n.js";
import { createCorpusButton, createTypeExampleButton, renderExamples } from "./examples.js";
import {
  addLabel,
  createAcceptButton,
  createEditButton,
  createListField,
  createRow,
  createSelect,
  createTextField,
  createTranslateButton,
  notifyRestructured,
  renderTranslations,
} from "./fields.js";
import { createSense, getCollocationKey, listSenseNodes, removeItem } from "./model.js";
import { requestJson, showNotice } from "./requests.js";

const COLOUR_COUNT = 8;
const HAS_READINGS = language !== "en";
// The text of each sense's field for a new collocation, which must survive rendering.
const typedCollocations = new WeakMap();

function createReadingField(entry, owner) {
  const field = createTextField(owner, "reading", _("Reading"));
  field.addEventListener("input", () => {
    entry.reading_is_drafted = false;
  });
  return addLabel(field);
}

function renderHeadword({ entry, statuses, editors, posName }) {
  const setStatus = (status) => Object.assign(entry, { status });
  const setAssignee = (id) => Object.assign(entry, { assignee_id: id });
  const partOfSpeech = createTextField(entry, "pos_label", _("Part of speech"));
  partOfSpeech.placeholder = posName;
  const assignees = [[null, _("Nobody")], ...editors];
  return element(
    "section",
    { class: "card" },
    createRow(
      HAS_READINGS && createReadingField(entry, entry),
      createAcceptButton(entry, "reading_is_drafted"),
      addLabel(createListField(entry, "variants", _("Variants, separated by ;"))),
      addLabel(partOfSpeech),
    ),
    createRow(
      addLabel(createSelect(_("Status"), statuses, entry.status, setStatus)),
      addLabel(createSelect(_("Assignee"), assignees, entry.assignee_id, setAssignee)),
    ),
  );
}

function createSenseSelect(nodes, list, item, getTargetList) {
  const options = nodes.map(({ sense, number }) => [
    getTargetList(sense),
    `${number} ${sense.definition || sense.id}`.slice(0, 40),
  ]);
  if (!options.some(([target]) => target === list)) options.unshift([list, _("No sense")]);
  return createSelect(_("Sense"), options, list, (target) => {
    removeItem(list, item);
    target.push(item);
    notifyRestructured(item);
  });
}

function renderCollocation(nodes, sense, collocation) {
  const { collocate, side, pattern } = collocation;
  const form = createTextField(collocation, "written_form", _("Written form"));
  form.placeholder = collocation.default_form || form.placeholder;
  const record = element("a", { class: "gold-record", href: "../?show=entries" });
  record.dataset.collocation = getCollocationKey(collocation);
  const reject = () => removeItem(sense.collocations, collocation);
  return element(
    "div",
    { class: "editor-collocation" },
    createRow(
      form,
      createTextField(collocation, "note", _("Note")),
      createSenseSelect(nodes, sense.collocations, collocation, (other) => other.collocations),
      record,
      createAcceptButton(collocation),
      createEditButton("✕", reject, _("Reject the collocation")),
    ),
    ...renderTranslations(collocation),
    ...renderExamples(collocation),
    createRow(
      createCorpusButton(collocation, { collocate, side, pattern }),
      createTypeExampleButton(collocation),
      createTranslateButton(collocation),
    ),
  );
}

async function addCollocation({ entry, relations }, sense, text) {
  const item = await requestJson(`../typed/?${new URLSearchParams({ text, kind: "sketch" })}`);
  const key = getCollocationKey(item);
  const isListed = listSenseNodes(entry.senses)
    .flatMap((node) => node.sense.collocations)
    .some((other) => getCollocationKey(other) === key);
  showNotice(item.error ?? (isListed ? _("The entry already has this collocation.") : ""));
  if (item.error || isListed) return;
  const { collocate, side, pattern } = item;
  const form = text.replace(/[~～〜]/, entry.lemma);
  const details = { note: "", translations: [], examples: [] };
  sense.collocations.push({ collocate, side, pattern, written_form: form, ...details });
  relations[key] ??= item.title;
  typedCollocations.delete(sense);
  notifyRestructured(sense.collocations.at(-1));
}

function renderCollocationInput(context, sense) {
  const title = _("Type a collocation");
  const field = element("input", { "aria-label": title, placeholder: title, lang: language });
  field.value = typedCollocations.get(sense) ?? "";
  field.addEventListener("input", () => typedCollocations.set(sense, field.value));
  const form = element("form", { class: "editor-row" }, field, element("button", {}, _("Add")));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    addCollocation(context, sense, field.value);
  });
  return form;
}

function listSenseButtons({ sense, siblings, parent }) {
  const index = siblings.indexOf(sense);
  const relocate = (target, position) => () => {
    removeItem(siblings, sense);
    target.splice(position, 0, sense);
    return sense;
  };
  const previous = siblings[index - 1];
  const isEmptyAndNew = !(sense.id || sense.subsenses.length || sense.collocations.length);
  return [
    index > 0 && createEditButton("↑", relocate(siblings, index - 1), _("Move the sense up")),
    index < siblings.length - 1 &&
      createEditButton("↓", relocate(siblings, index + 1), _("Move the sense down")),
    index > 0 &&
      createEditButton(
        "→",
        relocate(previous.subsenses, previous.subsenses.length),
        _("Make it a subsense of the previous sense"),
      ),
    parent &&
      createEditButton(
        "←",
        relocate(parent.siblings, parent.siblings.indexOf(parent.sense) + 1),
        _("Move it up one level"),
      ),
    isEmptyAndNew &&
      createEditButton("✕", () => removeItem(siblings, sense), _("Remove the sense")),
  ];
}

function createAddSenseButton(label, siblings) {
  return createEditButton(label, () => {
    siblings.push(createSense());
    return siblings.at(-1);
  });
}

function renderSense(context, nodes, node) {
  const { sense, number, depth } = node;
  const groups = Map.groupBy(
    sense.collocations,
    (item) => context.relations[getCollocationKey(item)],
  );
  const colour = (sense.number + COLOUR_COUNT - 1) % COLOUR_COUNT;
  const definition = createTextField(sense, "definition", _("Definition"));
  if (sense.id) definition.placeholder += ` (${sense.id})`;
  const inventory = element(
    "details",
    {},
    element("summary", {}, _("Synonyms and examples that annotators see")),
    createRow(createListField(sense, "synonyms", _("Synonyms, separated by ;"))),
    createRow(createListField(sense, "inventory_examples", _("Examples, one on each line"), "\n")),
  );
  return element(
    "section",
    {
      class: `card editor-sense colour-${colour} depth-${Math.min(depth, 2)}`,
      "aria-label": _("Sense {number}", { number }),
    },
    createRow(
      element("b", { class: "sense-number" }, number),
      definition,
      ...listSenseButtons(node),
    ),
    createRow(
      HAS_READINGS && createReadingField(context.entry, sense),
      addLabel(createListField(sense, "labels", _("Usage labels, separated by ;"))),
      sense.share !== null &&
        element(
          "a",
          { href: context.concordanceUrl },
          _("{percent}% of the tagged corpus", { percent: Math.round(100 * sense.share) }),
        ),
    ),
    ...renderTranslations(sense),
    ...renderExamples(sense),
    createRow(
      createTranslateButton(sense),
      Boolean(sense.id) && createCorpusButton(sense, { sense: sense.id }),
      createTypeExampleButton(sense),
      createAddSenseButton(_("Add a subsense"), sense.subsenses),
    ),
    inventory,
    ...[...groups].flatMap(([relation, items]) => [
      element("h2", { class: "eyebrow" }, relation ?? _("Collocations")),
      ...items.map((item) => renderCollocation(nodes, sense, item)),
    ]),
    renderCollocationInput(context, sense),
  );
}

function renderUnsortedExamples({ entry }, nodes) {
  const rows = renderExamples(entry);
  entry.examples.forEach((example, index) => {
    const select = createSenseSelect(nodes, entry.examples, example, (sense) => sense.examples);
    rows[index].firstChild.append(select);
  });
  const heading = element("h2", { class: "eyebrow" }, _("Examples without a sense"));
  return rows.length ? [element("section", { class: "card" }, heading, ...rows)] : [];
}

export function renderForm(context) {
  const nodes = listSenseNodes(context.entry.senses);
  const addSense = createAddSenseButton(_("Add a sense"), context.entry.senses);
  addSense.className = "";
  return [
    renderHeadword(context),
    ...nodes.map((node) => renderSense(context, nodes, node)),
    createRow(addSense),
    ...renderUnsortedExamples(context, nodes),
  ];
}
