import { expect, test } from "vitest";
import { totalUsage } from "../../src/core/trial.js";
import { formatReport } from "../../src/index.js";
import { rowOf } from "../../src/report/leaderboard.js";

function row([navigation, constraint, pass], entrant = {}, usage = totalUsage([])) {
  const trials = (count, outcome, reward) => {
    const grade = { outcome, reward, normalized: reward / 2, passed: reward === 2 };
    return Array(count).fill({ status: "graded", usage, attempts: [{ grade }], grade });
  };
  const all = [
    ...trials(navigation, "navigation-failure", 0),
    ...trials(constraint, "constraint-failure", 1),
    ...trials(pass, "pass", 2),
  ];
  return rowOf(
    "run",
    { agent: "builtin", model: null, kind: "reach", mode: "feedback", planned: all.length, ...entrant },
    all,
  );
}
const lastLine = (rows) =>
  formatReport({ rows, warnings: [] })
    .split("\n")
    .at(-1)
    .split(/\s{2,}/);

test.each([
  [
    [104, 163, 153],
    ["36.4%", "75.2%", "48.4%"],
  ],
  [
    [157, 182, 81],
    ["19.3%", "62.6%", "30.8%"],
  ],
  [
    [5, 0, 0],
    ["0.0%", "0.0%", "-"],
  ],
])("outcome counts %j give pass rate, function reach and conversion of %j", (counts, figures) => {
  expect(lastLine([row(counts)]).slice(4, 7)).toEqual(figures);
});

test("an unknown price is unknown, not 0", () => {
  const usage = { ...totalUsage([]), inputTokens: 1000, outputTokens: 5, dollars: null };
  expect(lastLine([row([1, 0, 1], { model: "local/model" }, usage)]).slice(-2)).toEqual(["2,010", "unknown"]);
});

test("a name cannot drive the terminal", () => {
  expect(lastLine([row([1, 0, 0], { agent: "a\u001b[2J\nb" })])[0]).toBe("a\\u001b[2J b");
});
