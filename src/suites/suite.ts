import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { z } from "zod";
import type { Budget } from "../core/agent.js";
import type { Context } from "../core/context.js";
import type { LoadedTask, NewTask } from "../core/kind.js";
import { Panel } from "../core/panel.js";
import type { Target } from "../core/target.js";
import { type Files, type Task, TaskFields } from "../core/task.js";
import { KINDS, kindNamed } from "../kinds/registry.js";
import { openBundle } from "../loading/bundle.js";
import { BranchmarkError, choose } from "../support/errors.js";
import { createAtomic, readLimited, removeTree, statIfPresent, unlessMissing, writeAtomic } from "../support/files.js";
import { escapeForGit, keepWholeInGit } from "../support/git-proof.js";
import { digestOf, sha256 } from "../support/hash.js";
import { FILE_JOBS, inParallel } from "../support/parallel.js";
import { suiteFolder } from "../support/starters.js";
import { MAX_STORED_BYTES, StoredFormat } from "../support/stored.js";
import { decodeText } from "../support/text.js";
import { InnerPath, Name, Sha256 } from "../support/validation.js";
import { DefaultBudget, type DefaultBudgets } from "./budgets.js";
import { restoreBundle, storeBundle } from "./stored-bundle.js";

/** A task's entry in `suite.json`. With its digests, a suite that was damaged or edited gives an error and never a different verdict. */
const Listing = TaskFields.pick({ id: true, kind: true, target: true }).extend({
  digest: Sha256,
  secrets: z.array(InnerPath),
  secretsDigest: Sha256,
});
type Listing = z.infer<typeof Listing>;

const Index = z.object({
  id: z.uuid(),
  targets: z.array(z.object({ name: Name, digest: Sha256 })),
  tasks: z.array(Listing),
  panel: Panel.optional(),
  budgets: z.record(z.string(), DefaultBudget).optional(),
});
type Index = z.infer<typeof Index>;

/** Version 2 added `budgets`, which an earlier release would ignore. A suite without them is written as version 1. */
const indexFormat = new StoredFormat("suite", 2, Index, 1);
const plainIndexFormat = new StoredFormat("suite", 1, Index);

function taskFormat(kind: string): StoredFormat<Task> {
  const { taskVersion = 1, schema } = kindNamed(kind);
  return new StoredFormat(`${kind}-task`, taskVersion, schema, 1);
}

/** A JSON file counts by its text, so that its line endings or a byte order mark do not change the digest. */
function digestSecrets(secrets: Files): string {
  const digests = [...secrets].map(([name, bytes]) => {
    const content = name.endsWith(".json") ? decodeText(bytes) : bytes;
    return [name, sha256(content)];
  });
  return digestOf(Object.fromEntries(digests));
}

/** A folder of tasks. `suite.json` is written last, so a task that it lists is whole. */
export class Suite {
  private readonly targets = new Map<string, Promise<Target>>();
  private readonly listings: Map<string, Listing>;
  private saved: Promise<void> = Promise.resolve();

  private constructor(
    /** The suite as the user named it: a path, or a starter's name. */
    readonly name: string,
    readonly dir: string,
    private readonly index: Index,
  ) {
    this.listings = new Map(index.tasks.map((listing) => [listing.id, listing]));
  }

  static async open(name: string): Promise<Suite> {
    const dir = suiteFolder(name);
    const path = join(dir, "suite.json");
    const index = await indexFormat.readIfPresent(path);
    if (!index) {
      if (await statIfPresent(dir)) throw new BranchmarkError(`${dir} is not a suite: it has no suite.json.`);
      throw new BranchmarkError(`The suite ${dir} does not exist.`);
    }
    const isKind = (text: string): boolean => KINDS.some((kind) => kind.name === text);
    const unknown = index.tasks.find((task) => !isKind(task.kind));
    if (unknown)
      throw new BranchmarkError(`${path} lists a task of kind "${unknown.kind}", which this Branchmark does not know.`);
    const stray = Object.keys(index.budgets ?? {}).find((key) => !isKind(key));
    if (stray !== undefined)
      throw new BranchmarkError(`${path} has a budget for "${stray}", which is no kind of task.`);
    return new Suite(name, dir, index);
  }

  /** The caller holds the folder's lock. */
  static async openOrCreate(dir: string): Promise<Suite> {
    await keepWholeInGit(dir, "suite");
    if (!(await statIfPresent(join(dir, "suite.json"))))
      await plainIndexFormat.write(join(dir, "suite.json"), { id: randomUUID(), targets: [], tasks: [] });
    return Suite.open(dir);
  }

  get id(): string {
    return this.index.id;
  }

  get ids(): string[] {
    return this.index.tasks.map(({ id }) => id);
  }

  /** The tasks of these targets, or all tasks if none is named. */
  idsOf(targets: string[]): string[] {
    for (const name of targets) choose(`target of ${this.name}`, name, this.index.targets);
    return this.index.tasks
      .filter(({ target }) => targets.length === 0 || targets.includes(target))
      .map(({ id }) => id);
  }

  get kinds(): string[] {
    return [...new Set(this.index.tasks.map(({ kind }) => kind))];
  }

  get budgets(): DefaultBudgets {
    return this.index.budgets ?? {};
  }

