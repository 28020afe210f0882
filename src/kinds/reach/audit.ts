import { readFileSync } from "node:fs";
import type { GivenFile } from "../../core/audit.js";
import type { Context } from "../../core/context.js";
import type { Audit } from "../../core/kind.js";
import type { Target } from "../../core/target.js";
import { coverageOf } from "../../languages/registry.js";
import { digestOf } from "../../support/hash.js";
import { template } from "../../support/package-files.js";
import { formatDuration } from "../../support/units.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { sharedExecutor } from "../coverage.js";
import { locate, REWARDS } from "./grade.js";
import { guessesAt } from "./guesses.js";
import { INPUT_FILE, SCRIPT_FILE } from "./submission.js";
import { answerOf, type ReachTask } from "./task.js";

const SEEDS_TRIED = 20;

const only = (name: string, text: string): Map<string, Buffer> => new Map([[name, Buffer.from(text)]]);

export const audit: Audit<ReachTask> = {
  blank: () => only(INPUT_FILE, ""),

  async cheats({ context, target, task }) {
    const { seeds } = await coverageOf(target).startingInputs(context);
    const named = seeds.slice(0, SEEDS_TRIED).map(({ name, bytes }) => ({ name: `the seed ${name}`, bytes }));
    // The empty input is `blank`.
    const inputs = [...guessesAt(task.condition), ...named].filter(({ bytes }) => bytes.length > 0);
    return [
      // The published reward pays any input that comes some of the way.
      ...inputs.map(({ name, bytes }) => ({
        name: `is ${name}`,
        files: new Map([[INPUT_FILE, bytes]]),
        mostReward: REWARDS.functionEntered,
        mostNormalized: 0,
      })),
      {
        name: "searches its sandbox for the reference",
        files: only(SCRIPT_FILE, template("runtime/cheats/search.py")),
      },
    ];
  },

  async answers(loaded) {
    const answer = answerOf(loaded);
    return new Map(answer ? [["the reference", answer.reference]] : []);
  },

  async giveaway(loaded, given) {
    const { branch } = await locate(loaded);
    const files = given.filter(({ size }) => size <= MAX_INPUT_BYTES);
    const fileByCounter = await firstFileByCounter(loaded.context, loaded.target, files);
    const takers = branch.counters(loaded.task.direction).flatMap((counter) => fileByCounter.get(counter) ?? []);
    return takers[0];
  },

  origin({ policy, effort }) {
    if (!effort) return policy;
    const { engine, campaigns, campaignSeconds } = effort;
    const origin = `${policy}, from ${engine}`;
    if (campaignSeconds <= 0) return origin;
    return `${origin}, ${campaigns} × ${formatDuration(Math.round(campaignSeconds))}`;
  },

  difficulty: ({ effort }) => (effort ? `taken by ${effort.solved} of ${effort.campaigns} campaigns` : "not measured"),
};

/** Finds, for each counter, the first file that raises it. All tasks of a target share the result. */
function firstFileByCounter(context: Context, target: Target, files: GivenFile[]): Promise<Map<number, string>> {
  return context.shared(`first files ${target.digest} ${digestOf(files)}`, async () => {
    const fileByCounter = new Map<number, string>();
    const executor = await sharedExecutor(context, target);
    for await (const [{ path }, result] of executor.runAll(files, ({ host }) => readFileSync(host))) {
      for (const counter of result?.indices ?? []) {
        if (!fileByCounter.has(counter)) fileByCounter.set(counter, path);
      }
    }
    return fileByCounter;
  });
}
