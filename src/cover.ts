import { readFileSync } from "node:fs";
import { activity, type Context } from "./core/context.js";
import type { Target } from "./core/target.js";
import { type BranchQuery, countersFor } from "./execution/coverage/branch-query.js";
import { hitAny, type InputOutcome } from "./execution/coverage/results.js";
import { coverageTotals, type Totals } from "./execution/coverage/totals.js";
import { sharedExecutor } from "./kinds/coverage.js";
import { coverageOf } from "./languages/registry.js";
import type { InputFile } from "./targets/inputs.js";

/** An input is lost, with its coverage, if it takes the fork server down. */
export type CoveredInput = (InputOutcome | { outcome: "lost" }) & {
  path: string;
  /** Whether the input really took the branch that was asked about. Null if none was. */
  taken: boolean | null;
};

export interface Coverage {
  totals: Totals;
  inputs: CoveredInput[];
}

const INPUTS_BETWEEN_UPDATES = 500;

export async function cover(
  context: Context,
  target: Target,
  files: InputFile[],
  branch?: BranchQuery,
): Promise<Coverage> {
  const map = await coverageOf(target).programMap(context);
  const watched = branch && countersFor(map, branch);
  const executor = await sharedExecutor(context, target);
  const counters = new Float64Array(map.counterCount);
  const inputs: CoveredInput[] = [];
  await activity(context, `Running ${target.name}`, async (update) => {
    for await (const [{ path }, result] of executor.runAll(files, (file) => readFileSync(file.path))) {
      if (!result) {
        inputs.push({ path, outcome: "lost", taken: null });
        continue;
      }
      const { indices, counts } = result;
      for (let i = 0; i < indices.length; i++) {
        const index = indices[i] ?? 0;
        counters[index] = (counters[index] ?? 0) + (counts[i] ?? 0);
      }
      inputs.push({ path, ...result.end, taken: watched ? hitAny(result, watched) : null });
      if (inputs.length % INPUTS_BETWEEN_UPDATES === 0) update(`${inputs.length} of ${files.length} inputs`);
    }
  });
  return { totals: coverageTotals(map.instantiations, counters), inputs };
}
