import { activity, type Context } from "../../core/context.js";
import { type Footprint, shortName } from "../../core/footprint.js";
import type { LoadedTask } from "../../core/kind.js";
import type { Target } from "../../core/target.js";
import type { Task } from "../../core/task.js";
import { kindNamed } from "../../kinds/registry.js";
import { throwIfCancelled } from "../../support/errors.js";
import { FILE_JOBS, inParallel } from "../../support/parallel.js";
import type { Suite } from "../suite.js";
import type { Programs } from "./programs.js";

/** A task with its footprint: the functions and bugs that it is about. */
export interface TaskFootprint {
  task: Task;
  target: Target;
  footprint: Footprint;
}

/** A footprint as strings that can be compared across targets. Two tasks overlap if they have a string in common. */
export interface Marks {
  program: string;
  /** Whether the task is about all of its program. */
  whole: boolean;
  functions: string[];
  /** The names of the task's bugs. A bug family is what `split --by family` keeps on one side. */
  families: string[];
}

export async function withFootprint(loaded: LoadedTask): Promise<TaskFootprint> {
  return { task: loaded.task, target: loaded.target, footprint: await kindNamed(loaded.task.kind).footprint(loaded) };
}

export function readFootprints(context: Context, suite: Suite): Promise<TaskFootprint[]> {
  return activity(context, `Reading ${suite.dir}`, () =>
    inParallel(suite.ids, FILE_JOBS, async (id) => {
      throwIfCancelled(context.signal);
      return withFootprint(await suite.load(context, id));
    }),
  );
}

/**
 * A function gets a mark for each way to recognise it. A false overlap only makes a split a little coarser, whereas a
 * missed one leaks test tasks into training.
 */
export async function marksOf(programs: Programs, target: Target, footprint: Footprint): Promise<Marks> {
  const program = programs.nameOf(target);
  const functions: string[] = [];
  const places = footprint.functions === "all" ? [] : footprint.functions;
  for (const place of places) {
    functions.push(`function ${place.name} of ${program}`, `function ${shortName(place)} of ${program}`);
    // Programs that are otherwise unlike can hold a copy of the same file.
    const digest = await programs.digestOf(target, place.file);
    if (digest) functions.push(`function ${shortName({ ...place, file: digest })}`);
  }
  const families = footprint.families.map((family) => `family ${family} of ${program}`);
  return { program, whole: footprint.functions === "all", functions, families };
}
