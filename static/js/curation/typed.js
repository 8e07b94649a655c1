// Typed collocations. The server stores one only once it is judged, so the tab keeps the others.

import { keyOf } from "./ledger.js";
import { data } from "./marks.js";

const MAX_STORED_ITEMS = 50;
const storageKey = `senseloom typed ${document.body.dataset.user} ${data.word.id}`;

export const loadTypedItems = () => JSON.parse(sessionStorage.getItem(storageKey)) ?? [];

export function storeTypedItem(item) {
  const others = loadTypedItems().filter((other) => keyOf(other) !== keyOf(item));
  sessionStorage.setItem(storageKey, JSON.stringify([item, ...others].slice(0, MAX_STORED_ITEMS)));
}
