// Starts Jest's own command once, with its arguments. Jest reads the configuration and finds the tests, and then hands
// them to `jest-runner.cjs`, which answers requests from there on.
const { createRequire } = require("node:module");
const { JEST_VERSION } = require("./jest-transformers.cjs");
const { fromProject } = require("./loader.cjs");

// As in Jest's command.
process.env.NODE_ENV ??= "test";

// Before version 24, Jest may know `runner` only as a setting, and refuse the flag.
if (JEST_VERSION < 24)
  createRequire(fromProject.resolve("jest"))("jest-cli/build/cli/args").options.runner ??= { type: "string" };

// Jest starts no runner for a project in which it finds no test. That is so where the project's own tests are hidden and
// its patterns name only those, so such a project gets one that is never run.
const { prototype } = fromProject("jest").SearchSource;
const { getTestPaths } = prototype;
prototype.getTestPaths = async function (...parameters) {
  const found = await getTestPaths.apply(this, parameters);
  return found.tests.length > 0 ? found : { ...found, tests: [{ context: this._context, path: __filename }] };
};

fromProject("jest").run([
  ...process.argv.splice(2),
  `--runner=${__dirname}/jest-runner.cjs`,
  `--reporters=${__dirname}/jest-reporter.cjs`,
  "--runInBand",
  "--ci",
  "--coverage=false",
  "--watchman=false",
]);
