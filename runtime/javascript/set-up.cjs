// Sets a thread up for a run. The test's own, and each process and worker that it starts, do so alike.
const { closeSync, constants, openSync, writeSync } = require("node:fs");
const { closeLoader, hideFrames, hideSourceLines } = require("./blinding.cjs");
const { installLoader } = require("./loader.cjs");
const { createProbe, PROBE } = require("./probes.cjs");
const { createWatcher, WATCHER } = require("./watch.cjs");
const { passToWorkers } = require("./workers.cjs");

/** `node_launcher.py`. */
const LAUNCHER = "/launcher/node";

/** Returns the way back to the supervisor, for lines under 4 KB. It outlasts a test's mocks. */
function reporter(journal) {
  return (line) => {
    let descriptor;
    try {
      descriptor = openSync(journal, constants.O_WRONLY);
    } catch {
      // The run is over, or the test has used up its descriptors.
      return;
    }
    writeSync(descriptor, `${line}\n`);
    closeSync(descriptor);
  };
}

/** Has each process that this one starts set up for the run. */
function useLauncher() {
  process.execPath = LAUNCHER;
  process.argv[0] = LAUNCHER;
}

/** Returns the probe, and the globals that the run's code calls, as properties to define. */
function instrumentsFor({ watch }, report) {
  const probe = createProbe((index) => report(`entered ${index}`));
  const globals = { [PROBE]: { value: probe.enter } };
  if (watch) globals[WATCHER] = { value: createWatcher(watch, report) };
  return { probe, globals };
}

function blindThread({ code }, report) {
  hideFrames(Object.keys(code));
  hideSourceLines();
  // A test that is refused may never get to the code that it was about to call.
  closeLoader(() => report("entered 0"));
}

/**
 * Has the run's code take the place of its files, and returns the probe and the compilers. In vitest's threads, Vite does
 * the imports. Only a test's own process has a `memory`.
 */
function setUp(settings, { viteImports = false, memory } = {}) {
  const report = reporter(settings.journal);
  const { probe, globals } = instrumentsFor(settings, report);
  Object.defineProperties(globalThis, globals);
  useLauncher();
  // These would keep what they compile in files, which a test can read and which follow only a file's time.
  process.env.TSX_DISABLE_CACHE = "1";
  process.env.BABEL_DISABLE_CACHE = "1";
  // An error in the types is printed, and fails nothing.
  process.env.TS_NODE_LOG_ERROR = "true";
  const compilers = installLoader(settings, { viteImports, memory });
  passToWorkers(() => settings);
  if (settings.mode === "blind") blindThread(settings, report);
  return { probe, compilers };
}

module.exports = { blindThread, instrumentsFor, reporter, setUp, useLauncher };
