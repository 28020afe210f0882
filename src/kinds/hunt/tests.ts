// Runs one submitted test file, and finds the bugs that it exposes.
import type { Files } from "../../core/task.js";
import { failuresOf, type Stage, type Staging, type TestRun, type Variant } from "../../execution/project.js";
import { BranchmarkError, throwIfCancelled } from "../../support/errors.js";
import { byteView } from "../../support/text.js";
import { type Failure, judgeInTime, readRun, whyNotStaged } from "../witness/public.js";
import type { Builder } from "./builder.js";
import type { Materials } from "./materials.js";
import { splitSuspects } from "./suspects.js";
import type { HuntTask } from "./task.js";

/** What a file does on the code as given, and on the code with no known bug. */
export type FirstRuns =
  | { outcome: "no-test" | "not-exposed" | "suspect" }
  | { outcome: "fails-on-fixed-code"; failure: Failure }
  | { outcome: "compile-error" | "forbidden-edit" | "timeout" | "crashed"; problem: string };

export interface Judging {
  task: HuntTask;
  materials: Materials;
  build: Builder;
  signal: AbortSignal | undefined;
}

/** A test file, with the submitted files that it is run among. */
export class SubmittedTest {
  private constructor(
    private readonly judging: Judging,
    private readonly testFile: string,
    readonly files: Files,
  ) {}

  /**
   * A test first runs without the submission's other code, so that one broken file cannot spoil the rest. If it needs a
   * helper, it gets them all.
   */
  static choices(judging: Judging, testFile: string, submitted: Files): SubmittedTest[] {
    const alone = new Map(
      [...submitted].filter(([path]) => path === testFile || !judging.materials.project.canHoldTests(path)),
    );
    const choices = alone.size < submitted.size ? [alone, submitted] : [submitted];
    return choices.map((files) => new SubmittedTest(judging, testFile, files));
  }

  async firstRuns(): Promise<FirstRuns> {
    const buggy = await this.judging.build([...this.judging.task.bugs.keys()]);
    if (!buggy) throw new BranchmarkError(`The code of ${this.judging.task.id} does not compile here.`);
    return this.stage(buggy, async (staging): Promise<FirstRuns> => {
      if (!staging.staged) return whyNotStaged(staging) as FirstRuns;
      const onGiven = readRun(await staging.stage.run("buggy"));
      if (onGiven.result === "passed") return { outcome: "not-exposed" };
      if (onGiven.result === "none") return { outcome: "no-test" };
      if (onGiven.result !== "failed") return unfinished(onGiven);
      return onFixedCode(await staging.stage.run("fixed"));
    });
  }

  /**
   * The bugs that make the test fail by themselves, as indices. The test fails on `among`, which is split until single
   * bugs are left. A part on which the test passes is taken to hold none.
   */
  async failsOn(among: number[]): Promise<number[]> {
    if (among.length <= 1) return among;
    const text = byteView(this.files.get(this.testFile) ?? new Uint8Array());
    const { likely, others } = splitSuspects(among, this.judging.task.bugs, text);
    if (await this.passesOn(others)) return this.failsOn(likely);
    const inLikely = (await this.passesOn(likely)) ? [] : await this.failsOn(likely);
    return [...inLikely, ...(await this.failsOn(others))].sort((a, b) => a - b);
  }

  /** The witness rules, between the code with one bug and the code with none. */
  async verdictOn(bug: number): Promise<{ outcome: string; problem?: string; failure?: Failure }> {
    const buggy = await this.judging.build([bug]);
    if (!buggy) throw new BranchmarkError(`Bug ${bug + 1} of ${this.judging.task.id} does not compile here.`);
    const { task, signal } = this.judging;
    return judgeInTime(task.limits, signal, (judge, limited) =>
      this.stage(buggy, async (staging) => (staging.staged ? judge(staging.stage) : whyNotStaged(staging)), limited),
    );
  }

  private async passesOn(bugs: number[]): Promise<boolean> {
    const buggy = await this.judging.build(bugs);
    const passes = async (stage: Stage): Promise<boolean> => readRun(await stage.run("buggy")).result === "passed";
    return buggy !== undefined && this.stage(buggy, async (staging) => staging.staged && passes(staging.stage));
  }

  private async stage<T>(
    buggy: Variant,
    work: (staging: Staging) => Promise<T>,
    signal = this.judging.signal,
  ): Promise<T> {
    const { task, materials } = this.judging;
    const setup = { hidden: materials.hidden, submitted: this.files, testFile: this.testFile, limits: task.limits };
    const result = await materials.project.stage(
      { ...setup, buggy, fixed: await this.judging.build([]), signal },
      work,
    );
    // A run that was cancelled looks as if it had crashed.
    throwIfCancelled(this.judging.signal);
    return result;
  }
}

function unfinished(reading: { result: string; reason?: string }): FirstRuns {
  if (reading.result === "timeout") return { outcome: "timeout", problem: "The test ran out of time." };
  return { outcome: "crashed", problem: reading.reason ?? "No test ran to its end." };
}

function onFixedCode(run: TestRun): FirstRuns {
  const reading = readRun(run);
  if (reading.result === "passed") return { outcome: "suspect" };
  if (reading.result !== "failed") return unfinished(reading);
  const { failure } = reading;
  const isNotCompiled = run.ended === "finished" && failuresOf(run).some((test) => test.failure.cause === "compile");
  if (isNotCompiled) return { outcome: "compile-error", problem: `${failure.type}: ${failure.message}` };
  return { outcome: "fails-on-fixed-code", failure };
}
