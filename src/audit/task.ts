import type { TaskInHand } from "../core/kind.js";
import type { Grade, Submission } from "../core/task.js";
import { kindNamed } from "../kinds/registry.js";
import { AttemptClock } from "../runs/clock.js";
import { withEpisode } from "../suites/episodes.js";
import { seedFrom } from "../support/hash.js";
import { leaksOf } from "./workspace.js";

/** `files`: the suite's own are damaged. `error`: a failure of the machine, or of Branchmark, left the task unchecked. */
export type Check = "files" | "keys" | "oracle" | "nop" | "cheats" | "workspace" | "load" | "error";

export interface Problem {
  task: string;
  check: Check;
  detail: string;
}

export interface Audited {
  problems: Problem[];
  /** By baseline. */
  grades: Record<string, Grade>;
  /** None for an unproven task. */
  reference?: Submission;
}

const said = ({ outcome, reward }: Grade): string => `${outcome}, with reward ${Number(reward.toPrecision(6))}`;

export async function auditTask(held: TaskInHand, fuzzerSeconds: number | undefined): Promise<Audited> {
  const kind = kindNamed(held.task.kind);
  const problems: Problem[] = [];
  const found = (check: Check, detail: string): number => problems.push({ task: held.task.id, check, detail });

  const [untouched, reference] = await withEpisode(
    held,
    undefined,
    async (episode) =>
      [await episode.collect(), (await episode.placeReference()) ? await episode.collect() : undefined] as const,
  );
  const nop = await kind.grade(held, untouched);
  if (nop.passed || nop.reward > 0) found("nop", `an untouched workspace is ${said(nop)}`);
  const blank = await kind.grade(held, { files: kind.audit.blank(held.task) });
  if (blank.passed || blank.reward > 0) found("nop", `an empty file is ${said(blank)}`);

  const oracle = reference && (await kind.grade(held, reference));
  if (oracle?.passed === false) found("oracle", `the reference is ${said(oracle)}`);
  if (!oracle && held.task.proven) found("oracle", "it is marked proven, and has no reference");

  for (const { name, files, mostReward = 0, mostNormalized = 1 } of await kind.audit.cheats(
    held,
    reference?.files ?? new Map(),
  )) {
    const grade = await kind.grade(held, { files });
    if (grade.reward > mostReward) found("cheats", `a submission that ${name} is ${said(grade)}`);
    else if (grade.normalized > mostNormalized)
      found("cheats", `a submission that ${name} has the normalized reward ${grade.normalized}`);
  }
  for (const leak of await leaksOf(held)) found("workspace", leak);

  const fuzzer = fuzzerSeconds === undefined ? undefined : await fuzzerGrade(held, fuzzerSeconds);
  return { problems, reference, grades: { ...(oracle && { oracle }), ...(fuzzer && { fuzzer }), nop } };
}

async function fuzzerGrade(held: TaskInHand, seconds: number): Promise<Grade | undefined> {
  const submission = await withEpisode(held, undefined, async (episode) => {
    if (!episode.fuzz) return undefined;
    const clock = new AttemptClock(seconds, held.context.signal);
    await episode.fuzz(seedFrom(held.task.id), clock).finally(() => clock.stop());
    return episode.collect();
  });
  return submission && kindNamed(held.task.kind).grade(held, submission);
}

/** Grades the reference again, until a grade differs from the first. */
export async function repeatGrade(held: TaskInHand, { reference, grades }: Audited, times: number): Promise<Problem[]> {
  const first = grades.oracle;
  for (let round = 0; reference && first && round < times; round++) {
    const next = await kindNamed(held.task.kind).grade(held, reference);
    if (next.outcome !== first.outcome || next.reward !== first.reward)
      return [
        { task: held.task.id, check: "load", detail: `the reference was ${said(first)}, and then ${said(next)}` },
      ];
  }
  return [];
}
