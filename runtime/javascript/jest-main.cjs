// Starts Jest's own command once, with its arguments. Jest reads the configuration and finds the tests, and then hands
// them to `jest-runner.cjs`, which answers requests from there on.
const { fromProject } = require("./loader.cjs");

// As in Jest's command.
process.env.NODE_ENV ??= "test";

fromProject("jest").run([
  ...process.argv.splice(2),
  `--runner=${__dirname}/jest-runner.cjs`,
  `--reporters=${__dirname}/jest-reporter.cjs`,
  "--runInBand",
  "--ci",
  "--coverage=false",
  "--watchman=false",
]);
