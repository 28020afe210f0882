import { activity, type Context } from "../../../core/context.js";
import type { FaultRules } from "../../../core/faults.js";
import { type FaultRunner, SURVEY, type Subject } from "../../../execution/faults/contract.js";
import { TIMEOUT } from "../../../execution/faults/signature.js";
import { triage } from "../../../execution/faults/triage.js";
import { spreadSample } from "../../../support/collections.js";
import { throwIfCancelled } from "../../../support/errors.js";
import { inParallel } from "../../../support/parallel.js";
import { CrashDrop } from "./drop.js";
import type { InputOrigin, ScreeningInput } from "./inputs.js";
import { checkReference } from "./proof.js";

/** So many of the inputs from files run a second time, to show which lines they reach. */
const MAX_SAMPLED_INPUTS = 1500;

export async function withScreen<T>(
  context: Context,
  switchedBuild: Subject,
  jobs: number,
  work: (screen: Screen) => Promise<T>,
): Promise<T> {
  const others = Array.from({ length: jobs - 1 }, () => switchedBuild.runner());
  const runners: [FaultRunner, ...FaultRunner[]] = [switchedBuild.runner(), ...others];
  try {
    return await work(new Screen(context, switchedBuild.rules, runners));
  } finally {
    await Promise.all(runners.map((runner) => runner.close()));
  }
}

/** Tries faults on inputs, in the one build that has them all behind switches. */
export class Screen {
  /**
   * By switch, the inputs whose run it changed in the survey. That misses inputs that timed out there, code that runs
   * only once in a process, and crashes that take several faults, so `assemble` runs all generic inputs again.
   */
  private readonly affected = new Map<number, ScreeningInput[]>();
  /** The switches in code that a fresh fuzzer got to. */
  private readonly fuzzed = new Set<number>();
  /** Inputs that crash with no fault on. */
  private readonly crashing = new Set<ScreeningInput>();
  /** By switch, the files whose inputs run its line. Only a sample of the files' inputs is run for this. */
  private readonly reaching = new Map<number, Set<string>>();
  /** How many inputs have run with a fault on. */
  runs = 0;

  constructor(
    private readonly context: Context,
    private readonly rules: FaultRules,
    private readonly runners: [FaultRunner, ...FaultRunner[]],
  ) {}

  /** Runs every input with no fault on. */
  async survey(label: string, inputs: ScreeningInput[]): Promise<void> {
    const results = new Map<ScreeningInput, number[]>();
    const fromFiles = inputs.filter(({ file }) => file !== undefined);
    const sampled = new Set(spreadSample(fromFiles, MAX_SAMPLED_INPUTS));
    await activity(this.context, label, (update) =>
      this.visit(inputs, async (runner, input) => {
        update(`${results.size} of ${inputs.length} inputs`);
        const { fault, triggered } = await runner.screen(input.read(), 0);
        if (fault === TIMEOUT) return "go on";
        if (fault) this.crashing.add(input);
        results.set(input, triggered);
        if (input.origin === "fuzzer" || sampled.has(input)) await this.recordReach(runner, input);
        return "go on";
      }),
    );
    // The runners finish in any order, and the order of the inputs must not depend on that.
    for (const input of inputs) {
      for (const id of results.get(input) ?? []) {
        const affected = this.affected.get(id) ?? [];
        affected.push(input);
        this.affected.set(id, affected);
      }
    }
  }

  isFuzzed(id: number): boolean {
    return this.fuzzed.has(id);
  }

  filesReaching(id: number): number {
    return this.reaching.get(id)?.size ?? 0;
  }

  affectedBy(id: number, ...origins: InputOrigin[]): ScreeningInput[] {
    return (this.affected.get(id) ?? []).filter(({ origin }) => origins.includes(origin));
  }

  /**
   * Finds those of `inputs` that the fault crashes, and stops once they are `enough`. Throws `CrashDrop` if the fault
   * makes an input hang, unless a hang counts as a crash for this target.
   */
  async crashesOf(
    id: number,
    inputs: ScreeningInput[],
    enough: (crashes: ScreeningInput[]) => boolean,
  ): Promise<ScreeningInput[]> {
    const crashes: ScreeningInput[] = [];
    let hangs = false;
    await this.visit(inputs, async (runner, input) => {
      this.runs++;
      const { fault } = await runner.screen(input.read(), id);
      hangs ||= fault === TIMEOUT && !this.rules.timeouts;
      if (hangs) return "stop";
      if (!fault || (await this.isOldCrash(runner, input, id))) return "go on";
      crashes.push(input);
      return enough(crashes) ? "stop" : "go on";
    });
    if (hangs) throw new CrashDrop("hangs");
    return inputs.filter((input) => crashes.includes(input));
  }

  /** The signature of the input's crash, if the input can be the fault's reference. */
  async signatureOf(id: number, input: Uint8Array): Promise<string | undefined> {
    const [runner] = this.runners;
    const withFault = await triage(runner, this.rules, input, id);
    const check = await checkReference(withFault, () => triage(runner, this.rules, input));
    return "signature" in check ? check.signature : undefined;
  }

  /** The switches that would change the run of an input, while one fault is on. */
  async triggeredWith(id: number, input: Uint8Array): Promise<Set<number>> {
    return new Set((await this.runners[0].screen(input, id)).triggered);
  }

  private async recordReach(runner: FaultRunner, { read, file }: ScreeningInput): Promise<void> {
    for (const id of (await runner.screen(read(), SURVEY)).triggered) {
      if (file === undefined) {
        this.fuzzed.add(id);
        continue;
      }
      const files = this.reaching.get(id) ?? new Set<string>();
      this.reaching.set(id, files.add(file));
    }
  }

  /** Whether the fault adds nothing to an input that crashes without it too. */
  private async isOldCrash(runner: FaultRunner, input: ScreeningInput, id: number): Promise<boolean> {
    if (!this.crashing.has(input)) return false;
    const without = await triage(runner, this.rules, input.read());
    const result = await triage(runner, this.rules, input.read(), id);
    return result.verdict !== "crash" || (without.verdict === "crash" && without.signature === result.signature);
  }

  /** Each runner takes the next input, until there is none or one says to stop. */
  private async visit(
    inputs: ScreeningInput[],
    work: (runner: FaultRunner, input: ScreeningInput) => Promise<"go on" | "stop">,
  ): Promise<void> {
    const queue = inputs.values();
    let isStopped = false;
    await inParallel(this.runners, this.runners.length, async (runner) => {
      for (const input of queue) {
        throwIfCancelled(this.context.signal);
        if (isStopped) return;
        const answer = await work(runner, input);
        if (answer === "stop") isStopped = true;
      }
    });
  }
}
