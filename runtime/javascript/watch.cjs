// What watched code calls. It reports each result that goes to the test, and changes those that the run names.
const { types } = require("node:util");
const { opposite } = require("./watch-changes.cjs");
const { digest, ROOT, walk } = require("./watch-leaves.cjs");
const { isEmpty, isIterator, isLazy } = require("./watch-values.cjs");

const WATCHER = "__branchmarkWatcher";
const OUTPUT_MARK = ">";
/** Once a thread has made this many calls, those of a function after its first few count as one. */
const MOST_CALLS = 5000;
const FIRST_CALLS = 200;
const MOST_OUTPUTS = 1000;
/** How many values are read of a result and of each input: at first, and once a thread has reported MOST_LEAVES. */
const ROOMS = { result: 2000, input: 60 };
const LATE_ROOMS = { result: 30, input: 8 };
const MOST_LEAVES = 100_000;
const LEAVES_IN_A_LINE = 80;

function kindOf(value) {
  if (typeof value === "boolean") return `${value}`;
  if (isLazy(value)) return "lazy";
  return isEmpty(value) ? "empty" : "value";
}

/** Code calls the watcher by the global name `WATCHER`. */
function createWatcher({ calls: chosenCalls, leaves: leafList, change, way }, report) {
  const chosen = new Set(chosenCalls);
  const chosenLeaves = new Set(leafList);
  const chosenByContent = new Map();
  const turns = new Map();
  const reported = new Set();
  const counts = { calls: 0, outputs: 0, leaves: 0 };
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

  const roomFor = (use) => (counts.leaves < MOST_LEAVES ? ROOMS : LATE_ROOMS)[use];
  const isLate = (name) => counts.calls >= MOST_CALLS && turns.get(name) >= FIRST_CALLS;

  function leavesOf(slot, value, room) {
    const leaves = [];
    const add = (path, sort, text) => void leaves.push(`${slot}:${path}:${sort}:${digest(text)}`);
    attempt(() => walk(value, room, add));
    return leaves;
  }

  const inputLeaves = (when, inputs) => inputs.flatMap((value, at) => leavesOf(when + at, value, roomFor("input")));

  /** Reports a call, and returns the id of the chosen call that it is, or that it repeats. */
  function record({ name, inputs = [], before = [], hasThrown }, value) {
    if (isLate(name)) {
      const id = `${name} later`;
      if (!reported.has(id)) report(`call ${id} lazy`);
      reported.add(id);
      return chosen.has(id) ? id : undefined;
    }
    const turn = turns.get(name) ?? 0;
    turns.set(name, turn + 1);
    counts.calls++;
    const id = `${name} ${turn}`;
    const ofResult = leavesOf("result", value, roomFor("result"));
    const kind = hasThrown ? "threw" : attempt(() => kindOf(value), "value");
    const head = `call ${id} ${ofResult.length >= ROOMS.result ? "lazy" : kind}`;
    const leaves = [...ofResult, ...before, ...inputLeaves("after", inputs)];
    counts.leaves += leaves.length;
    for (let start = 0; start < (leaves.length || 1); start += LEAVES_IN_A_LINE)
      report([head, ...leaves.slice(start, start + LEAVES_IN_A_LINE)].join(" "));
    const content = [name, ...ofResult, ...before].join(" ");
    if (chosen.has(id)) chosenByContent.set(content, id);
    return chosenByContent.get(content);
  }

  function withLeaves(id, slot, value) {
    const isChosen = (path, sort) => {
      if (sort === "fixed" || way === "wrap") return false;
      return change === "leaves" ? chosenLeaves.has(`${id} ${slot}:${path}`) : sort !== "size" || path === ROOT;
    };
    return attempt(() => walk(value, ROOMS.result, isChosen, way), value);
  }

  function changed(id, value, inputs = []) {
    if (change !== "leaves" && types.isPromise(value)) return value.then((result) => changed(id, result));
    if (change === "throw") throw new Error("This cannot be done.");
    if (change === "opposite") return attempt(() => opposite(value), value);
    if (change === "whole" && isIterator(value)) return changed(id, [...value]).values();
    if (change === "leaves") for (const [at, input] of inputs.entries()) withLeaves(id, `after${at}`, input);
    return withLeaves(id, "result", value);
  }

  /** One run of a function's body. `inputs` are the receiver, and then the arguments. */
  class Call {
    constructor(name, inputs, canPause) {
      this.name = name;
      this.inputs = inputs;
      this.canPause = canPause;
      this.outerDepth = depth;
      this.value = undefined;
      this.hasThrown = false;
      this.before = depth === 0 && !busy && !isLate(name) ? inputLeaves("before", inputs) : undefined;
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

    /** Yields the value, or in its place more items or none. */
    *yields(value) {
      const id = depth === 0 && !busy && record({ name: this.name, before: this.before }, [value]);
      for (const item of id ? (changed(id, [value]) ?? []) : [value]) yield item;
    }

    /** Returns whether the function must end with `instead`. */
    ends() {
      if (!this.canPause) depth = this.outerDepth;
      this.id = depth === 0 && this.outerDepth === 0 && !busy && record(this, this.value);
      return Boolean(this.id);
    }

    instead() {
      const { id } = this;
      if (!this.hasThrown) return changed(id, this.value, this.inputs);
      if (change === "opposite") return undefined;
      throw change === "leaves" ? changed(id, this.value, this.inputs) : this.value;
    }
  }

  const watcher = {
    begins: (name, inputs, canPause) => new Call(name, inputs, canPause),

    /** For a value that production code prints, writes or gives to a callback. */
    passes(name, value) {
      if (counts.outputs >= MOST_OUTPUTS || busy) return value;
      counts.outputs++;
      const id = record({ name: OUTPUT_MARK + name }, value);
      return id ? changed(id, value) : value;
    },
  };
  return Object.freeze(watcher);
}

module.exports = { createWatcher, WATCHER };
