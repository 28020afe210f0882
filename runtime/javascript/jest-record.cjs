// Makes a run's record from Jest's result for a file.
const { stripVTControlCharacters } = require("node:util");
const { NO_TIME_LIMIT } = require("./jest-leftovers.cjs");
const { describeFailure, withDistinctNames } = require("./probes.cjs");

const TIME_LIMIT = /Exceeded timeout of \d+ ?ms|Async callback was not invoked within/;
const NO_TESTS = "Your test suite must contain at least one test.";
/** The type of an error, at the start of its stack. */
const TYPE = /^(\w*(?:Error|Exception)\w*)(?: \[\w+\])?: ?/;

/** Jest keeps a failure as one text, in the form of a stack. */
function failureOf(text, loading) {
  const stack = stripVTControlCharacters(text);
  const [head] = stack.split(/\n\s+at /, 1);
  const [label = "", name = "Error"] = TYPE.exec(head) ?? [];
  const failure = describeFailure({ name, message: head.slice(label.length), stack }, loading);
  if (!TIME_LIMIT.test(head)) return failure;
  if (head.includes(NO_TIME_LIMIT)) return { ...failure, type: "Error", message: "The test did not end." };
  return { ...failure, type: "TimeLimit" };
}

function textOf({ message = "", stack }) {
  if (!stack) return message;
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

function recordOf(file, { testResults = [], testExecError }, enteredBy) {
  const ran = testResults.filter(({ status }) => status === "passed" || status === "failed");
  const tests = ran.map(({ ancestorTitles, title, status, failureMessages }) => {
    const titles = [...ancestorTitles, title];
    const failure = status === "failed" ? failureOf(failureMessages[0] ?? "") : undefined;
    return { file, name: titles.join(" > "), entered: enteredBy(titles), failure };
  });
  if (testExecError && testExecError.message !== NO_TESTS)
    tests.push({ file, name: file, entered: [], failure: failureOf(textOf(testExecError), testResults.length === 0) });
  return { tests: withDistinctNames(tests), skipped: testResults.length - ran.length };
}

module.exports = { recordOf };
