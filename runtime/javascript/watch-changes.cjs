// The changes that a watched run makes to one value. `src/execution/watching.ts` describes them and their ways.
const { types } = require("node:util");
const { fieldsOf, isCollection, isEmpty, isNumber, isReadable } = require("./watch-values.cjs");

const STEPS = { append: 1, prepend: 2, remove: -1 };
/** Where in a text the other ways change a character. */
const PLACES = { first: 0, middle: 0.5, last: 1 };
const FILLER = "x";
const DAY_MILLIS = 24 * 60 * 60 * 1000;
const { from: bufferFrom, isBuffer } = Buffer;

function resized(items, way, extra) {
  if (way === "append") return [...items, extra];
  if (way === "prepend") return [extra, ...items];
  return items.toSpliced(Math.floor(items.length / 2), 1);
}

function respelled(text, way) {
  const places = [...text.matchAll(/[a-zA-Z0-9]/g)];
  const { index, 0: old } = places[Math.floor(PLACES[way] * (places.length - 1))];
  const letters = /[A-Z]/.test(old) ? "AB" : "ab";
  const pair = /\d/.test(old) ? "12" : letters;
  return text.slice(0, index) + pair[Number(old === pair[0])] + text.slice(index + 1);
}

function changedScalar(value, way) {
  if (way in PLACES) return respelled(value, way);
  if (types.isDate(value)) return new Date(value.getTime() + STEPS[way] * DAY_MILLIS);
  if (typeof value === "string") return resized([...value], way, FILLER).join("");
  if (typeof value === "bigint") return value + BigInt(STEPS[way]);
  return Number.isSafeInteger(value) ? value + STEPS[way] : value * (1 + STEPS[way] / 100);
}

const isKeyed = (value) => types.isMap(value) || !isCollection(value);
const itemsOf = (value) => [...(isCollection(value) ? value : fieldsOf(value))];

/** In place where that can be, so that it stays the same object. */
function refilled(value, items) {
  if (isBuffer(value) && items.length !== value.length) return bufferFrom(items);
  if (types.isTypedArray(value) && items.length !== value.length) return new value.constructor(items);
  if (types.isTypedArray(value)) return Object.assign(value, items);
  if (Array.isArray(value)) {
    if (Object.isFrozen(value)) return items;
    value.length = 0;
    return Object.assign(value, items);
  }
  if (isCollection(value)) {
    value.clear();
    for (const item of items) types.isMap(value) ? value.set(...item) : value.add(item);
    return value;
  }
  if (!Object.isExtensible(value)) return Object.fromEntries(items);
  for (const [key] of fieldsOf(value)) delete value[key];
  for (const [key, item] of items)
    Reflect.defineProperty(value, key, { value: item, writable: true, enumerable: true, configurable: true });
  return value;
}

function withItem(value, item, way) {
  const items = itemsOf(value);
  return refilled(value, resized(items, way, isKeyed(value) ? [`${FILLER}${items.length}`, item] : item));
}

function changedSize(value, way) {
  const items = itemsOf(value);
  if (types.isSet(value)) return withItem(value, `${FILLER}${items.length}`, way);
  return withItem(value, isKeyed(value) ? items.at(-1)[1] : items.at(-1), way);
}

function opposite(value) {
  if (typeof value === "boolean") return !value;
  if (!isEmpty(value)) return isNumber(value) ? value : null;
  if (isNumber(value)) return typeof value === "bigint" ? 1n : 1;
  if (!isReadable(value)) return FILLER;
  if (isKeyed(value)) return refilled(value, [[FILLER, FILLER]]);
  return refilled(value, [1]);
}

module.exports = { changedScalar, changedSize, isKeyed, itemsOf, opposite, refilled, withItem };
