import { z } from "zod";
import type { LoadedTask, NewTask } from "../../core/kind.js";
import { type Files, TaskFields } from "../../core/task.js";
import { WitnessTask } from "../witness/public.js";

export const HuntTask = TaskFields.extend({
  /** Each is a witness task of depth 0. The brief shows only how many there are. */
  bugs: z.array(WitnessTask).min(1),
  /** The length of the project's production code. */
  lines: z.int(),
  /** Its size without comments and spaces. */
  codeBytes: z.int(),
  /** How many test files may be handed in. */
  mostTests: z.int(),
  /** The limits for one run of a test. */
  limits: WitnessTask.shape.limits,
});
export type HuntTask = z.infer<typeof HuntTask>;
export type LoadedHuntTask = LoadedTask<HuntTask>;

export type Bug = NewTask<WitnessTask>;

const prefixOf = (index: number): string => `${index + 1}-`;

export function packSecrets(bugs: Bug[]): Files {
  const named = bugs.flatMap(({ secrets }, index) =>
    [...secrets].map(([name, bytes]) => [prefixOf(index) + name, bytes] as const),
  );
  return new Map(named);
}

export function bugsOf({ task, secrets }: NewTask<HuntTask>): Bug[] {
  return task.bugs.map((bug, index) => {
    const prefix = prefixOf(index);
    const own = [...secrets].filter(([name]) => name.startsWith(prefix));
    return { task: bug, secrets: new Map(own.map(([name, bytes]) => [name.slice(prefix.length), bytes])) };
  });
}
