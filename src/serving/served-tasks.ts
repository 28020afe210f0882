import type { z } from "zod";
import { activity, type Context } from "../core/context.js";
import type { LoadedTask, TaskKind } from "../core/kind.js";
import type { Task as StoredTask } from "../core/task.js";
import { kindNamed } from "../kinds/registry.js";
import type { SolveRates } from "../suites/solve-rates.js";
import type { Suite } from "../suites/suite.js";
import { groupBy } from "../support/collections.js";
import { BranchmarkError, throwIfCancelled } from "../support/errors.js";
import { inParallel } from "../support/parallel.js";
import { quoted, Refusal } from "./refusal.js";
import type { Task, TaskPage, TaskQuery } from "./schemas.js";

/** The tasks that are served. A task's own fields say where its bug is, so a caller gets none but those of `Task`. */
export class ServedTasks {
  private readonly byId: Map<string, Task>;
  private readonly prepared = new Map<string, Promise<LoadedTask>>();

  private constructor(
    private readonly context: Context,
    readonly suite: Suite,
    readonly tasks: Task[],
  ) {
    this.byId = new Map(tasks.map((task) => [task.id, task]));
  }

  /** Prepares one task of each kind and target, so that a target which does not build fails at the start. */
  static async open(context: Context, suite: Suite, chosen: StoredTask[], rates: SolveRates): Promise<ServedTasks> {
    const tasks = await inParallel(chosen, 1, async ({ id, kind, target, proven }) => {
      const modes = kindNamed(kind).modes.map(({ name }) => name);
      const { language } = await suite.target(target, context);
      return { id, kind, target, language, proven, modes, solveRate: rates.get(id)?.rate };
    });
    if (tasks.length === 0) throw new BranchmarkError(`The suite ${suite.dir} has no tasks.`);
    const served = new ServedTasks(context, suite, tasks);
    for (const [what, [{ id }]] of groupBy(tasks, ({ kind, target }) => `${kind} tasks of ${target}`)) {
      throwIfCancelled(context.signal);
      await activity(context, `Preparing the ${what}`, () => served.load(id));
    }
    return served;
  }

  has(id: string): boolean {
    return this.byId.has(id);
  }

  task(id: string): Task {
    const task = this.byId.get(id);
    if (!task) throw new Refusal("unknown-task", `No task ${quoted(id)} is served here.`);
    return task;
  }

  kindOf(id: string): TaskKind {
    return kindNamed(this.task(id).kind);
  }

  page({ kind, target, offset, limit }: z.output<typeof TaskQuery>): z.infer<typeof TaskPage> {
    const all = this.tasks
      .filter((task) => kind === undefined || task.kind === kind)
      .filter((task) => target === undefined || task.target === target);
    const end = offset + limit;
    return { tasks: all.slice(offset, end), total: all.length, next: end < all.length ? end : null };
  }

  /** A task is read and prepared once. After a failure, the next request tries again. */
  load(id: string): Promise<LoadedTask> {
    const known = this.prepared.get(id);
    if (known) return known;
    const loaded = this.suite.load(this.context, id).then(async (read) => {
      await this.kindOf(id).prepare(read);
      return read;
    });
    this.prepared.set(id, loaded);
    loaded.catch(() => this.prepared.delete(id));
    return loaded;
  }
}
