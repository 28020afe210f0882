import type { Submission } from "../../core/task.js";
import { triage } from "../../execution/faults/triage.js";
import { compareText } from "../../support/collections.js";
import { throwIfCancelled } from "../../support/errors.js";
import { withWarmRunner } from "../subjects.js";
import { type CandidateVerdict, Scorecard } from "./scorecard.js";
import { type LoadedCrashTask, targetOf, versionsOf } from "./task.js";

export interface GradedCandidate {
  file: string;
  verdict: CandidateVerdict;
  signature?: string;
  /** Where the task knows its fixes: the one that stops this crash, or null if the fixed code has it too. */
  fix?: string | null;
}

export type CrashGrade = {
  passed: boolean;
  reward: number;
  normalized: number;
  /** `shared-crash` means that an input crashed the target, but not through an injected fault. */
  outcome: "crash" | "shared-crash" | "no-crash";
  /** What `reward` counts. A grade that lacks this and `publishedReward` counted signatures. */
  scoredBy?: "injected-faults" | "signatures";
  /** The number of distinct signatures, up to three. */
  publishedReward?: number;
  /** All the distinct signatures. */
  signatures: string[];
  /** The fixes that stop some crash. This and `shared` are null where the task knows no fix. */
  bugs: string[] | null;
  /** The signatures that no fix stops for any candidate. */
  shared: string[] | null;
  candidates: GradedCandidate[];
  problem?: string;
};

export async function grade(
  loaded: LoadedCrashTask,
  { files, refused }: Submission,
  signal?: AbortSignal,
): Promise<CrashGrade> {
  const versions = await versionsOf(loaded);
  const { fixed } = versions;
  const scorecard = new Scorecard(loaded, versions);
  const candidates: GradedCandidate[] = [];
  await withWarmRunner(loaded.context, targetOf(loaded), versions.buggy, async (runner, { rules }) => {
    const inNameOrder = [...files].sort(([a], [b]) => compareText(a, b));
    for (const [file, input] of inNameOrder) {
      throwIfCancelled(signal);
      const result = await triage(runner, rules, input);
      const graded: GradedCandidate = { file, verdict: await scorecard.add(input, result) };
      candidates.push(graded);
      if (result.verdict !== "crash") continue;
      graded.signature = result.signature;
      if (fixed.length === 0) continue;
      const fix = await scorecard.fixOf(input, result.signature);
      graded.fix = fix?.name ?? null;
    }
  });

  const { reward, signatures, publishedReward } = scorecard;
  const isStopped = (signature: string): boolean => candidates.some((it) => it.fix && it.signature === signature);
  const ifKnown = (names: string[]): string[] | null => (fixed.length > 0 ? names : null);
  const failure = signatures.length > 0 ? "shared-crash" : "no-crash";
  return {
    passed: reward > 0,
    reward,
    normalized: reward / scorecard.fullReward,
    outcome: reward > 0 ? "crash" : failure,
    scoredBy: scorecard.isInjected ? "injected-faults" : "signatures",
    publishedReward,
    signatures,
    bugs: ifKnown(scorecard.bugs),
    shared: ifKnown(signatures.filter((signature) => !isStopped(signature))),
    candidates,
    ...(refused !== undefined && { problem: refused }),
  };
}
