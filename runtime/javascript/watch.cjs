// What watched code calls. It reports each result that goes to the test, and changes those that the run names.
const { types } = require("node:util");
const { changed, changeState } = require("./watch-changes.cjs");
const { digest, isEmpty, isLazy, isScalar } = require("./watch-values.cjs");

const WATCHER = "__branchmarkWatcher";
const OUTPUT_MARK = ">";
/** Once a thread has made this many calls, those of a function after its first few count as one. */
const MOST_CALLS = 5000;
const FIRST_CALLS = 200;
const MOST_OUTPUTS = 1000;
/** How many values a digest reads. */
const RESULT_ROOM = 1000;
const STATE_ROOM = 100;
const UNREAD = "lazy 0 0";

/** `state` is the receiver, and then the arguments. */
function kindOf(value, state) {
  if (typeof value === "boolean") return `${value}`;
  if (isLazy(value)) return "lazy";
  return isEmpty(value) || (isScalar(value) && value === state[1]) ? "empty" : "value";
}

function installWatcher({ calls: chosenCalls, change, way }, report) {
  const chosen = new Set(chosenCalls);
  const turns = new Map();
  const reported = new Set();
  let calls = 0;
  let outputs = 0;
  /** How many production functions are running. One that can pause, to await or to yield, is not counted. */
  let depth = 0;
  let busy = false;

  /** A value that cannot be read or changed is left as it is. Production code that runs meanwhile reports nothing. */
  function attempt(work, otherwise) {
    busy = true;
    try {
      return work();
    } catch {
      return otherwise;
    } finally {
      busy = false;
    }
  }

  /** Reports a call, and returns whether to change it. */
  function record(name, kind, value, state) {
    const turn = turns.get(name) ?? 0;
    turns.set(name, turn + 1);
    calls++;
    const isLater = calls > MOST_CALLS && turn >= FIRST_CALLS;
    const call = `${name} ${isLater ? "later" : turn}`;
    const describe = () => `${kind ?? kindOf(value, state)} ${digest(value, RESULT_ROOM)} ${digest(state, STATE_ROOM)}`;
    if (!reported.has(call)) report(`call ${call} ${isLater ? UNREAD : attempt(describe, UNREAD)}`);
    reported.add(call);
    return chosen.has(call);
  }

  function changedResult(value, state) {
    if (change === "throw") {
      const error = new Error("This cannot be done.");
      if (types.isPromise(value)) return value.then(() => Promise.reject(error));
      throw error;
    }
    if (change !== "state") return attempt(() => changed(value, change, way), value);
    attempt(() => changeState(state, way));
    return value;
  }

  /** One run of a function's body. */
  class Call {
    constructor(name, state, canPause) {
      this.name = name;
      this.state = state;
      this.canPause = canPause;
      this.outerDepth = depth;
      this.value = undefined;
      this.hasThrown = false;
      if (!canPause) depth++;
    }

    returns(value) {
      this.value = value;
      this.hasThrown = false;
      return value;
    }

    throws(error) {
      this.value = error;
      this.hasThrown = true;
      return error;
    }

    /** Returns what to yield, which may be more items or none. */
    *yields(value) {
      const isChosen = depth === 0 && !busy && record(this.name, undefined, [value], []);
      const items = isChosen ? (changedResult([value], []) ?? []) : [value];
      for (const item of items) yield item;
    }

    /** Returns whether the function must end with `instead`. */
    ends() {
      if (!this.canPause) depth = this.outerDepth;
      if (depth > 0 || this.outerDepth > 0 || busy) return false;
      return record(this.name, this.hasThrown ? "threw" : undefined, this.value, this.state);
    }

    instead() {
      if (!this.hasThrown) return changedResult(this.value, this.state);
      if (change === "opposite") return undefined;
      throw change === "whole" ? changedResult(this.value, this.state) : this.value;
    }
  }

  const watcher = {
    begins: (name, state, canPause) => new Call(name, state, canPause),

    /** For a value that production code prints, writes or gives to a callback. */
    passes(name, value) {
      if (outputs >= MOST_OUTPUTS || busy) return value;
      outputs++;
      return record(OUTPUT_MARK + name, undefined, value, []) ? changedResult(value, []) : value;
    },
  };
  Object.defineProperty(globalThis, WATCHER, { value: Object.freeze(watcher) });
}

module.exports = { installWatcher };
