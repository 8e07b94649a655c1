// The scripts' text in the interface's language. For any but English, base.html loads a file of
// translations/ first. A message names its values as in "{count} left".

/** For text of the interface that stands inside the project's text. */
export const interfaceLanguage = document.documentElement.lang;

const numbers = new Intl.NumberFormat("en");
export const figure = (number) => numbers.format(number);

const written = (value) => (typeof value === "number" ? figure(value) : value);

/** Returns a string or, if a value is a node, a fragment. */
function fill(message, values) {
  const parts = message.split(/\{(\w+)\}/).map((part, at) => (at % 2 ? written(values[part]) : part));
  if (!parts.some((part) => part instanceof Node)) return parts.join("");
  const fragment = new DocumentFragment();
  fragment.append(...parts);
  return fragment;
}

export const _ = (message, values) => fill(window.translations?.[message] || message, values);

/** Chinese and Japanese have one form for every count. */
export const ngettext = (one, many, count, values) =>
  fill(window.translations?.[one] || (count === 1 ? one : many), { count, ...values });