  /** What a task of this kind gets where the user gives no other limit. */
  budgetOf(kind: string): Budget {
    return { ...kindNamed(kind).budget, ...this.budgets[kind] };
  }

  setBudgets(budgets: DefaultBudgets): Promise<void> {
    this.index.budgets = Object.keys(budgets).length > 0 ? budgets : undefined;
    return this.save();
  }

  get panel(): Panel | undefined {
    return this.index.panel;
  }

  setPanel(panel: Panel): Promise<void> {
    this.index.panel = panel;
    return this.save();
  }

  tasks(only: (task: Pick<Task, "id" | "kind" | "target">) => boolean = () => true): Promise<Task[]> {
    return inParallel(this.index.tasks.filter(only), FILE_JOBS, ({ id }) => this.task(id));
  }

  async task(id: string): Promise<Task> {
    const listing = this.listing(id);
    const path = join(this.dir, "tasks", `${id}.json`);
    const task = await taskFormat(listing.kind).read(path);
    if (digestOf(task) !== listing.digest) throw changed(path);
    return task;
  }

  /** Loads a task with its answers and its target, and checks each against its digest. */
  async load(context: Context, id: string): Promise<LoadedTask> {
    const task = await this.task(id);
    const listing = this.listing(id);
    const secrets = new Map<string, Buffer>();
    for (const name of listing.secrets) secrets.set(name, await this.readSecret(id, name));
    if (digestSecrets(secrets) !== listing.secretsDigest) throw changed(this.secretsDir(id));
    return { context, task, secrets, target: await this.target(task.target, context) };
  }

  target(name: string, context: Context): Promise<Target> {
    const opened = this.targets.get(name) ?? this.openTarget(name, context);
    this.targets.set(name, opened);
    return opened;
  }

  workDir(target: string, kind: string): string {
    return join(this.dir, "private/work", target, kind);
  }

  /** Copies a target into the suite. One of the same name is replaced only while it has no tasks. */
  async addTarget({ name, digest, bundle }: Target): Promise<void> {
    const earlier = this.index.targets.find((target) => target.name === name);
    if (earlier?.digest === digest) return;
    if (this.index.tasks.some((task) => task.target === name)) {
      throw new BranchmarkError(
        `${this.dir} has tasks from another version of ${name}. Use a new suite, or give the target another name.`,
      );
    }
    this.index.targets = this.index.targets.filter((target) => target !== earlier);
    await this.save();
    await removeTree(join(this.dir, "private/work", name));
    await removeTree(join(this.dir, "targets", name));
    await createAtomic(join(this.dir, "targets", name), (dir) => storeBundle(bundle, dir));
    this.index.targets.push({ name, digest });
    await this.save();
  }

  async addTasks(tasks: NewTask[]): Promise<void> {
    const listings = await inParallel(tasks, FILE_JOBS, async ({ task, secrets }) => {
      for (const [name, bytes] of secrets) await writeAtomic(join(this.secretsDir(task.id), escapeForGit(name)), bytes);
      await taskFormat(task.kind).write(join(this.dir, "tasks", `${task.id}.json`), task);
      const { id, kind, target } = task;
      return {
        id,
        kind,
        target,
        digest: digestOf(task),
        secrets: [...secrets.keys()],
        secretsDigest: digestSecrets(secrets),
      };
    });
    for (const listing of listings) this.listings.set(listing.id, listing);
    // Targets finish in any order, and the suite's order must not depend on that.
    const order = this.index.targets.map(({ name }) => name);
    this.index.tasks = [...this.listings.values()].sort((a, b) => order.indexOf(a.target) - order.indexOf(b.target));
    await this.save();
  }

  private async readSecret(id: string, name: string): Promise<Buffer> {
    // A suite of the first release has the file under its own name, even where git would obey that name.
    for (const storedName of [escapeForGit(name), name]) {
      const bytes = await unlessMissing(readLimited(join(this.secretsDir(id), storedName), MAX_STORED_BYTES));
      if (bytes) return bytes;
    }
    throw new BranchmarkError(`${join(this.secretsDir(id), name)} is missing.`);
  }

  private async openTarget(name: string, context: Context): Promise<Target> {
    const dir = join(this.dir, "targets", name);
    const target = await openBundle(await restoreBundle(context.cache, dir));
    if (!this.index.targets.some(({ digest }) => digest === target.digest)) throw changed(dir);
    return target;
  }

  /** Writes `suite.json` after any write that is under way, whether or not that one succeeds. */
  private save(): Promise<void> {
    const write = (): Promise<void> => {
      const format = this.index.budgets ? indexFormat : plainIndexFormat;
      return format.write(join(this.dir, "suite.json"), this.index);
    };
    this.saved = this.saved.then(write, write);
    return this.saved;
  }

  private listing(id: string): Listing {
    const listing = this.listings.get(id);
    if (!listing)
      throw new BranchmarkError(`The suite ${this.name} has no task "${id}". \`branchmark tasks\` lists them.`);
    return listing;
  }

  private secretsDir(id: string): string {
    return join(this.dir, "private/tasks", id);
  }
}

function changed(path: string): Error {
  return new BranchmarkError(
    `${path} is damaged: its content is not what suite.json records. Restore it, or make the suite again.`,
  );
}
