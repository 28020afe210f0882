// Stands for Jest's `testRunner`, which is jest-circus or jest-jasmine2. It adds a listener to the real one, which lifts
// the time limits and notes what each test enters.
const { liftedLimit } = require("./jest-leftovers.cjs");

let current;

/** Readies the next run. Returns a function from a test's titles to what that test entered. */
function listenTo(framework, probe) {
  const entered = new Map();
  const note = (name) => entered.set(name, [...(entered.get(name) ?? []), probe.take()]);
  current = { framework, begin: probe.take, note };
  return (titles) => entered.get(titles.join(" "))?.shift() ?? [];
}

/** Jest rewrites a snapshot file that has an unused entry, even when told to update none. Here that would fail. */
function keepSnapshotFile({ global }) {
  const snapshots = global[Symbol.for("$$jest-matchers-object")]?.state?.snapshotState;
  if (snapshots) snapshots.save = () => ({ deleted: false, saved: false });
}

function circusName(test) {
  const titles = [];
  for (let part = test; part.parent; part = part.parent) titles.unshift(part.name);
  return titles.join(" ");
}

function listenToCircus(environment, { begin, note }) {
  const { handleTestEvent } = environment;
  environment.handleTestEvent = (event, state) => {
    if (event.name === "run_start") keepSnapshotFile(environment);
    if (event.name === "hook_start") event.hook.timeout = liftedLimit(event.hook.timeout ?? state.testTimeout);
    if (event.name === "test_start") {
      event.test.timeout = liftedLimit(event.test.timeout ?? state.testTimeout);
      begin();
    }
    if (event.name === "test_done") note(circusName(event.test));
    return handleTestEvent?.call(environment, event, state);
  };
}

/** Jasmine is in place by the time that the test file is required. */
function listenToJasmine(environment, runtime, testPath, { begin, note }) {
  const { requireModule } = runtime;
  runtime.requireModule = (from, ...rest) => {
    const { jasmine } = environment.global;
    if (from === testPath && rest[0] === undefined && jasmine?.getEnv) {
      const liftLimit = () => {
        jasmine.DEFAULT_TIMEOUT_INTERVAL = liftedLimit(jasmine.DEFAULT_TIMEOUT_INTERVAL);
      };
      jasmine.getEnv().addReporter({
        jasmineStarted: liftLimit,
        jasmineDone: () => keepSnapshotFile(environment),
        suiteStarted: liftLimit,
        specStarted() {
          liftLimit();
          begin();
        },
        specDone: ({ fullName, status }) => ["passed", "failed"].includes(status) && note(fullName),
      });
    }
    return requireModule.call(runtime, from, ...rest);
  };
}

function framework(globalConfig, config, environment, runtime, testPath, ...rest) {
  listenToCircus(environment, current);
  if (/jasmine/.test(current.framework)) listenToJasmine(environment, runtime, testPath, current);
  const own = require(current.framework);
  return (own.default ?? own)(globalConfig, config, environment, runtime, testPath, ...rest);
}

module.exports = Object.assign(framework, { listenTo });
