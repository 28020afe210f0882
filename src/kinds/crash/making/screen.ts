import { activity, type Context } from "../../../core/context.js";
import type { FaultRules } from "../../../core/faults.js";
import { type FaultRunner, SURVEY, type Subject } from "../../../execution/faults/contract.js";
import { TIMEOUT } from "../../../execution/faults/signature.js";
import { triage } from "../../../execution/faults/triage.js";
import { spreadSample } from "../../../support/collections.js";
import { throwIfCancelled } from "../../../support/errors.js";
import { inParallel } from "../../../support/parallel.js";
import type { InputOrigin, TrialInput } from "./inputs.js";

/** So many of the inputs from files run a second time, to show which lines they reach. */
const MOST_ASKED = 1500;

export async function withScreen<T>(
  context: Context,
  switchboard: Subject,
  jobs: number,
  work: (screen: Screen) => Promise<T>,
): Promise<T> {
  const others = Array.from({ length: jobs - 1 }, () => switchboard.runner());
  const runners: [FaultRunner, ...FaultRunner[]] = [switchboard.runner(), ...others];
  try {
    return await work(new Screen(context, switchboard.rules, runners));
  } finally {
    await Promise.all(runners.map((runner) => runner.close()));
  }
}

/** Tries faults on inputs, in the one build that has them all behind switches. */
export class Screen {
  /** By switch, the inputs whose run it changes. No other input can set that fault off. */
  private readonly affected = new Map<number, TrialInput[]>();
  /** The switches in code that a fresh fuzzer got to. */
  private readonly fuzzed = new Set<number>();
  /** Inputs that crash with no fault on. */
  private readonly crashing = new Set<TrialInput>();
  /** By switch, the files whose inputs run its line. Only a sample of the files is asked. */
  private readonly reaching = new Map<number, Set<string>>();
  /** How many inputs have run with a fault on. */
  runs = 0;

  constructor(
    private readonly context: Context,
    private readonly rules: FaultRules,
    private readonly runners: [FaultRunner, ...FaultRunner[]],
  ) {}

  /** Runs every input with no fault on. */
  async survey(label: string, inputs: TrialInput[]): Promise<void> {
    const results = new Map<TrialInput, number[]>();
    const fromFiles = inputs.filter(({ file }) => file !== undefined);
    const asked = new Set(spreadSample(fromFiles, MOST_ASKED));
    await activity(this.context, label, (update) =>
      this.visit(inputs, async (runner, input) => {
        update(`${results.size} of ${inputs.length} inputs`);
        const { fault, triggered } = await runner.screen(input.read(), 0);
        if (fault === TIMEOUT) return "go on";
        if (fault) this.crashing.add(input);
        results.set(input, triggered);
        if (input.origin === "fuzzer" || asked.has(input)) await this.recordReach(runner, input);
        return "go on";
      }),
    );
    // The runners finish in any order, and the order of the inputs must not depend on that.
    for (const input of inputs) {
      for (const id of results.get(input) ?? []) {
        if (!this.affected.has(id)) this.affected.set(id, []);
        this.affected.get(id)?.push(input);
      }
    }
  }

  isFuzzed(id: number): boolean {
    return this.fuzzed.has(id);
  }

  filesReaching(id: number): number {
    return this.reaching.get(id)?.size ?? 0;
  }

  affectedBy(id: number, ...origins: InputOrigin[]): TrialInput[] {
    return (this.affected.get(id) ?? []).filter(({ origin }) => origins.includes(origin));
  }

  /** Those of `inputs` that the fault crashes, until they are `enough`. "hangs" if it makes one hang, and that does not count. */
  async crashesOf(
    id: number,
    inputs: TrialInput[],
    enough: (crashes: TrialInput[]) => boolean,
  ): Promise<TrialInput[] | "hangs"> {
    const crashes: TrialInput[] = [];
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
    return hangs ? "hangs" : inputs.filter((input) => crashes.includes(input));
  }

  /** The signature of an input that the fault crashes in every round, and that is clean without it. */
  async signatureOf(id: number, input: Uint8Array): Promise<string | undefined> {
    const [runner] = this.runners;
    const result = await triage(runner, this.rules, input, id);
    if (result.verdict !== "crash") return undefined;
    const without = await triage(runner, this.rules, input);
    return without.verdict === "clean" && without.note === undefined ? result.signature : undefined;
  }

  /** The switches that would change the run of an input, while one fault is on. */
  async triggeredWith(id: number, input: Uint8Array): Promise<Set<number>> {
    return new Set((await this.runners[0].screen(input, id)).triggered);
  }

  private async recordReach(runner: FaultRunner, { read, file }: TrialInput): Promise<void> {
    for (const id of (await runner.screen(read(), SURVEY)).triggered) {
      if (file === undefined) this.fuzzed.add(id);
      else this.reaching.set(id, (this.reaching.get(id) ?? new Set<string>()).add(file));
    }
  }

  private async isOldCrash(runner: FaultRunner, input: TrialInput, id: number): Promise<boolean> {
    if (!this.crashing.has(input)) return false;
    const without = await triage(runner, this.rules, input.read());
    const result = await triage(runner, this.rules, input.read(), id);
    return result.verdict !== "crash" || (without.verdict === "crash" && without.signature === result.signature);
  }

  /** Each runner takes the next input, until there is none or one says to stop. */
  private async visit(
    inputs: TrialInput[],
    work: (runner: FaultRunner, input: TrialInput) => Promise<"go on" | "stop">,
  ): Promise<void> {
    const queue = inputs.values();
    let isStopped = false;
    await inParallel(this.runners, this.runners.length, async (runner) => {
      for (const input of queue) {
        throwIfCancelled(this.context.signal);
        if (isStopped) return;
        if ((await work(runner, input)) === "stop") isStopped = true;
      }
    });
  }
}
