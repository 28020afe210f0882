// Tells what a value is, without running any code of the project or the test.
const { types } = require("node:util");

// A test may replace any global while it runs.
const { getOwnPropertyDescriptor, getPrototypeOf, keys } = Object;
const GLOBAL = globalThis;

const isNumber = (value) => typeof value === "number" || typeof value === "bigint";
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

/** All that there is to know of a value without parts. Undefined for any other. */
function textOf(value) {
  if (typeof value === "function" || typeof value === "symbol") return typeof value;
  if (typeof value !== "object" || value === null) return `${typeof value} ${value}`;
  if (!isReadable(value)) return "object";
  if (types.isDate(value)) return `date ${Date.prototype.getTime.call(value)}`;
  return types.isRegExp(value) ? RegExp.prototype.toString.call(value) : undefined;
}

module.exports = { fieldsOf, isCollection, isEmpty, isIterator, isLazy, isNumber, isPlain, isReadable, textOf };
