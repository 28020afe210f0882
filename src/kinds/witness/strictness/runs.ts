import type { Stage, Twin, WatchedRunner } from "../../../execution/project.js";
import { type Call, UNCHANGED, type Watch } from "../../../execution/watching.js";
import { type Reading, readRun } from "../reading.js";
import { type Comparison, compare } from "./comparison.js";

export interface Watched {
  result: Reading["result"];
  calls: Call[];
}

/** Watched runs of one test, or of the whole file. */
export class WatchedRuns {
  private runner: WatchedRunner | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly only: string | undefined,
    /** Whether each run gets a new sandbox. That is slower, and needed where one run disturbs the next. */
    private readonly isolated: boolean,
  ) {}

  async run(twin: Twin, watch: Watch = UNCHANGED): Promise<Watched> {
    this.runner ??= await this.stage.startWatched();
    const run = await this.runner.run(twin, watch, this.only);
    if (this.isolated || run.ended !== "finished") await this.close();
    return { result: readRun(run).result, calls: (run.ended === "finished" && run.calls) || [] };
  }

  /** Runs both twins with nothing changed. A twin is returned if the test has another result on it than it had unwatched. */
  async compareTwins(): Promise<Comparison | Twin> {
    const buggy = await this.run("buggy");
    if (buggy.result !== "failed") return "buggy";
    const fixed = await this.run("fixed");
    if (fixed.result !== "passed") return "fixed";
    const again = await this.run("buggy");
    if (again.result !== "failed") return "buggy";
    return compare(buggy.calls, again.calls, fixed.calls);
  }

  async close(): Promise<void> {
    await this.runner?.close();
    this.runner = undefined;
  }
}
