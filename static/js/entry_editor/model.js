// Operations on the entry that is being edited. Its shape is `HeadwordEntry` in Python.

export const getCollocationKey = ({ collocate, side, pattern }) =>
  `${collocate} ${side} ${pattern}`;

export const createSense = () => ({
  id: "",
  definition: "",
  reading: "",
  labels: [],
  translations: [],
  synonyms: [],
  inventory_examples: [],
  examples: [],
  collocations: [],
  subsenses: [],
  share: null,
  number: 0,
});

export const createExample = () => ({ text: "", highlights: [], source: "", translations: [] });

function formatSenseNumber(prefix, index, siblingCount, depth) {
  if (depth === 1 && siblingCount <= 26) return prefix + String.fromCharCode(97 + index);
  return depth ? `${prefix}.${index + 1}` : `${index + 1}`;
}

/** Returns `{sense, number, siblings, parent, depth}` for each sense, depth first. */
export function listSenseNodes(siblings, parent = null) {
  const depth = parent ? parent.depth + 1 : 0;
  return siblings.flatMap((sense, index) => {
    const number = formatSenseNumber(parent?.number, index, siblings.length, depth);
    const node = { sense, number, siblings, parent, depth };
    return [node, ...listSenseNodes(sense.subsenses, node)];
  });
}

/** Returns the collocations and examples of `entry` that are marked as model-labelled. */
export function listDraftedParts(entry) {
  const senses = listSenseNodes(entry.senses).map(({ sense }) => sense);
  const collocations = senses.flatMap((sense) => sense.collocations);
  const examples = [entry, ...senses, ...collocations].flatMap((owner) => owner.examples);
  return [...collocations, ...examples].filter((part) => part.model_labelled);
}

export function removeItem(list, item) {
  list.splice(list.indexOf(item), 1);
}

export function moveItem(list, item, offset) {
  const index = list.indexOf(item);
  list.splice(index + offset, 0, ...list.splice(index, 1));
}

/** Replaces the code points from `start` to `end` by `insertion`, and shifts the highlights. */
export function spliceExample(example, start, end, insertion) {
  const shift = insertion.length - (end - start);
  example.text = [...example.text].toSpliced(start, end - start, ...insertion).join("");
  example.highlights = example.highlights
    .map(([first, last]) => [
      first < start ? first : Math.max(first, end) + shift,
      last <= start ? last : last > end ? last + shift : start,
    ])
    .filter(([first, last]) => first < last);
}

/** Sets the text of `example`. The highlights follow the part that is unchanged. */
export function setExampleText(example, text) {
  const [before, after] = [[...example.text], [...text]];
  const limit = Math.min(before.length, after.length);
  let [prefix, suffix] = [0, 0];
  while (prefix < limit && before[prefix] === after[prefix]) prefix++;
  while (prefix + suffix < limit && before.at(-1 - suffix) === after.at(-1 - suffix)) suffix++;
  spliceExample(
    example,
    prefix,
    before.length - suffix,
    after.slice(prefix, after.length - suffix),
  );
}

/** Highlights the code points from `start` to `end`, or removes the highlights that they overlap. */
export function toggleHighlight(example, start, end) {
  const others = example.highlights.filter(([first, last]) => last <= start || first >= end);
  if (others.length === example.highlights.length) others.push([start, end]);
  example.highlights = others.sort(([first], [second]) => first - second);
}
