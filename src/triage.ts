import { readFile } from "node:fs/promises";
import { activity, type Context } from "./core/context.js";
import type { Target } from "./core/target.js";
import type { RunOutput } from "./execution/faults/contract.js";
import { Signatures, triage, type Verdict, whyNot } from "./execution/faults/triage.js";
import { subjectOf, withRunner } from "./kinds/subjects.js";
import type { InputFile } from "./targets/inputs.js";

export interface TriagedInput {
  path: string;
  verdict: Verdict;
  /** Null unless the verdict is `new` or `duplicate`. */
  signature: string | null;
  /** Why it is flaky or invalid, or clean although it did not end well. */
  note?: string;
  output?: RunOutput;
}

export async function triageInputs(
  context: Context,
  target: Target,
  files: InputFile[],
  withOutput: boolean,
): Promise<{ inputs: TriagedInput[] }> {
  const subject = await subjectOf(context, target);
  const signatures = new Signatures();
  const inputs: TriagedInput[] = [];
  await activity(context, `Running ${target.name}`, (update) =>
    withRunner(subject, async (runner) => {
      for (const { path } of files) {
        const result = await triage(runner, subject.rules, await readFile(path));
        inputs.push({
          path,
          verdict: signatures.admit(result),
          signature: result.verdict === "crash" ? result.signature : null,
          note: whyNot(result),
          ...(withOutput && { output: result.output }),
        });
        update(`${inputs.length} of ${files.length} inputs`);
      }
    }),
  );
  return { inputs };
}
