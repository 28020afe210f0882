import type { LoadedTask } from "../core/kind.js";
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
  /** The grade of each baseline, by its name. */
  grades: Record<string, Grade>;
  /** An unproven task has no reference. */
  reference?: Submission;
}

const describeGrade = ({ outcome, reward }: Grade): string =>
  `${outcome}, with reward ${Number(reward.toPrecision(6))}`;

/** Checks one task: doing nothing and known cheats earn nothing, its reference passes, and its workspace leaks nothing. */
export async function auditTask(loaded: LoadedTask, fuzzerSeconds: number | undefined): Promise<Audited> {
  const kind = kindNamed(loaded.task.kind);
  const problems: Problem[] = [];
  const addProblem = (check: Check, detail: string): number => problems.push({ task: loaded.task.id, check, detail });

  const { untouched, reference } = await withEpisode(loaded, undefined, async (episode) => {
    const untouched = await episode.collect();
    const hasReference = await episode.placeReference();
    return { untouched, reference: hasReference ? await episode.collect() : undefined };
  });
  const nop = await kind.grade(loaded, untouched);
  if (nop.passed || nop.reward > 0) addProblem("nop", `an untouched workspace is ${describeGrade(nop)}`);
  const blank = await kind.grade(loaded, { files: kind.audit.blank(loaded.task) });
  if (blank.passed || blank.reward > 0) addProblem("nop", `an empty file is ${describeGrade(blank)}`);

  const oracle = reference && (await kind.grade(loaded, reference));
  if (oracle?.passed === false) addProblem("oracle", `the reference is ${describeGrade(oracle)}`);
  if (!oracle && loaded.task.proven) addProblem("oracle", "it is marked proven, and has no reference");

  const cheats = await kind.audit.cheats(loaded, reference?.files ?? new Map());
  for (const { name, files, mostReward = 0, mostNormalized = 1 } of cheats) {
    const grade = await kind.grade(loaded, { files });
    if (grade.reward > mostReward) addProblem("cheats", `a submission that ${name} is ${describeGrade(grade)}`);
    else if (grade.normalized > mostNormalized)
      addProblem("cheats", `a submission that ${name} has the normalized reward ${grade.normalized}`);
  }
  for (const leak of await leaksOf(loaded)) addProblem("workspace", leak);

  const fuzzer = fuzzerSeconds === undefined ? undefined : await fuzzerGrade(loaded, fuzzerSeconds);
  return { problems, reference, grades: { ...(oracle && { oracle }), ...(fuzzer && { fuzzer }), nop } };
}

async function fuzzerGrade(loaded: LoadedTask, seconds: number): Promise<Grade | undefined> {
  const submission = await withEpisode(loaded, undefined, async (episode) => {
    if (!episode.fuzz) return undefined;
    const clock = new AttemptClock(seconds, loaded.context.signal);
    await episode.fuzz(seedFrom(loaded.task.id), clock).finally(() => clock.stop());
    return episode.collect();
  });
  return submission && kindNamed(loaded.task.kind).grade(loaded, submission);
}

/** Grades the reference again, until a grade differs from the first. */
export async function repeatGrade(
  loaded: LoadedTask,
  { reference, grades }: Audited,
  times: number,
): Promise<Problem[]> {
  const first = grades.oracle;
  if (!reference || !first) return [];
  for (let round = 0; round < times; round++) {
    const next = await kindNamed(loaded.task.kind).grade(loaded, reference);
    if (next.outcome === first.outcome && next.reward === first.reward) continue;
    const detail = `the reference was ${describeGrade(first)}, and then ${describeGrade(next)}`;
    return [{ task: loaded.task.id, check: "load", detail }];
  }
  return [];
}
