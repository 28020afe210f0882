import { join } from "node:path";
import { type Agent, type Budget, StopReason } from "../core/agent.js";
import type { TaskInHand, TaskKind } from "../core/kind.js";
import type { Attempt, Contestant, Trial } from "../core/trial.js";
import { BranchmarkError, FatalError, messageOf, throwIfCancelled } from "../support/errors.js";
import { listIfPresent, makeDir, removeTree, writeAtomic } from "../support/files.js";
import { seedFrom } from "../support/hash.js";
import { validate } from "../support/validation.js";
import { AttemptClock } from "./clock.js";
import { trialDir, trialFile, trialFormat } from "./store.js";
import { startTranscript, type Transcript } from "./transcript.js";

export interface TrialPlan {
  id: string;
  kind: TaskKind;
  agent: Agent;
  contestant: Contestant;
  budget: Budget;
  sample: number;
}

export const submissionFolder = (attempt: number): string => (attempt === 1 ? "submission" : `submission-${attempt}`);

/** Runs and stores one trial. A failure of ours is stored as an error; a cancelled trial is not stored at all. */
export async function runTrial(held: TaskInHand, plan: TrialPlan, run: string): Promise<Trial> {
  const dir = await makeDir(trialDir(run, plan.id));
  for (const name of await listIfPresent(dir)) if (name.startsWith("submission")) await removeTree(join(dir, name));
  const transcript = await startTranscript(dir);
  const store = async (
    result: Pick<Trial & { status: "graded" }, "status" | "attempts" | "grade"> | { status: "error"; error: string },
  ): Promise<Trial> => {
    const { id, contestant, sample } = plan;
    const trial = {
      id,
      ...contestant,
      task: held.task.id,
      target: held.target.name,
      sample,
      ...result,
      ...transcript.spent(),
      finishedAt: new Date().toISOString(),
    };
    await trialFormat.write(trialFile(run, id), trial);
    return trial;
  };

  const attempts: Attempt[] = [];
  const { seconds, attempts: most = plan.kind.attempts } = plan.budget;
  let secondsLeft = seconds * (plan.kind.trialTime ?? most);
  let last: Attempt;
  try {
    do {
      const budget = { ...plan.budget, seconds: Math.min(seconds, secondsLeft) };
      last = await runAttempt(held, { ...plan, budget }, attempts.length + 1, transcript, dir);
      secondsLeft -= last.seconds;
    } while (attempts.push(last) < most && !last.grade.passed && secondsLeft > 0);
  } catch (error) {
    throwIfCancelled(held.context.signal);
    const trial = await store({ status: "error", error: messageOf(error) });
    if (error instanceof FatalError) throw error;
    return trial;
  }
  return store({ status: "graded", attempts, grade: last.grade });
}

function runAttempt(
  held: TaskInHand,
  { id, kind, agent, contestant, budget }: TrialPlan,
  attempt: number,
  { record }: Transcript,
  dir: string,
): Promise<Attempt> {
  const { context } = held;
  return context.cache.withScratch(async (scratch) => {
    record({ type: "attempt", attempt });
    const episode = await kind.begin(held, { mode: contestant.mode, budget, dir: scratch, record });
    const { brief, tools, workspace, answer, remind, placeReference, fuzz } = episode;
    const clock = new AttemptClock(budget.seconds, context.signal);
    let reason: unknown;
    try {
      reason = await agent.run({
        brief,
        tools,
        workspace,
        answer,
        remind,
        budget,
        clock,
        record,
        seed: seedFrom(id, attempt),
        baselines: { placeReference, fuzz },
      });
    } finally {
      clock.stop();
    }
    throwIfCancelled(context.signal);
    const stop = validate(
      StopReason,
      reason,
      (problem) => new BranchmarkError(`The agent ${agent.name} gave no stop reason: ${problem}`),
    );

    const submission = await episode.collect();
    const kept = join(dir, submissionFolder(attempt));
    await makeDir(kept);
    for (const [name, bytes] of submission.files) await writeAtomic(join(kept, name), bytes);
    return {
      stop,
      seconds: Number(clock.secondsUsed().toFixed(3)),
      refused: submission.refused,
      grade: await kind.grade(held, submission),
    };
  });
}
