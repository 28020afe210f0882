import type { Budget } from "../../core/agent.js";
import { DIMENSIONS } from "../../execution/coverage/totals.js";
import { coverageOf } from "../../languages/registry.js";
import { prompt } from "../../support/package-files.js";
import { plural } from "../../support/text.js";
import { formatDuration } from "../../support/units.js";
import { MAX_INPUT_BYTES } from "../../targets/inputs.js";
import { inView } from "../../targets/source-view.js";
import { describeRun, entryPoint } from "../materials.js";
import { describeTokens } from "../token-budget.js";
import { WITH_FUZZER } from "../workspace.js";
import { LIMITS } from "./limits.js";
import { SubmissionQuota } from "./submission.js";
import { percentOf } from "./summary.js";
import type { LoadedArenaTask } from "./task.js";

/** The brief is made from the task and the target alone. It says nothing of the reference. */
export async function writeBrief(
  { context, target, task }: LoadedArenaTask,
  mode: string,
  budget: Budget,
): Promise<string> {
  const { inputs, totals } = task.baseline;
  const entry = entryPoint(target, await coverageOf(target).programMap(context));
  const brief = prompt("arena/task", {
    target: target.name,
    description: target.description ?? "",
    inputs: plural(inputs, "input"),
    totals: DIMENSIONS.map(
      (name) => `- ${name}: ${totals[name].covered} of ${totals[name].count} (${percentOf(totals[name])})`,
    ).join("\n"),
    run: describeRun(target, MAX_INPUT_BYTES),
    harness: entry ? `The entry point is \`${entry.name}\` at \`${inView(target, entry.file)}:${entry.line}\`.` : "",
    means: prompt(mode === WITH_FUZZER ? "arena/with-fuzzer" : "arena/no-fuzzer"),
    room: SubmissionQuota.limits,
    findings: LIMITS.findings,
    time: formatDuration(budget.seconds),
    turns: budget.turns,
    queries: budget.queries,
    tokens: describeTokens(budget),
  });
  return `${brief.trimEnd()}\n`;
}
