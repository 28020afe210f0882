// Jest gives each file new globals and modules, but all files share the process. This keeps one run from disturbing the next.

/** The longest time that a timer can have. */
const NO_TIME_LIMIT = 2 ** 31 - 1;
/** Jest gives a test Node's own modules as they are, and tests mock these. */
const MOCKED =
  "buffer child_process crypto dns fs fs/promises http https net os path readline stream timers url util vm zlib";
const PATIENCE_MILLIS = 100;

const { clearTimeout, setTimeout } = globalThis;
const { defineProperties, getOwnPropertyDescriptors } = Object;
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

// Nothing is left that could end the test, so Jest would wait for its time limit.
process.on("beforeExit", () => {
  const waiting = [...limits].filter(([timer]) => !timer._destroyed);
  limits.clear();
  for (const [, expire] of waiting) setTimeout(expire);
});

function snapshot(object) {
  const properties = getOwnPropertyDescriptors(object);
  // These two are written to while the process runs.
  if (object !== process.stdout && object !== process.stderr) return () => defineProperties(object, properties);
  return () => delete object.write;
}

const shared = [...MOCKED.split(" ").map((name) => require(`node:${name}`)), process.stdout, process.stderr];
const handleCount = () => process.getActiveResourcesInfo().filter((name) => name !== "Timeout").length;

/** `isTidy` is false if the work has left something open, such as a server or a child process. */
async function tidily(work) {
  const [folder, handles, restorers] = [process.cwd(), handleCount(), shared.map(snapshot)];
  const result = await work();
  for (const restore of restorers) restore();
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

module.exports = { NO_TIME_LIMIT, tidily };
