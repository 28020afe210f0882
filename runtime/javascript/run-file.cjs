// Runs one test file as a child of `node_runner.py`. Its argument is the plan that `runners/plain-node.ts` wrote.
const Module = require("node:module");
const { pathToFileURL } = require("node:url");
const { nextRequest, unbufferOutput } = require("./channel.cjs");
const { fromProject } = require("./loader.cjs");
const { ROOT, describeFailure, withDistinctNames } = require("./probes.cjs");
const { setUp } = require("./set-up.cjs");

// A blind run takes this away from the test.
const { register } = Module;
const FOLDER = pathToFileURL(`${process.cwd()}/`);

function begin() {
  const { settings, memory, reply } = nextRequest();
  const { probe, compilers } = setUp(settings, { memory });
  return { file: settings.files[0], only: settings.only, probe, compilers, memory, reply };
}

/** A test file may ask whether it is the main module. */
function makeMain(path) {
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (content, filename, format) {
    if (filename === path) process.mainModule = this;
    return compile.call(this, content, filename, format);
  };
}

/** Imports as a file does in the folder in which the tests run. */
function importFromProject(specifier) {
  const { compileFunction, constants } = require("node:vm");
  const options = {
    filename: `${FOLDER.href}[preload]`,
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  };
  const { emitWarning } = process;
  // Node calls that option experimental.
  process.emitWarning = () => {};
  try {
    return compileFunction("return import(specifier)", ["specifier"], options)(specifier);
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** Does what Node does for one of its options that load a module first. */
async function preload(flag, specifier, compilers) {
  if (flag === "--import") await importFromProject(specifier);
  else if (flag.endsWith("loader")) register(specifier, FOLDER);
  else if (!compilers.load(fromProject.resolve(specifier))) fromProject(specifier);
  // `fork` passes these on.
  process.execArgv.push(flag, specifier);
}

async function main() {
  const { runner, preloads, options } = JSON.parse(process.argv.pop());
  const { file, only, probe, compilers, memory, reply } = begin();
  const driver = require(`./${runner}.cjs`);
  const exit = process.reallyExit.bind(process);
  process.execArgv = process.execArgv.filter((option) => !option.startsWith("--test-"));
  unbufferOutput();

  const finish = ({ tests, skipped }) => {
    // A script that only asserts is one test to `node --test`, and a passing one to whoever runs it.
    const isScript = !driver.load && tests.length + skipped === 0 && !process.exitCode;
    const named = withDistinctNames(
      (isScript ? [{}] : tests).map((test) => ({ name: file, entered: [], ...test, file })),
    );
    reply({ tests: named, skipped, entered: probe.all() });
    exit(0);
  };
  const run = { path: ROOT + file, only, options, probe, finish, compilers, memory };
  run.preload = (flag, specifier) => preload(flag, specifier, compilers);
  run.import = importFromProject;
  try {
    for (const [flag, specifier] of preloads) await run.preload(flag, specifier);
    // A runner with a loader of its own has `load` in place of `record`.
    if (driver.load) return await driver.load(run);
    makeMain(run.path);
    process.argv[1] = run.path;
    const loaded = driver.record({ probe, only, finish });
    await import(pathToFileURL(run.path).href);
    loaded?.();
  } catch (error) {
    finish({ tests: [{ failure: describeFailure(error, true) }], skipped: 0 });
  }
}

main();
