// What code with probes, or merged code, needs in the thread that runs it.
const PROBE = "__branchmarkEnter";
const SWITCH = "__branchmarkFirst";
const ROOT = "/project/";
/**
 * A test that waits while nothing keeps its process alive may be waiting for a timer that does not, such as that of
 * `AbortSignal.timeout`. It is given its own time limit, or this if that is less, and then it has failed to end.
 */
const LEAST_PATIENCE_MILLIS = 5000;

/**
 * Code calls `enter` by the global name `PROBE`. `all` gives the functions that were entered, and `take` those since its
 * last call. `onFirst` is called once for each.
 */
function createProbe(onFirst) {
  const all = new Set();
  const recent = new Set();
  const enter = (index) => {
    if (recent.has(index)) return;
    recent.add(index);
    if (all.has(index)) return;
    all.add(index);
    onFirst(index);
  };
  const take = () => {
    const taken = [...recent];
    recent.clear();
    return taken;
  };
  return { enter, take, all: () => [...all] };
}

/** For a module. The switch is in no function that a test can print, and the nonce leaves the text's hash to chance. */
function withSwitch(text, first) {
  const nonce = require("node:crypto").randomUUID();
  return `${text}\n;function ${SWITCH}() { ${PROBE}(0); return ${Number(first)}; } // ${nonce}\n`;
}

/** A test adds a query to a module's name to load it anew. */
const withoutQuery = (name) => name.replace(/[?#].*/s, "");

const digestOf = (text) => require("node:crypto").createHash("sha1").update(text).digest("hex");

/** Matches the test that is named `only`, whether a runner joins the names of its groups by " > " or by a space. */
function namePattern(only) {
  const parts = only.split(" > ").map((part) => part.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  return `^ ?${parts.join(" (> )?")}$`;
}

const TEXT_LENGTH = 4000;

function describeFailure(error, loading = false) {
  const text = (value) => String(value ?? "").slice(0, TEXT_LENGTH);
  const isError = typeof error?.message === "string";
  const lines = String(error?.stack ?? "").split("\n");
  const isOwnFrame = (line) =>
    /^\s+at |^\/project\//.test(line) && line.includes(ROOT) && !line.includes("/node_modules/");
  return {
    type: text(isError ? (error.name ?? "Error") : "Error"),
    message: text(isError ? error.message : require("node:util").inspect(error)),
    stack: text(lines.filter(isOwnFrame).join("\n")),
    loading,
  };
}

/** Tests may share a name, and a result is known by its name. */
function withDistinctNames(tests) {
  const seen = new Map();
  return tests.map((test) => {
    const key = `${test.file} ${test.name}`;
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return seen.get(key) === 1 ? test : { ...test, name: `${test.name} #${seen.get(key)}` };
  });
}

module.exports = {
  PROBE,
  SWITCH,
  ROOT,
  LEAST_PATIENCE_MILLIS,
  createProbe,
  digestOf,
  namePattern,
  withSwitch,
  withoutQuery,
  describeFailure,
  withDistinctNames,
};
