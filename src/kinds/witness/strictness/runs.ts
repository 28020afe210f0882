import type { Stage, TestLimits, TestRun, Twin, WatchedRunner } from "../../../execution/project.js";
import { type Call, UNCHANGED, type Watch } from "../../../execution/watching.js";
import { type Reading, readRun } from "../reading.js";
import { type Comparison, compare, Recording } from "./comparison.js";

/** Watching slows code down, and that must not decide a grade. */
const SLOWDOWN = 10;
/** A change can send a test into a loop or a wait. Such a run gets these, and `SLOWDOWN` times what the test needed. */
const CHANGED_RUN_LIMITS: TestLimits = { cpuSeconds: 3, wallSeconds: 20 };

const SLOW_CPU_SECONDS = 3;

export interface Watched {
  result: Reading["result"];
  calls: Call[];
}

/** Watched runs of one test, or of the whole file. */
export class WatchedRuns {
  private runner: WatchedRunner | undefined;
  /** The most that a run with nothing changed has taken. */
  private readonly needed: TestLimits = { cpuSeconds: 0, wallSeconds: 0 };

  constructor(
    private readonly stage: Stage,
    private readonly only: string | undefined,
    /** Whether each run gets a new sandbox. That is slower, and needed where one run disturbs the next. */
    private readonly isolated: boolean,
  ) {}

  /** Whether each run takes so long that fewer should be made. */
  get isSlow(): boolean {
    return this.needed.cpuSeconds > SLOW_CPU_SECONDS;
  }

  async run(twin: Twin, watch: Watch = UNCHANGED): Promise<Watched> {
    let run = await this.runOnce(twin, watch);
    // A kill from outside must not pass for the test's own failure.
    if (run.ended === "crashed") run = await this.runOnce(twin, watch);
    if (run.ended !== "finished") return { result: run.ended, calls: [] };
    if (watch === UNCHANGED) {
      this.needed.cpuSeconds = Math.max(this.needed.cpuSeconds, run.cpuMillis / 1000);
      this.needed.wallSeconds = Math.max(this.needed.wallSeconds, run.millis / 1000);
    }
    return { result: readRun(run).result, calls: run.calls ?? [] };
  }

  /** Runs both twins with nothing changed. Undefined if the test has another result on either than it had unwatched. */
  async compareTwins(): Promise<Comparison | undefined> {
    const buggy = await this.run("buggy");
    if (buggy.result !== "failed") return undefined;
    const fixed = await this.run("fixed");
    if (fixed.result !== "passed") return undefined;
    const again = await this.run("buggy");
    if (again.result !== "failed") return undefined;
    return compare(buggy.calls, again.calls, new Recording(fixed.calls));
  }

  async close(): Promise<void> {
    await this.runner?.close();
    this.runner = undefined;
  }

  private async runOnce(twin: Twin, watch: Watch): Promise<TestRun> {
    this.runner ??= await this.stage.startWatched();
    const run = await this.runner.run(twin, watch, { only: this.only, limits: this.limitsFor(watch) });
    if (this.isolated || run.ended !== "finished") await this.close();
    return run;
  }

  private limitsFor(watch: Watch): TestLimits {
    const limitOf = (name: keyof TestLimits): number =>
      watch === UNCHANGED
        ? SLOWDOWN * this.stage.limits[name]
        : CHANGED_RUN_LIMITS[name] + Math.ceil(SLOWDOWN * this.needed[name]);
    return { cpuSeconds: limitOf("cpuSeconds"), wallSeconds: limitOf("wallSeconds") };
  }
}
