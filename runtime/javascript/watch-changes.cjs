// The changes that a watched run makes to a value. `src/execution/watching.ts` describes them and their ways.
// A collection or an object is changed in place where it can be, so that it stays the same object.
const { types } = require("node:util");
const values = require("./watch-values.cjs");

const { fieldsOf, isCollection, isEmpty, isIterator, isList, isNumber, isPlain, isReadable, isScalar } = values;

const STEPS = { append: 1, prepend: 2, remove: -1 };
const FILLER = "x";
const OBJECT_LEVELS = 3;
const DAY_MILLIS = 24 * 60 * 60 * 1000;
const { from: bufferFrom, isBuffer } = Buffer;

function resized(items, way, extra) {
  if (way === "append") return [...items, extra];
  if (way === "prepend") return [extra, ...items];
  return items.toSpliced(Math.floor(items.length / 2), 1);
}

function changedScalar(value, way) {
  if (isEmpty(value)) return value;
  if (typeof value === "string") return resized([...value], way, FILLER).join("");
  if (typeof value === "bigint") return value + BigInt(STEPS[way]);
  return Number.isSafeInteger(value) ? value + STEPS[way] : value * (1 + STEPS[way] / 100);
}

const isKeyed = (value) => types.isMap(value) || !isCollection(value);
const itemsOf = (value) => [...(isCollection(value) ? value : fieldsOf(value))];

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

function changedWhole(value, way) {
  if (isScalar(value)) return changedScalar(value, way);
  if (!isReadable(value) || isEmpty(value)) return value;
  if (types.isDate(value)) value.setTime(value.getTime() + STEPS[way] * DAY_MILLIS);
  if (types.isNativeError(value)) value.message = changedScalar(value.message, way);
  if (!isCollection(value) && !isPlain(value)) return changedParts(value, way);
  const items = itemsOf(value);
  const unused = `${FILLER}${items.length}`;
  let extra = items.at(-1);
  if (types.isSet(value)) extra = unused;
  if (isKeyed(value)) extra = [unused, extra[1]];
  return refilled(value, resized(items, way, extra));
}

function changedParts(value, way, levels = OBJECT_LEVELS) {
  function changedPart(part) {
    if (!isReadable(part) || isCollection(part)) return changedWhole(part, way);
    return levels > 1 ? changedParts(part, way, levels - 1) : part;
  }
  if (!isReadable(value)) return changedWhole(value, way);
  if (!isCollection(value) && !isPlain(value)) {
    for (const [key, part] of fieldsOf(value)) Reflect.set(value, key, changedPart(part));
    return value;
  }
  // A test may rightly say that a value is not among the items, so one way keeps them all.
  const keeps = way === "append";
  const old = itemsOf(value);
  if (isKeyed(value)) {
    const kept = old.filter(([, part]) => keeps && isScalar(part)).map(([, part], at) => [`${FILLER}${at}`, part]);
    return refilled(value, [...old.map(([key, part]) => [key, changedPart(part)]), ...kept]);
  }
  if (types.isTypedArray(value) && keeps) {
    const areAlike = old.length > 1 && new Set(old).size === 1;
    return refilled(value, [...old.slice(1), areAlike ? changedScalar(old[0], way) : old[0]]);
  }
  const kept = old.filter((item) => keeps && isScalar(item));
  return refilled(value, [...old.map((item) => (isScalar(item) ? changedScalar(item, way) : item)), ...kept]);
}

function changeState(parts, way) {
  for (const part of parts.filter(isReadable)) {
    // Its length is fixed, and a new one would not reach the test.
    if (types.isTypedArray(part)) changedParts(part, way);
    else changedWhole(part, way);
  }
}

function opposite(value) {
  if (typeof value === "boolean") return !value;
  if (!isEmpty(value)) return isNumber(value) ? value : null;
  if (isNumber(value)) return typeof value === "bigint" ? 1n : 1;
  if (!isReadable(value)) return FILLER;
  if (isKeyed(value)) return refilled(value, [[FILLER, FILLER]]);
  return refilled(value, [isList(value) ? 1 : FILLER]);
}

function changed(value, change, way) {
  if (types.isPromise(value)) return value.then((result) => changed(result, change, way));
  if (isIterator(value)) return changed([...value], change, way)?.values();
  if (change === "opposite") return opposite(value);
  if (way === "wrap") return value;
  return change === "whole" ? changedWhole(value, way) : changedParts(value, way);
}

module.exports = { changed, changeState };
