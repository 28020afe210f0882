import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { folder } from "../support/folders.js";
import { startMockModel } from "../support/mock-model.js";
import { storedTrials } from "../support/trials.js";

export const shell = (command, tool = "shell") => ({ tool, input: { command } });

/** Runs one trial of the built-in agent, whose model plays `script`. */
export async function scriptedTrial(branchmark, suite, script, terms = {}) {
  const mock = await startMockModel(script);
  onTestFinished(mock.stop);
  const out = join(folder(), "run");
  const model = { models: ["openai-compatible/scripted"], baseUrl: mock.url };
  await branchmark.run({ suite, agents: ["builtin"], ...model, turns: script.length, ...terms, out });
  const [stored] = await storedTrials(out);
  return { out, ...stored, curve: stored.trial.attempts[0].curve };
}

/** What a curve has in place after each number of turns, from 0 to its end. */
export const scoresByTurn = (curve) =>
  Array.from({ length: curve.at(-1).turns + 1 }, (_, turns) => curve.findLast((step) => step.turns <= turns).score);

export const rewardsByTurn = (curve) => scoresByTurn(curve).map((score) => score?.reward ?? null);

/** Holds the curve of one trial to the grades of further trials, each stopped after another number of turns. */
export async function trueCurve(branchmark, suite, script, terms = {}) {
  const whole = await scriptedTrial(branchmark, suite, script, terms);
  const scores = scoresByTurn(whole.curve);
  expect(scores).toHaveLength(script.length + 1);
  for (let turns = 1; turns < script.length; turns++) {
    const { trial } = await scriptedTrial(branchmark, suite, script, { ...terms, turns });
    expect(trial.grade, `after ${turns} turns`).toMatchObject(scores[turns]);
  }
  return whole;
}

/** An agent of the library that announces each model call. A move is a shell command, and the tokens of its call. */
export const announcing = (name, moves) => ({
  name,
  async run({ beginCall, tools, clock }) {
    for (const [command, tokens = 10] of moves) {
      const call = await beginCall();
      call.record(usageOf(tokens));
      await tools[0].call({ command }, clock.signal);
    }
    return "finished";
  },
});

export const usageOf = (tokens, more = {}) => ({
  type: "usage",
  usage: { inputTokens: tokens, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0, dollars: tokens / 100 },
  ...more,
});
