// A runner in Jest's sense. It is given the project's tests once, and has Jest's own runner run those that are asked for.
const { createRequire } = require("node:module");
const { setFlagsFromString } = require("node:v8");
const { serve } = require("./channel.cjs");
const { useRun } = require("./jest-contexts.cjs");
const { listenTo } = require("./jest-framework.cjs");
const { tidily } = require("./jest-leftovers.cjs");
const { recordOf } = require("./jest-record.cjs");
const { JEST_VERSION, withTransformers } = require("./jest-transformers.cjs");
const { fromProject } = require("./loader.cjs");
const { namePattern, ROOT } = require("./probes.cjs");

/** As in `node_runner.py`. */
const WATCHED_STACK = "--stack-size=2000";

/** A package manager may show each package only to the one that depends on it. */
function ownRunner() {
  let from = fromProject;
  for (const name of ["jest", "jest-cli", ...(JEST_VERSION < 24 ? [] : ["@jest/core"])])
    from = createRequire(from.resolve(name));
  const exported = from("jest-runner");
  return exported.default ?? exported;
}

/** Gives the context of one of Jest's projects our transformers and our listener. */
function adapted(context) {
  const config = { ...withTransformers(context.config), testRunner: `${__dirname}/jest-framework.cjs` };
  return { context: { ...context, config }, framework: context.config.testRunner };
}

/** Returns a function from a path to its project: one that would run the file, or else the nearest. */
function projectsOf(tests) {
  // Jest's order of the tests depends on their sizes. In this one, a folder comes before those around it.
  const contexts = [...new Set(tests.map(({ context }) => context))];
  const keyOf = ({ config }) => `${config.rootDir} ${JSON.stringify(config.displayName)}`;
  contexts.sort((a, b) => (keyOf(a) < keyOf(b) ? 1 : -1));
  const projects = new Map(contexts.map((context) => [context, adapted(context)]));
  const byPath = new Map();
  for (const context of contexts) {
    for (const test of tests) if (test.context === context) byPath.set(test.path, context);
  }
  const nearest = (path) => contexts.find(({ config }) => path.startsWith(`${config.rootDir}/`)) ?? contexts[0];
  return (path) => projects.get(byPath.get(path) ?? nearest(path));
}

/** Resolves to Jest's result for the file, or to `{ testExecError }`. */
async function runFile(runner, test, watcher) {
  let result;
  const onResult = async (_, own) => {
    result = own;
  };
  const onFailure = (_, testExecError) => onResult(test, { testExecError });
  if (runner.supportsEventEmitters) {
    runner.on("test-file-success", (values) => onResult(...values));
    runner.on("test-file-failure", (values) => onFailure(...values));
    await runner.runTests([test], watcher, { serial: true });
  } else await runner.runTests([test], watcher, async () => {}, onResult, onFailure, { serial: true });
  return result;
}

module.exports = class Runner {
  constructor(globalConfig, runnerContext) {
    this.globalConfig = globalConfig;
    this.runnerContext = runnerContext;
  }

  runTests(tests, watcher) {
    const OwnRunner = ownRunner();
    const projectOf = projectsOf(tests);
    return serve(async (settings, memory) => {
      const [file] = settings.files;
      const { context, framework } = projectOf(ROOT + file);
      const globalConfig = {
        ...this.globalConfig,
        testNamePattern: settings.only === undefined ? undefined : namePattern(settings.only),
        updateSnapshot: "none",
        noStackTrace: false,
        detectLeaks: false,
        detectOpenHandles: false,
        // What a test logs is then printed at once.
        verbose: true,
        silent: false,
      };
      if (settings.watch) setFlagsFromString(WATCHED_STACK);
      const runner = new OwnRunner(globalConfig, this.runnerContext);
      const { probe, end } = useRun(settings, memory);
      const enteredBy = listenTo(framework, probe);
      const { result, isTidy } = await tidily(() => runFile(runner, { context, path: ROOT + file }, watcher));
      end();
      return { ...recordOf(file, result, enteredBy), entered: probe.all(), goesOn: isTidy };
    });
  }
};
