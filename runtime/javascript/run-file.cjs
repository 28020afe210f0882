// Runs one test file as a child of supervisor.py: `run-file.cjs RUNNER LANGUAGE`.
const { closeSync, readFileSync, writeFileSync } = require("node:fs");
const Module = require("node:module");
const { pathToFileURL } = require("node:url");
const { ROOT, describeFailure, withDistinctNames } = require("./probes.cjs");
const { setUp } = require("./set-up.cjs");

const RECORD = 3;
const REQUEST = 4;
const { stringify } = JSON;

function begin() {
  const { token, ...settings } = JSON.parse(readFileSync(REQUEST, "utf8"));
  closeSync(REQUEST);
  return { token, file: settings.files[0], only: settings.only, probe: setUp(settings) };
}

/** A test file may ask whether it is the main module. */
function makeMain(path) {
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (content, filename, format) {
    if (filename === path) process.mainModule = this;
    return compile.call(this, content, filename, format);
  };
}

async function main() {
  const [runner, language] = process.argv.splice(2);
  const { token, file, only, probe } = begin();
  makeMain(ROOT + file);
  // `fork` passes these on, so they are made those of the project's own command.
  process.execArgv = process.execArgv.filter((option) => !option.startsWith("--test-"));
  if (language === "typescript") {
    await import("tsx");
    process.execArgv.push("--import", "tsx");
  }
  const exit = process.reallyExit.bind(process);
  process.argv[1] = ROOT + file;
  // Output that is still queued when the process ends would be lost.
  for (const stream of [process.stdout, process.stderr]) stream._handle?.setBlocking?.(true);

  const finish = ({ tests, skipped }) => {
    // A script that only asserts is one test to `node --test`, and a passing one to whoever runs it.
    const results = tests.length + skipped === 0 && !process.exitCode ? [{}] : tests;
    const named = withDistinctNames(results.map((test) => ({ name: file, entered: [], ...test, file })));
    writeFileSync(RECORD, `\n${token}${stringify({ tests: named, skipped, entered: probe.all() })}\n`);
    exit(0);
  };
  const loaded = require(`./${runner}.cjs`).record({ probe, only, finish });
  try {
    await import(pathToFileURL(ROOT + file).href);
  } catch (error) {
    finish({ tests: [{ failure: describeFailure(error, true) }], skipped: 0 });
  }
  loaded?.();
}

main();
