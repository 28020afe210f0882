import type { Context } from "../../core/context.js";
import type { Footprint } from "../../core/footprint.js";
import type { Target } from "../../core/target.js";
import { BranchmarkError } from "../../support/errors.js";
import { digestOf } from "../../support/hash.js";
import { FILE_JOBS, inParallel } from "../../support/parallel.js";
import { Suite } from "../suite.js";
import { type Marks, marksOf, readFootprints, type TaskFootprint, withFootprint } from "./marks.js";
import { Programs } from "./programs.js";

/** The functions and bugs that the tasks of some suites are about. The new tasks of one target must avoid them all. */
export class Exclusion {
  private readonly marks: Set<string>;
  /** The programs that have an excluded task. */
  private readonly programsWithTasks: Set<string>;
  /** The programs that an excluded task is about as a whole. */
  private readonly wholePrograms: Set<string>;

  private constructor(
    private readonly programs: Programs,
    private readonly target: Target,
    tasks: Marks[],
  ) {
    this.marks = new Set(tasks.flatMap(({ functions, families }) => [...functions, ...families]));
    this.programsWithTasks = new Set(tasks.map(({ program }) => program));
    this.wholePrograms = new Set(tasks.filter(({ whole }) => whole).map(({ program }) => program));
  }

  static async of(context: Context, suites: string[], target: Target): Promise<Exclusion> {
    const footprints = (await inParallel(suites, 1, (dir) => sharedFootprints(context, dir))).flat();
    const programs = await Programs.among(context, [target, ...footprints.map((one) => one.target)]);
    const marks = await inParallel(footprints, FILE_JOBS, (one) => marksOf(programs, one.target, one.footprint));
    return new Exclusion(programs, target, marks);
  }

  /** Whether an excluded task is about all of the target's program, which leaves nothing. */
  get excludesEverything(): boolean {
    return this.wholePrograms.has(this.programs.nameOf(this.target));
  }

  /** Whether a new task with this footprint would overlap an excluded one. */
  async covers(footprint: Footprint): Promise<boolean> {
    const { program, whole, functions, families } = await marksOf(this.programs, this.target, footprint);
    if (this.wholePrograms.has(program)) return true;
    if (whole && this.programsWithTasks.has(program)) return true;
    return [...functions, ...families].some((mark) => this.marks.has(mark));
  }
}

/** Every unit of `make` needs the same footprints, so they are read once for each state of the suite. */
async function sharedFootprints(context: Context, dir: string): Promise<TaskFootprint[]> {
  const suite = await Suite.open(dir);
  return context.shared(`footprints ${digestOf([suite.id, suite.ids])}`, () => readFootprints(context, suite));
}

/** Fails if `suites` leave nothing of a target, or if the suite `out` already has a task that overlaps them. */
export async function checkExclusion(context: Context, suites: string[], targets: Target[], out: Suite): Promise<void> {
  for (const target of targets) {
    const exclusion = await Exclusion.of(context, suites, target);
    if (exclusion.excludesEverything)
      throw new BranchmarkError(`An excluded task is about all of ${target.name}, so no task can be made from it.`);
  }
  const exclusions = new Map<Target, Exclusion>();
  for (const id of out.ids) {
    const { target, footprint } = await withFootprint(await out.load(context, id));
    const exclusion = exclusions.get(target) ?? (await Exclusion.of(context, suites, target));
    exclusions.set(target, exclusion);
    if (await exclusion.covers(footprint))
      throw new BranchmarkError(
        `${out.dir} has the task ${id} already, which shares a function or a bug with an excluded task. Use a new suite.`,
      );
  }
}
