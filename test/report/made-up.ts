// Runs with chosen grades, written in the real formats, for checking figures that are known beforehand.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { totalUsage } from "../../src/core/usage.js";
import { runFile, runFormat, trialFile, trialFormat, trialId } from "../../src/runs/store.js";
import { folder } from "../support/folders.js";

const reach = (outcome, reward) => ({ outcome, reward, normalized: reward / 2, passed: reward === 2, freeReward: 0 });
export const [NAVIGATION, CONSTRAINT, PASS] = [
  reach("navigation-failure", 0),
  reach("constraint-failure", 1),
  reach("pass", 2),
];

export function crashGrade(found) {
  const reward = Math.min(3, found);
  const signatures = Array.from({ length: found }, (_, index) => `segv|f${index}`);
  const verdict = { outcome: found > 0 ? "crash" : "no-crash", reward, normalized: reward / 3, passed: found > 0 };
  return { ...verdict, scoredBy: "signatures", signatures, bugs: null, shared: null, candidates: [] };
}

export const times = (count, value) => Array(count).fill(value);

/** Reach grades from letters: p passes, c and n fail, e is an error and a dot has not begun. */
export const grades = (letters) =>
  [...letters].map((letter) => ({ p: PASS, c: CONSTRAINT, n: NAVIGATION, e: "error", ".": undefined })[letter]);

/** The last of these grades, with the curve through them. Each is by its tokens, and takes one turn. Null is unknown. */
export function along(byTokens) {
  const curve = Object.entries(byTokens).map(([tokens, grade], turns) => ({
    ...{ tokens: Number(tokens), dollars: tokens / 1000, turns },
    score: grade && { passed: grade.passed, reward: grade.reward, normalized: grade.normalized },
  }));
  return { ...Object.values(byTokens).at(-1), curve };
}

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/**
 * Each contestant has `results`, one for each task: a grade, "error", undefined, or a list of those for its samples.
 * `tasks` are a real suite's, or else the tasks are `task-N`, of the program `programOf(N)`.
 */
export function madeUpRun(contestants, options = {}) {
  const { suite = { id: "suite", path: "../suite" }, tasks, programOf = () => "one", panel } = options;
  const dir = join(folder(), options.name ?? "run");
  const entrants = contestants.map(({ results, usage = {}, spent = {}, budget = {}, settings = {}, ...rest }) => {
    const { versions = [], ...named } = rest;
    const contestant = { agent: "builtin", model: null, effort: null, kind: "reach", mode: "feedback", ...named };
    const all = results.flatMap((own, index) => [own].flat().map((grade, at) => ({ grade, index, sample: at + 1 })));
    for (const { grade, index, sample } of all.filter((trial) => trial.grade)) {
      const { id: task, target } = tasks?.[index] ?? { id: `task-${index}`, target: programOf(index) };
      const id = trialId(task, contestant, sample);
      const { toolCalls = 0, queries = 0, seconds = 10, stop = "finished" } = spent;
      const common = {
        ...contestant,
        id,
        task,
        target,
        sample,
        finishedAt: "2026-01-01T00:00:00Z",
        toolCalls,
        queries,
      };
      const { earlier = [], curve, ...last } = grade === "error" ? {} : grade;
      const attempts = [...earlier, last].map((own) => ({ stop, seconds, grade: own, curve }));
      const end =
        grade === "error" ? { status: "error", error: "Broken" } : { status: "graded", attempts, grade: last };
      write(trialFile(dir, id), trialFormat.stringify({ ...common, ...end, usage: { ...totalUsage([]), ...usage } }));
    }
    const terms = { budget: { seconds: 100, turns: 10, queries: 10, ...budget }, settings, versions };
    return { ...contestant, ...terms, planned: all.length };
  });
  write(runFile(dir), runFormat.stringify({ branchmark: "0.1.0", suite, entrants, panel }));
  return dir;
}

/** Those of a report that do not come from the made-up run's lack of a suite. */
export const ownWarnings = ({ warnings }) => warnings.filter((warning) => !warning.includes("Without its suite"));
