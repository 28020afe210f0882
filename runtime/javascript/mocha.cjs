// Runs a file with Mocha, as its command would, and takes results from its runner's events.
const { existsSync } = require("node:fs");
const { resolve } = require("node:path");
const { pathToFileURL } = require("node:url");
const { fromProject } = require("./loader.cjs");
const { setUpFiles } = require("./mocha-files.cjs");
const { listOf, preloadsIn, readOptions } = require("./mocha-options.cjs");
const { describeFailure, LEAST_PATIENCE_MILLIS, namePattern } = require("./probes.cjs");

// A test may replace these with fakes.
const { clearTimeout, setTimeout } = globalThis;

/** Loads the modules of `--require`, and returns what each exports. */
async function loadRequired(names, run) {
  const loaded = [];
  for (const name of names) {
    const specifier = existsSync(name) || existsSync(`${name}.js`) ? resolve(name) : name;
    try {
      if (!run.compilers.load(fromProject.resolve(specifier))) loaded.push(fromProject(specifier));
    } catch (error) {
      if (!/^ERR_(REQUIRE_(ESM|ASYNC_MODULE)|PACKAGE_PATH_NOT_EXPORTED)$/.test(error?.code)) throw error;
      loaded.push(await run.import(specifier.startsWith("/") ? pathToFileURL(specifier).href : specifier));
    }
  }
  return loaded;
}

/** From version 8, a required module can export hooks. */
async function addPlugins(mocha, modules) {
  const exported = (name) => modules.flatMap((module) => module?.[name] ?? module?.default?.[name] ?? []);
  for (const hooks of exported("mochaHooks")) mocha.rootHooks?.(typeof hooks === "function" ? await hooks() : hooks);
  mocha.globalSetup?.(exported("mochaGlobalSetup"));
}

/** Mocha sets a timer for a limit, and also compares it with the time that a test took. */
function liftTimeLimits({ Runnable }) {
  const { timeout } = Runnable.prototype;
  Runnable.prototype.timeout = function (...values) {
    return values.length === 0 ? Number.MAX_SAFE_INTEGER : timeout.apply(this, values);
  };
  Runnable.prototype.resetTimeout = () => {};
}

function nameOf(runnable) {
  const titles = [];
  for (let part = runnable; part && !part.root; part = part.parent) titles.unshift(part.title);
  return titles.join(" > ");
}

function reporterFor({ probe, finish }) {
  const results = new Map();
  let skipped = 0;
  const resultOf = (runnable) => {
    if (!results.has(runnable)) results.set(runnable, { name: nameOf(runnable) });
    return results.get(runnable);
  };
  const end = () => finish({ tests: [...results.values()], skipped });

  return function Reporter(runner) {
    runner.on("test", () => probe.take());
    runner.on("pending", () => skipped++);
    runner.on("pass", resultOf);
    runner.on("fail", (runnable, error) => {
      resultOf(runnable).failure ??= describeFailure(error);
    });
    runner.on("test end", (test) => {
      if (results.has(test)) results.get(test).entered = probe.take();
    });
    runner.on("end", end);
    failStuckTests(runner);
  };
}

function failStuckTests(runner) {
  let timer;
  process.on("beforeExit", () => {
    const stuck = runner.currentRunnable;
    if (!stuck?.callback) return;
    const patience = Math.max(LEAST_PATIENCE_MILLIS, stuck._timeout || 0);
    timer = setTimeout(() => stuck.callback(new Error("The test did not end.")), patience);
  });
  for (const event of ["test end", "hook end", "fail"]) runner.on(event, () => clearTimeout(timer));
}

function configure(Mocha, options, run) {
  const mocha = new Mocha({ ui: options.ui, timeout: options.timeout, reporter: reporterFor(run) });
  mocha.fullTrace?.();
  mocha.globals([...listOf(options.global, ","), ...listOf(options.globals, ",")]);
  if (options["check-leaks"]) mocha.checkLeaks();
  if (options["async-only"]) mocha.asyncOnly();
  if (options.delay) mocha.delay();
  if (run.only !== undefined) mocha.grep(new RegExp(namePattern(run.only)));
  return mocha;
}

async function load(run) {
  const options = readOptions(run.options);
  for (const [flag, specifier] of preloadsIn(options)) await run.preload(flag, specifier);
  const Mocha = fromProject("mocha");
  liftTimeLimits(Mocha);
  const required = await loadRequired(listOf(options.require), run);
  const mocha = configure(Mocha, options, run);
  await addPlugins(mocha, required);

  // Looking for these reads every test file.
  const setUp = run.memory.once(`set-up files of ${process.cwd()}`, () => setUpFiles(options));
  mocha.files = [...setUp.filter((path) => path !== run.path), run.path];
  // A set-up file may declare tests after all, and those are not this file's.
  mocha.suite.on("pre-require", (_, path) => {
    if (path !== run.path) return;
    mocha.suite.suites.length = 0;
    mocha.suite.tests.length = 0;
  });
  await mocha.loadFilesAsync?.();
  mocha.run();
}

module.exports = { load };
