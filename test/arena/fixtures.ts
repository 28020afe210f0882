import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { storedInputs as inputsIn } from "../../src/kinds/arena/secrets.js";
import { Suite } from "../../src/suites/suite.js";
import { corpus, fixtureTarget } from "../support/fixtures.js";
import { folder } from "../support/folders.js";

/** The short limit for findings keeps a hang quick to confirm. */
export const maze = (manifest = {}, beside = {}) =>
  fixtureTarget("maze", { limits: { time: "300ms" }, crash: { time: "500ms" }, ...manifest }, beside);

/** A suite with one task, whose baseline is made from `inputs`. */
export async function mazeSuite(branchmark, inputs, referenceTime = 0) {
  const [suite, given] = [join(folder(), "my suite"), corpus(inputs)];
  await branchmark.make({ kind: "arena", targets: [maze()], out: suite, corpus: [given], referenceTime });
  const [task] = await branchmark.tasks(suite);
  const grade = (submission) =>
    branchmark.grade(suite, task.id, Array.isArray(submission) ? corpus(submission) : submission);
  return { suite, task, given, grade };
}

export async function storedInputs(context, suite, task, part) {
  const loaded = await (await Suite.open(suite)).load(context, task.id);
  return (await inputsIn(loaded, part)).map(({ bytes }) => bytes);
}

/** The published formula, in percent. */
export function publishedReward(baseline, final) {
  const percent = ({ covered, count }) => (100 * covered) / count;
  const gains = Object.keys(baseline)
    .filter((name) => percent(baseline[name]) < 100)
    .map((name) => (percent(final[name]) - percent(baseline[name])) / (100 - percent(baseline[name])));
  return gains.reduce((total, gain) => total + Math.min(1, Math.max(0, gain)), 0) / gains.length;
}

/** Runs one trial whose agent is `play`. It gets a function that calls a tool by name, and the assignment. */
export async function playTrial(branchmark, suite, play, terms = {}) {
  const out = terms.out ?? join(folder(), "run");
  let failure: unknown;
  const run = async (assignment) => {
    const call = (name, input = {}) => {
      const tool = assignment.tools.find((candidate) => candidate.name === name);
      return tool.call(tool.input.parse(input), assignment.clock.signal);
    };
    await play(call, assignment).catch((error) => {
      failure = error;
    });
    return "finished";
  };
  const { name = "player", ...rest } = terms;
  await branchmark.run({ suite, agents: [{ name, run }], ...rest, out });
  if (failure) throw failure;
  return { out, ...trialIn(out, name) };
}

export function trialIn(run, agent) {
  const tasks = join(run, "trials", readdirSync(join(run, "trials"))[0]);
  const dir = join(
    tasks,
    readdirSync(tasks).find((name) => name.startsWith(agent)),
  );
  return { dir, trial: JSON.parse(readFileSync(join(dir, "trial.json"), "utf8")) };
}
