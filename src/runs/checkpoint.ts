import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { type Memory, StopReason } from "../core/agent.js";
import { listIfPresent, removeTree } from "../support/files.js";
import { digestOf } from "../support/hash.js";
import { StoredFormat } from "../support/stored.js";
import type { AttemptClock } from "./clock.js";

const PREFIX = "checkpoint-";
/** A kill gives an agent at most this much time back. */
const SAVE_EVERY_MS = 1000;

const Progress = z.object({
  seconds: z.number().min(0),
  /** Once the agent has stopped, only grading is left. */
  stop: StopReason.optional(),
});
type Progress = z.infer<typeof Progress>;

const progressFormat = new StoredFormat("checkpoint", 1, Progress);
const memoryFormat = new StoredFormat("agent-memory", 1, z.object({ state: z.string() }));

/** The part of an attempt that outlives its process: the episode's folder, the time used and the agent's memory. */
export class Checkpoint {
  private writing: Promise<void> = Promise.resolve();

  private constructor(
    private readonly dir: string,
    /** Undefined on the first try. */
    readonly earlier: Progress | undefined,
    private readonly saved: string | undefined,
  ) {}

  /** Work done on other terms, such as a longer budget, must not count. It stays, in case those terms come back. */
  static async open(trialDir: string, terms: unknown): Promise<Checkpoint> {
    const dir = resolve(trialDir, `${PREFIX}${digestOf(terms).slice(0, 8)}`);
    const earlier = await progressFormat.readIfPresent(join(dir, "checkpoint.json"));
    if (!earlier) await removeTree(dir);
    // An agent writes files in here, which no other user of the machine should be able to run.
    await mkdir(dir, { recursive: true, mode: 0o700 });
    return new Checkpoint(dir, earlier, (await memoryFormat.readIfPresent(join(dir, "memory.json")))?.state);
  }

  static async removeAll(trialDir: string): Promise<void> {
    for (const name of await listIfPresent(trialDir))
      if (name.startsWith(PREFIX)) await removeTree(join(trialDir, name));
  }

  get episodeDir(): string {
    return join(this.dir, "episode");
  }

  /** Saves the time while an agent works, and why it stopped. Undefined from `work` means that the run was cancelled. */
  async during(
    clock: AttemptClock,
    work: (memory: Memory) => Promise<StopReason | undefined>,
  ): Promise<StopReason | undefined> {
    let rememberedAt = this.saved === undefined ? undefined : clock.secondsUsed();
    const save = async (state: string): Promise<void> => {
      rememberedAt = clock.secondsUsed();
      await this.write({ seconds: rememberedAt });
      await memoryFormat.write(join(this.dir, "memory.json"), { state });
    };
    await this.write({ seconds: clock.secondsUsed() });
    // A disk that fails here fails the last write too, which is awaited.
    const timer = setInterval(() => this.write({ seconds: clock.secondsUsed() }).catch(() => {}), SAVE_EVERY_MS);
    try {
      const stop = await work({ saved: this.saved, save }).finally(() => clearInterval(timer));
      await this.write({ seconds: clock.secondsUsed(), stop });
      return stop;
    } catch (error) {
      // Time lost to a failure is not the agent's, or a dead endpoint would score as a model that did nothing.
      if (rememberedAt !== undefined) await this.write({ seconds: rememberedAt });
      else await this.writing.catch(() => {}).then(() => removeTree(join(this.dir, "checkpoint.json")));
      throw error;
    }
  }

  private write(progress: Progress): Promise<void> {
    const write = (): Promise<void> => progressFormat.write(join(this.dir, "checkpoint.json"), progress);
    this.writing = this.writing.then(write, write);
    return this.writing;
  }
}
