// Takes values apart and digests them, without running any code of the project or the test.
const { types } = require("node:util");

const MOST_LEVELS = 8;
const MOST_CHARACTERS = 20_000;
// A test may replace any global while it runs.
const { getOwnPropertyDescriptor, getPrototypeOf, keys } = Object;
const GLOBAL = globalThis;

const isNumber = (value) => typeof value === "number" || typeof value === "bigint";
const isScalar = (value) => isNumber(value) || typeof value === "string";
const isReadable = (value) => typeof value === "object" && value !== null && value !== GLOBAL && !types.isProxy(value);
const isList = (value) => Array.isArray(value) || types.isTypedArray(value);
const isCollection = (value) => isList(value) || types.isMap(value) || types.isSet(value);

/** An object that is used as a record or a dictionary, and is of no class. */
function isPlain(value) {
  const prototype = getPrototypeOf(value);
  return prototype === null || getPrototypeOf(prototype) === null;
}

/** Its own enumerable values, by key. Getters are left out. */
function* fieldsOf(value) {
  for (const key of keys(value)) {
    const field = getOwnPropertyDescriptor(value, key);
    if ("value" in field) yield [key, field.value];
  }
}

const isIterator = (value) => types.isMapIterator(value) || types.isSetIterator(value);
const isLazy = (value) => types.isPromise(value) || isIterator(value);

function isEmpty(value) {
  if (isNumber(value)) return Number.isNaN(value) || Number(value) === 0 || Number(value) === -1;
  if (value === null || value === undefined || value === "") return true;
  if (!isReadable(value)) return false;
  if (isCollection(value)) return (value.length ?? value.size) === 0;
  return isPlain(value) && keys(value).length === 0;
}

/** FNV-1a. */
function hashOf(text) {
  let hash = text.length;
  const end = Math.min(text.length, MOST_CHARACTERS);
  for (let index = 0; index < end; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

function* partsOf(value) {
  if (types.isSet(value)) yield* Set.prototype.values.call(value);
  else if (types.isTypedArray(value)) yield* value;
  else for (const entry of types.isMap(value) ? Map.prototype.entries.call(value) : fieldsOf(value)) yield* entry;
}

function summaryOf(value) {
  if (types.isDate(value)) return Date.prototype.getTime.call(value);
  if (types.isRegExp(value)) return RegExp.prototype.toString.call(value);
  if (types.isNativeError(value)) return `${value.name} ${value.message}`;
  return isList(value) ? value.length : "";
}

/** Reads up to `room` values. Equal content gives an equal digest in every process. */
function digest(root, room) {
  let left = room;
  function of(value, level) {
    left--;
    if (typeof value === "function" || typeof value === "symbol") return hashOf(typeof value);
    if (typeof value !== "object" || value === null) return hashOf(`${typeof value} ${value}`);
    if (!isReadable(value) || level > MOST_LEVELS) return 0;
    let text = `${summaryOf(value)}`;
    for (const part of partsOf(value)) {
      if (left <= 0) break;
      text += ` ${of(part, level + 1)}`;
    }
    return hashOf(text);
  }
  return of(root, 0);
}

module.exports = {
  digest,
  fieldsOf,
  isCollection,
  isEmpty,
  isIterator,
  isLazy,
  isList,
  isNumber,
  isPlain,
  isReadable,
  isScalar,
};
