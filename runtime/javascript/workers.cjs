// Hands a run's settings to each worker thread that a test starts, where `preload.cjs` takes them.
const { syncBuiltinESMExports } = require("node:module");
const threads = require("node:worker_threads");

// As in `node_launcher.py`.
const PRELOAD = "--require=/runtime/javascript/preload.cjs";
const KEY = "branchmark settings";
const { getEnvironmentData, setEnvironmentData, SHARE_ENV } = threads;
const { construct } = Reflect;

/** A thread inherits its parent's options only where it is given no variables or options of its own. */
function withPreload(options = {}) {
  if (options.env === SHARE_ENV) return { ...options, execArgv: [PRELOAD, ...(options.execArgv ?? process.execArgv)] };
  const env = { ...(options.env ?? process.env) };
  return { ...options, env: { ...env, NODE_OPTIONS: `${PRELOAD} ${env.NODE_OPTIONS ?? ""}` } };
}

/** Leaves the variables and options as the test gave them. */
function dropPreload() {
  process.execArgv = process.execArgv.filter((option) => option !== PRELOAD);
  if (!process.env.NODE_OPTIONS?.startsWith(PRELOAD)) return;
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS.slice(PRELOAD.length + 1);
  if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
}

/** The settings are there only while a worker is made. Node's own thread for hooks gets none. */
function passToWorkers(currentSettings) {
  const Worker = new Proxy(threads.Worker, {
    __proto__: null,
    construct(original, args, newTarget) {
      const options = withPreload(args[1]);
      setEnvironmentData(KEY, currentSettings());
      try {
        return construct(original, [args[0], options], newTarget);
      } finally {
        setEnvironmentData(KEY, undefined);
      }
    },
  });
  threads.Worker = Worker;
  Worker.prototype.constructor = Worker;
  // A getter among the options runs in the meantime.
  threads.getEnvironmentData = (key) => (key === KEY ? undefined : getEnvironmentData(key));
  syncBuiltinESMExports();
}

function takeSettings() {
  const settings = getEnvironmentData(KEY);
  setEnvironmentData(KEY, undefined);
  return settings;
}

module.exports = { PRELOAD, dropPreload, passToWorkers, takeSettings };
