// Makes a run's record from vitest's tree of tasks, which has had one shape since version 1.
import { describeFailure, withDistinctNames } from "./probes.cjs";

const failureOf = (error, loading) => ({
  ...describeFailure(error, loading),
  ...(/^(Test|Hook) timed out in/.test(error.message) && { type: "TimeLimit" }),
});

/** All suites and tests in a suite, in order, each with its full name. */
const tasksIn = (suite, names = []) =>
  suite.tasks.flatMap((task) => {
    const own = [...names, task.name];
    return [{ task, name: own.join(" > ") }, ...(task.tasks ? tasksIn(task, own) : [])];
  });

export function recordOf(file, modules, unhandledErrors) {
  const tests = [];
  const add = (name, failure, entered = []) => tests.push({ file, name, entered, failure });
  let skipped = 0;
  for (const module of modules) {
    const all = tasksIn(module);
    const own = all.filter(({ task }) => !task.tasks);
    for (const { task, name } of [{ task: module, name: file }, ...all.filter((each) => each.task.tasks)]) {
      const error = task.result?.errors?.find(({ message }) => !/^No test (suite )?found in/.test(message));
      if (error) add(name, failureOf(error, task === module && own.length === 0));
    }
    for (const { task, name } of own) {
      const { state, errors } = task.result ?? {};
      if (state === "fail") add(name, failureOf(errors[0]), task.meta.entered);
      else if (state === "pass") add(name, undefined, task.meta.entered);
      else skipped++;
    }
  }
  for (const error of unhandledErrors) {
    if (!error.VITEST_TEST_PATH)
      return { ended: "crashed", reason: `The test's thread ended before its tests did: ${error.message}` };
    add(file, failureOf(error));
  }
  if (tests.some(({ failure }) => failure?.message.startsWith("process.exit unexpectedly called")))
    return { ended: "crashed", reason: "The test called process.exit." };
  return { tests: withDistinctNames(tests), skipped, entered: [] };
}
