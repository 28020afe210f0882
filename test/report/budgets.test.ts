import { expect, test } from "vitest";
import { exportReport, formatReport } from "../../src/index.js";
import { ratioInterval } from "../../src/report/statistics/intervals.js";
import { library } from "../support/product.js";
import { along, crashGrade, grades, madeUpRun, NAVIGATION, PASS, times } from "./made-up.js";
import { uniform } from "./simulation.js";

const branchmark = library();
const reportOf = (contestants, options = {}) => branchmark.report([madeUpRun(contestants, options)]);
const solvedAt = (tokens, end = tokens + 100) => along({ 0: NAVIGATION, [tokens]: PASS, [end]: PASS });
const failed = (end) => along({ 0: NAVIGATION, [end]: NAVIGATION });
const spender = (model, results, more = {}) => ({ model, results, usage: { inputTokens: 1000, dollars: 1 }, ...more });

const curveIn = ({ boards }, unit, index = 0) => boards[0].budgets.filter((curve) => curve.unit === unit)[index];
const pointAt = (curve, budget) => curve.points.find((point) => point.budget === budget);

test("a score counts from the budget that pays for it, a task counts once, and the curve ends on the leaderboard", async () => {
  const undone = along({ 0: NAVIGATION, 200: PASS, 500: NAVIGATION, 900: NAVIGATION });
  const results = [solvedAt(300), [undone, solvedAt(201), "error"], failed(1000), solvedAt(700)];
  const report = await reportOf([spender("x/a", results), { agent: "oracle", results: grades("pppp") }]);
  const curve = curveIn(report, "tokens");
  const budgets = [150, 200, 250, 300, 500, 700];
  expect(budgets.map((budget) => pointAt(curve, budget).value)).toEqual([0, 1 / 8, 1 / 4, 1 / 2, 3 / 8, 5 / 8]);
  expect(curve.points.at(-1)).toMatchObject({ budget: 1000, ...report.rows[1].figures.score });
  expect(pointAt(curveIn(report, "dollars"), 0.3).value).toBe(1 / 2);
  expect(report.boards[0].budgets.map(({ name }) => name)).toEqual(times(3, "builtin x/a"));
});

test("a curve is weighted as the score is", async () => {
  const results = [along({ 0: crashGrade(0), 100: crashGrade(3) }), along({ 0: crashGrade(0), 400: crashGrade(3) })];
  const panel = { members: [], difficulty: { "task-0": 1, "task-1": 4 } };
  const report = await reportOf([spender("x/a", results, { kind: "crash", mode: "source" })], { panel });
  expect(pointAt(curveIn(report, "tokens"), 200).value).toBeCloseTo(1 / 5);
});

test("what is not known is a range in every format, and turns that were never counted are left out", async () => {
  const gap = along({ 0: NAVIGATION, 200: null, 600: PASS, 800: PASS });
  const report = await reportOf([spender("x/gap", [gap, solvedAt(100)]), spender("x/old", grades("pn"))]);
  const unsure = { value: null, least: 0.5, most: 1, unknownTrials: 1 };
  expect(pointAt(curveIn(report, "tokens"), 500)).toMatchObject(unsure);
  expect(pointAt(curveIn(report, "tokens", 1), 900)).toMatchObject({ value: null, least: 0, most: 1 });
  expect(pointAt(curveIn(report, "tokens", 1), 1000).value).toBe(0.5);
  expect(report.boards[0].solving[1]).toMatchObject({ tokens: { median: { least: 0, most: 1000 } }, turns: null });

  const tables = ["score-by-tokens", "score-by-turns"];
  for (const text of [
    formatReport(report, tables),
    ...["markdown", "latex"].map((it) => exportReport(report, it, tables)),
  ])
    expect(text).toMatch(/0\.500 to 1\.000.*unknown.*The turns of builtin x\/old are not known/s);
  const [headings, row] = exportReport(report, "csv", tables)
    .split("\n")
    .map((line) => line.split(","));
  expect(["at500", "at500_least", "at500_most"].map((key) => row[headings.indexOf(key)])).toEqual(["", "0.5", "1"]);
});

