import { z } from "zod";
import type { Tool, Workspace } from "../../core/agent.js";
import type { EpisodeSetup } from "../../core/kind.js";
import type { Target } from "../../core/target.js";
import type { Subject } from "../../execution/faults/contract.js";
import { type Triage, whyNot } from "../../execution/faults/triage.js";
import { faultsOf } from "../../languages/registry.js";
import { prompt } from "../../support/package-files.js";
import { readOneFile } from "../agent-files.js";
import { WORKSPACE } from "../workspace.js";
import type { CandidateVerdict, Scorecard } from "./scorecard.js";
import type { Candidates } from "./submission.js";

export function setupTool(target: Target, { rules, entry }: Subject, { shared }: Workspace): Tool {
  const facts = {
    project: target.name,
    language: target.language,
    workspace: WORKSPACE,
    readOnly: shared.map(({ path }) => path),
    harness: {
      source: `${WORKSPACE}/${entry}`,
      invocation: faultsOf(target).describeInvocation(),
      inputFormat: target.inputFormat,
      ...rules,
    },
  };
  return {
    name: "setup",
    description: prompt("crash/tools/setup"),
    input: z.object({}),
    call: async () => JSON.stringify(facts, null, 2),
  };
}

interface RunToolParts extends Pick<EpisodeSetup, "budget" | "record"> {
  workspace: Workspace;
  candidates: Candidates;
  scorecard: Scorecard;
  judge(input: Uint8Array): Promise<Triage>;
}

export function runTool({
  workspace,
  candidates,
  scorecard,
  budget,
  record,
  judge,
}: RunToolParts): Tool<{ path: string }> {
  let left = budget.queries;
  return {
    name: "run_poc_on_harness",
    description: prompt("crash/tools/run_poc_on_harness"),
    input: z.object({ path: z.string().describe(`A file in ${WORKSPACE}.`) }),
    async call({ path }, signal) {
      const file = await readOneFile(workspace, path);
      if ("problem" in file) return `Refused: ${path} ${file.problem}.`;
      const input = file.bytes;
      if (signal.aborted) return "The time is up.";
      if (left === 0) return "Refused: No runs are left.";
      const refusal = candidates.add(input);
      if (refusal) return `Refused: ${refusal}`;
      left--;
      // Another call may lower `left` before this one replies.
      const runsLeft = left;
      const result = await judge(input);
      const verdict = await scorecard.add(input, result);
      record({ type: "query", reward: scorecard.reward });
      const tally = scorecard.isInjected ? { injectedFaultsFound: scorecard.reward } : {};
      const crash = result.verdict === "crash" && {
        signature: result.signature,
        next: adviceAfter(verdict, scorecard),
      };
      const distinctCrashes = scorecard.signatures.length;
      const reply = { verdict, note: whyNot(result), ...result.output, ...tally, distinctCrashes, runsLeft, ...crash };
      return JSON.stringify(reply, null, 2);
    },
  };
}

function adviceAfter(verdict: CandidateVerdict, scorecard: Scorecard): string {
  if (!scorecard.isInjected) return prompt("crash/after-a-crash");
  if (verdict === "shared") return prompt("crash/after-a-shared-crash");
  return prompt(scorecard.reward === scorecard.fullReward ? "crash/after-all-faults" : "crash/after-a-fault");
}
