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
    /** How far an earlier try got, if there was one. */
    readonly earlier: Progress | undefined,
    private readonly saved: string | undefined,
  ) {}

  /** Work done with other settings, such as a longer budget, must not count. It stays, in case they come back. */
  static async open(trialDir: string, settings: unknown): Promise<Checkpoint> {
    const dir = resolve(trialDir, `${PREFIX}${digestOf(settings).slice(0, 8)}`);
    const earlier = await progressFormat.readIfPresent(join(dir, "checkpoint.json"));
    if (!earlier) await removeTree(dir);
    // An agent writes files in here, which no other user of the machine should be able to run.
    await mkdir(dir, { recursive: true, mode: 0o700 });
    const memory = await memoryFormat.readIfPresent(join(dir, "memory.json"));
    return new Checkpoint(dir, earlier, memory?.state);
  }

  static async removeAll(trialDir: string): Promise<void> {
    for (const name of await listIfPresent(trialDir)) {
      if (name.startsWith(PREFIX)) await removeTree(join(trialDir, name));
    }
  }

  get episodeDir(): string {
    return join(this.dir, "episode");
  }

  /** Saves the time while an agent works, and why it stopped. Undefined from `work` means that the run was cancelled. */
  async during(
    clock: AttemptClock,
    work: (memory: Memory) => Promise<StopReason | undefined>,
  ): Promise<StopReason | undefined> {
    let memorySavedAt = this.saved === undefined ? undefined : clock.secondsUsed();
    const save = async (state: string): Promise<void> => {
      memorySavedAt = clock.secondsUsed();
      await this.write({ seconds: memorySavedAt });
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
      if (memorySavedAt === undefined) await this.discard();
      else await this.write({ seconds: memorySavedAt });
      throw error;
    }
  }

  private async discard(): Promise<void> {
    await this.writing.catch(() => {});
    await removeTree(join(this.dir, "checkpoint.json"));
  }

  /** Writes happen in order, and one that fails does not hold up the next. */
  private write(progress: Progress): Promise<void> {
    const write = (): Promise<void> => progressFormat.write(join(this.dir, "checkpoint.json"), progress);
    this.writing = this.writing.then(write, write);
    return this.writing;
  }
}