test("a curve does not go on past a limit that stopped its trials", async () => {
  const stopped = spender("x/short", [failed(200)], { spent: { stop: "token-limit" } });
  const report = await reportOf([spender("x/long", [solvedAt(900)]), stopped]);
  expect(curveIn(report, "tokens", 1)).toMatchObject({ limited: true });
  expect(curveIn(report, "tokens", 1).points.at(-1).budget).toBe(200);
  expect(curveIn(report, "dollars", 1).points.at(-1).budget).toBe(1);
});

test("trials that never solve count in what a solved task takes", async () => {
  const report = await reportOf([
    spender("x/most", [solvedAt(100), solvedAt(200), solvedAt(300), failed(1000), failed(1000)]),
    spender("x/lucky", [solvedAt(100), ...times(4, failed(1000))]),
    spender("x/never", times(5, failed(1000))),
  ]);
  expect(report.boards[0].solving.map(({ tokens }) => tokens)).toMatchObject([
    { median: { least: 300, most: 300, high: null }, perSolved: 2900 / 3 },
    { median: { least: null, most: null }, perSolved: 4200 },
    { median: { least: null, most: null }, perSolved: null },
  ]);
  expect(formatReport(report, ["to-solve"])).toMatch(/lucky +20\.0% +under half solved +4,200/);
});

test("the median of 100 tasks has the interval from the 41st to the 60th", async () => {
  const results = Array.from({ length: 100 }, (_, index) => solvedAt(index + 1));
  const { median } = (await reportOf([spender("x/a", results)])).boards[0].solving[0].tokens;
  expect(median).toEqual({ least: 50, most: 50, low: 41, high: 60 });
});

test("baselines do not saturate a suite, and one agent at 90% does", async () => {
  const baselines = ["oracle", "fuzzer"].map((agent) => ({ agent, results: times(10, PASS) }));
  const below = await reportOf([...baselines, spender("x/a", grades("ppppppppnn"))]);
  expect(below.boards[0].saturation).toBeNull();
  expect(formatReport(below)).not.toMatch(/saturated/i);
  const near = await reportOf([...baselines, spender("x/a", grades("pppppppppn"))]);
  expect(near.boards[0].saturation).toEqual({ contestants: ["builtin x/a"], comparisons: [] });
  expect(exportReport(near, "latex", ["leaderboard"])).toContain("The suite is saturated");
});

test("costs are paired by task, so a small steady gap shows where a noisy one does not", async () => {
  const sizes = [100, 1000, 10_000, 100_000];
  const costing = (model, factors) =>
    spender(
      model,
      sizes.map((size, index) => solvedAt(50, size * factors[index])),
    );
  const unpriced = { model: "x/unpriced", results: times(4, PASS), usage: { inputTokens: 1e6, dollars: null } };
  const contestants = [
    costing("x/noisy", [4, 0.75, 3, 1]),
    costing("x/steady", times(4, 1.5)),
    costing("x/a", times(4, 1)),
  ];
  const { comparisons } = (await reportOf([unpriced, ...contestants])).boards[0].saturation;
  const steady = { value: expect.closeTo(1.5), withinNoise: false };
  expect(comparisons.slice(0, 3)).toMatchObject([
    { contestants: ["builtin x/a", "builtin x/steady"], tokens: steady, dollars: steady },
    { tokens: { value: expect.closeTo(Math.sqrt(3)), withinNoise: true } },
    { tokens: { withinNoise: false }, dollars: null },
  ]);
});

test.each([
  [1, 6],
  [5, 4],
])("a ratio's interval holds the truth 95 times in 100, with %i programs of %i tasks", (programs, tasks) => {
  const random = uniform(1);
  const noise = () => random() + random() + random() - 1.5;
  let held = 0;
  for (let round = 0; round < 1000; round++) {
    const ratios = Array.from({ length: programs }, (_, program) => {
      const shift = programs > 1 ? noise() : 0;
      return Array.from({ length: tasks }, (_, index) => {
        const task = `${program} ${index}`;
        return { in: { program: `${program}`, family: task, task }, value: 3 * Math.exp(shift + noise()), weight: 1 };
      });
    });
    const { low, high } = ratioInterval(ratios.flat());
    if (low <= 3 && high >= 3) held++;
  }
  expect(held).toBeGreaterThan(925);
  expect(held).toBeLessThan(980);
});
