// Jest gives each file new globals and modules, but all files share the process. This keeps one run from disturbing the next.
const { LEAST_PATIENCE_MILLIS } = require("./probes.cjs");

/** The longest time that a timer can have. */
const NO_TIME_LIMIT = 2 ** 31 - 1;
/** Jest gives a test Node's own modules as they are, and tests mock these. */
const MOCKED =
  "buffer child_process crypto dns fs fs/promises http https net os path readline stream timers url util vm zlib";
const PATIENCE_MILLIS = 100;

const { clearTimeout, setTimeout } = globalThis;
const { entries, getOwnPropertyDescriptors } = Object;
const { defineProperty } = Reflect;
const timers = new Set();
/** Each timer for a time limit, with what it would call. */
const limits = new Map();

for (const name of ["setTimeout", "setInterval"]) {
  globalThis[name] = new Proxy(globalThis[name], {
    apply(start, _, values) {
      const timer = start(...values);
      timers.add(timer);
      if (values[1] === NO_TIME_LIMIT) limits.set(timer.unref(), values[0]);
      return timer;
    },
  });
}

let patience = LEAST_PATIENCE_MILLIS;

/** Takes the limit that Jest would have given the next test or hook, and returns the one to use. */
function liftedLimit(own) {
  if (own !== NO_TIME_LIMIT) patience = Math.max(LEAST_PATIENCE_MILLIS, own || 0);
  return NO_TIME_LIMIT;
}

// Nothing keeps the process alive, so a test that is still running may be stuck.
process.on("beforeExit", () => {
  const isWaiting = (timer) => !timer._destroyed;
  for (const [timer, expire] of limits) {
    if (isWaiting(timer)) timers.add(setTimeout(() => isWaiting(timer) && expire(), patience));
  }
  limits.clear();
});

/** Returns the function that puts a module's members back as they are now. */
function snapshot(module) {
  const members = entries(getOwnPropertyDescriptors(module));
  return () => {
    for (const [name, member] of members) defineProperty(module, name, member);
  };
}

const shared = MOCKED.split(" ").map((name) => require(`node:${name}`));
const handleCount = () => process.getActiveResourcesInfo().filter((name) => name !== "Timeout").length;

/** `isTidy` is false if the work has left something open, such as a server or a child process. */
async function tidily(work) {
  const [folder, handles, restorers] = [process.cwd(), handleCount(), shared.map(snapshot)];
  const result = await work();
  for (const restore of restorers) restore();
  for (const stream of [process.stdout, process.stderr]) delete stream.write;
  process.chdir(folder);
  // What is being closed needs a few turns of the event loop.
  for (let waited = 0; waited <= PATIENCE_MILLIS; waited++) {
    for (const timer of timers) clearTimeout(timer);
    timers.clear();
    limits.clear();
    if (handleCount() <= handles) return { result, isTidy: true };
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  return { result, isTidy: false };
}

module.exports = { liftedLimit, NO_TIME_LIMIT, tidily };
