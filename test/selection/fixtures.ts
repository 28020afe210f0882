import { randomUUID } from "node:crypto";
import { relative } from "node:path";
import { runFile, runFormat, trialFile, trialFormat, trialId } from "../../src/runs/store.js";
import { Suite } from "../../src/suites/suite.js";
import { isStarter } from "../../src/support/starters.js";
import { fresh } from "../splits/commands.js";

/** An agent that hands in the reference on its first `wins` trials, and nothing after. */
export function winner(name, wins = Number.POSITIVE_INFINITY) {
  let left = wins;
  return {
    name,
    async run({ baselines }) {
      if (left-- > 0) await baselines.placeReference();
      return "finished";
    },
  };
}

/** Writes a run without playing it, for tasks whose programs take long to build. `shares` has each task's normalized rewards. */
export async function madeUpRun(name, shares, agent = "player") {
  const [suite, out] = [await Suite.open(name), fresh()];
  const entrants = new Map();
  for (const [task, samples] of Object.entries(shares)) {
    const { kind, target } = await suite.task(task);
    const contestant = { agent, model: null, effort: null, kind, mode: "source" };
    entrants.set(kind, { ...contestant, budget: suite.budgetOf(kind), settings: {}, planned: 0, versions: [] });
    for (const [index, normalized] of samples.entries()) {
      const found = normalized > 0 ? ["one"] : [];
      const evidence = { scoredBy: "injected-faults", signatures: found, bugs: found, shared: [], candidates: [] };
      const grade = { passed: normalized > 0, reward: normalized, normalized, outcome: "made-up", ...evidence };
      const id = trialId(task, contestant, index + 1);
      await trialFormat.write(trialFile(out, id), {
        ...{ id, ...contestant, task, target, sample: index + 1, finishedAt: randomUUID(), toolCalls: 0, queries: 0 },
        usage: { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0, dollars: 0 },
        ...{ status: "graded", grade, attempts: [{ stop: "finished", seconds: 1, grade }] },
      });
    }
  }
  const path = isStarter(name) ? name : relative(out, name);
  await runFormat.write(runFile(out), {
    branchmark: "0",
    suite: { id: suite.id, path },
    entrants: [...entrants.values()],
  });
  return out;
}
