// Sets a thread up for a run. The test's own, and each process and worker that it starts, do so alike.
const { closeSync, constants, openSync, writeSync } = require("node:fs");
const { closeLoader, hideFrames, hideSourceLines } = require("./blinding.cjs");
const { installLoader } = require("./loader.cjs");
const { installProbe } = require("./probes.cjs");
const { installWatcher } = require("./watch.cjs");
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

/** Has the run's code take the place of its files, and returns the probe. In vitest's threads, Vite does the imports. */
function setUp(settings, { viteImports = false } = {}) {
  const report = reporter(settings.journal);
  const probe = installProbe((index) => report(`entered ${index}`));
  process.execPath = LAUNCHER;
  process.argv[0] = LAUNCHER;
  // tsx would keep what it compiles in files that a test can read.
  process.env.TSX_DISABLE_CACHE = "1";
  if (settings.watch) installWatcher(settings.watch, report);
  installLoader(settings, viteImports);
  passToWorkers(settings);
  if (settings.mode === "blind") {
    hideFrames(Object.keys(settings.code));
    hideSourceLines();
    // A test that is refused may never get to the code that it was about to call.
    closeLoader(() => report("entered 0"));
  }
  return probe;
}

module.exports = { LAUNCHER, reporter, setUp };
