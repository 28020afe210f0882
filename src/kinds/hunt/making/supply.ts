// Has the witness kind make a hunt's bugs, and keeps them in the maker's folder in place of the suite.
import { join } from "node:path";
import { z } from "zod";
import type { MakeJob, Yield } from "../../../core/kind.js";
import { makeDir } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { StoredFormat } from "../../../support/stored.js";
import { makeWitnessTasks, planWitness, WitnessOptions, WitnessTask } from "../../witness/public.js";
import type { Bug, HuntTask } from "../task.js";
import type { HuntOptions } from "./options.js";

const StoredBug = z.object({ task: WitnessTask, secrets: z.record(z.string(), z.base64()) });
const supplyFormat = new StoredFormat("hunt-bugs", 1, z.object({ bugs: z.array(StoredBug) }));
const FILE = "bugs.json";

type BugOptions = Omit<HuntOptions, "count" | "bugs">;

export class Supply {
  /** What each unit of the last making said. */
  yields: Yield[] = [];

  private constructor(
    private readonly job: MakeJob<HuntTask>,
    private readonly options: BugOptions,
    private readonly dir: string,
    /** In the order in which they were made. */
    readonly bugs: Bug[],
  ) {}

  static async open(job: MakeJob<HuntTask>, options: BugOptions): Promise<Supply> {
    const dir = await makeDir(join(job.workDir, `bugs-${digestOf(options).slice(0, 12)}`));
    const stored = (await supplyFormat.readIfPresent(join(dir, FILE)))?.bugs ?? [];
    const bugs = stored.map(({ task, secrets }) => ({
      task,
      secrets: new Map(Object.entries(secrets).map(([name, text]) => [name, Buffer.from(text, "base64")])),
    }));
    return new Supply(job, options, dir, bugs);
  }

  /** Makes `more` further bugs, or as many as there are candidates for. */
  async grow(more: number): Promise<void> {
    const { context, target, jobs, excludes, history } = this.job;
    const job: MakeJob<WitnessTask> = {
      context,
      target,
      jobs,
      excludes,
      history,
      workDir: this.dir,
      existing: async () => this.bugs.map(({ task }) => task),
      loadExisting: async () => this.bugs.map((bug) => ({ context, target, ...bug })),
      add: (made) => this.add(made),
    };
    const before = this.bugs.length;
    this.yields = [];
    for (const unit of planWitness(WitnessOptions.parse({ ...this.options, count: before + more })).flat())
      this.yields.push(await makeWitnessTasks(unit, job));
  }

  private async add(made: Bug[]): Promise<void> {
    this.bugs.push(...made);
    const bugs = this.bugs.map(({ task, secrets }) => ({
      task,
      secrets: Object.fromEntries([...secrets].map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")])),
    }));
    await supplyFormat.write(join(this.dir, FILE), { bugs });
  }
}
