// Reading an article and walking through its ambiguous words.

import { Desk, notify } from "./desk.js";
import { byId, element, forKeys, markCurrent, pageData } from "./dom.js";
import { _, ngettext } from "./i18n.js";
import { control } from "./keys.js";
import { given, sensesOf, specialKey } from "./picker.js";
import { colourOf, wordTitle } from "./senses.js";
import { SpanEditor } from "./spans.js";

const { sentences, items, words, canLabel, canMend, removableIds } = pageData();
const itemsById = new Map(items.map((item, at) => [item.id, Object.assign(item, { at, nodes: [] })]));
let current;
let justAnswered = null;
let removeButton = null;

const desk = new Desk(
  {
    name: "article",
    targets: () => (current ? [current] : []),
    redraw(ids) {
      for (const id of ids) if (itemsById.has(id)) paint(itemsById.get(id));
      select(current);
    },
    advance([item]) {
      select(items.slice(item.at + 1).find(isOpen) ?? item);
      justAnswered = item;
    },
    reveal(ids, callback) {
      select(items.find((item) => ids.includes(item.id)) ?? current);
      callback(items);
    },
    highlight(ids) {
      for (const node of byId("text").querySelectorAll(".reverted")) node.classList.remove("reverted");
      for (const node of ids.flatMap((id) => itemsById.get(id).nodes)) node.classList.add("reverted");
    },
  },
  canLabel,
);

const shownAnswer = (item) => (given(desk.answerOf(item)) ? desk.answerOf(item) : item.gold);
const isOpen = (item) => !given(shownAnswer(item));

function piece([text, ids]) {
  if (!ids.length) return text;
  const node = element("span", { class: "occurrence" }, text);
  for (const id of ids) itemsById.get(id).nodes.push(node);
  node.addEventListener("click", () => select(itemsById.get(ids.at(-1))));
  return node;
}

function paint(item) {
  const answer = shownAnswer(item);
  const chosen = sensesOf(words[item.word], answer);
  const mark = (specialKey(answer) ? "×" : chosen.map((sense) => sense.number).join(",")) + (answer?.unsure ? "?" : "");
  for (const node of item.nodes) node.className = `occurrence ${chosen.length ? colourOf(chosen[0]) : "colour-7"}`;
  if (mark) item.nodes.at(-1).dataset.number = mark;
  else delete item.nodes.at(-1).dataset.number;
}

function select(item) {
  current = item;
  justAnswered = null;
  if (removeButton) removeButton.hidden = !removableIds.includes(item?.id);
  if (!item) return;
  markCurrent(byId("text"), item.nodes);
  byId("word").replaceChildren(...wordTitle(words[item.word]));
  byId("count").textContent = _("{tagged} of {total} tagged", { tagged: items.length - items.filter(isOpen).length, total: items.length });
  desk.show(item, words[item.word]);
}

const move = (step) => select(items[current?.at + step] ?? current);

function skip() {
  if (current) desk.skip([current]);
  move(1);
}

/** An answer moves on, so straight after one this is about the word that was answered. */
function applyToOthers() {
  const source = justAnswered ?? current;
  if (!source || isOpen(source)) return notify(_("Tag one occurrence of the word first."));
  const { senses, special, unsure } = shownAnswer(source);
  const others = items.filter((item) => item.word === source.word && isOpen(item));
  desk.label(others, () => ({ senses, special, unsure }));
  if (others.includes(current)) select(items.slice(current.at).find(isOpen) ?? current);
  const word = words[source.word].lemma;
  notify(ngettext("Applied to {count} other occurrence of {word}.", "Applied to {count} other occurrences of {word}.", others.length, { word }));
}

for (const sentence of sentences) {
  sentence.node = element("span", {}, ...sentence.pieces.map(piece));
  byId("text").append(sentence.node);
}
byId("controls").append(forKeys(control("ArrowLeft", _("Previous"), () => move(-1))));
byId("controls").append(forKeys(control("ArrowRight", _("Next"), () => move(1))));
if (canLabel) {
  const spans = new SpanEditor(sentences, desk.outbox);
  byId("controls").append(
    control("Shift+ArrowRight", _("Skip"), skip),
    control("*", _("Same for the word's other occurrences"), applyToOthers),
    control("@", _("Add an instance"), () => spans.add(current)),
  );
  if (canMend) byId("controls").append(control("$", _("Mend this one"), () => current && spans.mend(current, words[current.word])));
  removeButton = control("/", _("Remove this instance"), () => removableIds.includes(current?.id) && spans.remove(current));
  byId("controls").append(removeButton);
}
items.forEach(paint);
select(itemsById.get(Number(location.hash.replace("#instance-", ""))) ?? items.find(isOpen) ?? items[0]);
