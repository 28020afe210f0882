// Goes through the leaves of a value, to list them or to change some. `src/execution/watching.ts` says what a leaf is.
const { types } = require("node:util");
const { changedScalar, changedSize, isKeyed, itemsOf, refilled, withItem } = require("./watch-changes.cjs");
const { fieldsOf, isCollection, isEmpty, isNumber, isPlain, textOf } = require("./watch-values.cjs");

const ROOT = 0;
const MOST_LEVELS = 8;
const PHRASE = /[a-z0-9][^a-z0-9]+[a-z0-9]{2}|[a-z0-9]{2}[^a-z0-9]+[a-z0-9]|[a-z0-9]{12}/i;

/** FNV-1a. */
function digest(text, start = 0) {
  let hash = start ^ 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

function sortOf(value) {
  if (isEmpty(value)) return "fixed";
  if (typeof value === "string") return PHRASE.test(value) ? "phrase" : "text";
  if (types.isDate(value)) return "text";
  return isNumber(value) ? "number" : "fixed";
}

/** Each as its key and its value. A set's keys are the places of its items. */
function* entriesOf(value) {
  if (types.isMap(value)) yield* Map.prototype.entries.call(value);
  else if (types.isSet(value)) yield* [...Set.prototype.values.call(value)].entries();
  else if (types.isTypedArray(value)) yield* value.entries();
  else yield* fieldsOf(value);
}

/**
 * Returns the value, or what is to take its place. `visit` gets each leaf's path, sort and text, and returns whether
 * to change it. No more than `room` values are read.
 */
function walk(root, room, visit, way) {
  const seen = new Set();
  let left = room;

  function over(value, path, level) {
    left--;
    const text = textOf(value);
    if (text !== undefined) return visit(path, sortOf(value), text) ? changedScalar(value, way) : value;
    if (level > MOST_LEVELS || seen.has(value)) return value;
    seen.add(value);
    if (isCollection(value) || isPlain(value)) return overCollection(value, path, level + 1);
    overFields(value, path, level + 1);
    return value;
  }

  function overFields(value, path, level) {
    const fields = [...fieldsOf(value)];
    if (types.isNativeError(value)) fields.push(["message", value.message]);
    visit(path, "fixed", `${types.isNativeError(value) && value.name} ${fields.length}`);
    for (const [key, old] of fields) {
      if (left <= 0) break;
      const changed = over(old, digest(`.${key}`, path), level);
      if (!Object.is(changed, old)) Reflect.set(value, key, changed);
    }
  }

  function overCollection(value, path, level) {
    const size = isCollection(value) ? (value.length ?? value.size) : Reflect.ownKeys(value).length;
    const isResized = visit(path, size > 0 ? "size" : "fixed", `size ${size}`);
    const replaced = new Map();
    for (const [key, old] of entriesOf(value)) {
      if (left <= 0) break;
      // The items of a set have no order, so they share a path.
      const step = types.isSet(value) ? "" : textOf(key);
      const changed = over(old, digest(`[${step}`, path), level);
      if (!Object.is(changed, old)) replaced.set(isKeyed(value) ? key : Number(key), { old, changed });
    }
    const refreshed = replaced.size > 0 ? withReplaced(value, replaced) : value;
    return isResized ? changedSize(refreshed, way) : refreshed;
  }

  function withReplaced(value, replaced) {
    const items = itemsOf(value).map((item, index) => {
      if (isKeyed(value)) return [item[0], replaced.get(item[0])?.changed ?? item[1]];
      return replaced.get(index)?.changed ?? item;
    });
    let result = refilled(value, items);
    // A test may rightly say that a value is not among the items, so one way keeps them all.
    if (way === "append") for (const { old } of replaced.values()) result = withItem(result, old, way);
    return result;
  }

  return over(root, ROOT, 0);
}

module.exports = { digest, ROOT, walk };
