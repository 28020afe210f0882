import pLimit from "p-limit";
import type { Context } from "../../../core/context.js";
import {
  type Calls,
  type FaultRunner,
  type Round,
  type RunnerOptions,
  type Screening,
  SURVEY,
} from "../../../execution/faults/contract.js";
import { cycleOf } from "../../../execution/faults/recursion.js";
import { withHalfLimits } from "../../../execution/faults/rules.js";
import { signatureOf } from "../../../execution/faults/signature.js";
import { sha256 } from "../../../support/hash.js";
import { readCalls } from "./calls.js";
import { type Program, STACK_BYTES } from "./program.js";
import { asPublished } from "./published.js";
import { Resident } from "./resident.js";

/** How many requests one JVM takes. Each run leaks a little through its class loader, and screenings share one loader. */
const LIFETIME = { runs: 400, screenings: 100_000 };
/** A screening gets the CPU time of a run, divided by this. */
const SCREENING_TIME_DIVISOR = 10;

/**
 * A target can leave state in the JDK's own classes, which no class loader takes away, and which can make a fault or hide
 * one. So each input starts in a new JVM. Its further rounds share that JVM for as long as they end the same way.
 */
export class JvmRunner implements FaultRunner {
  private readonly inTurn = pLimit(1);
  private readonly program: Program;
  private readonly runs: Resident;
  private readonly screenings: Resident;
  private latest: { input: string; ending: string } | undefined;

  constructor(
    private readonly context: Context,
    program: Program,
    { halfLimits }: RunnerOptions,
  ) {
    this.program = halfLimits ? { ...program, rules: withHalfLimits(program.rules) } : program;
    const stackBytes = halfLimits ? STACK_BYTES / 2 : STACK_BYTES;
    this.runs = new Resident(context, this.program, LIFETIME.runs, stackBytes);
    this.screenings = new Resident(context, this.program, LIFETIME.screenings, stackBytes);
  }

  run(input: Uint8Array, on = 0): Promise<Round> {
    return this.inTurn(async () => {
      const hash = `${on} ${sha256(input)}`;
      if (this.runs.isUsed && this.latest?.input === hash) {
        const again = await this.runOnce(input, on);
        if (keyOf(again) === this.latest.ending) return again;
      }
      await this.runs.close();
      const round = await this.runOnce(input, on);
      this.latest = { input: hash, ending: keyOf(round) };
      return round;
    });
  }

  screen(input: Uint8Array, on: number): Promise<Screening> {
    return this.inTurn(async () => {
      if (!Number.isInteger(on) || on < 0 || on > SURVEY)
        throw new RangeError(`A switch is numbered from 1 to ${SURVEY}, not ${on}.`);
      const cpuSeconds = this.program.rules.cpuSeconds / SCREENING_TIME_DIVISOR;
      const { round, record } = await this.screenings.run({ input, on, screening: 1, cpuSeconds });
      const triggered = record?.triggered ?? [];
      return round.ended === "fault" ? { fault: round.fault.class, triggered } : { triggered };
    });
  }

  calls(): Promise<Calls> {
    const { context, program } = this;
    return context.shared(`calls ${program.dir}`, () => readCalls(context, program));
  }

  close(): Promise<void> {
    return this.inTurn(async () => {
      await Promise.all([this.runs.close(), this.screenings.close()]);
    });
  }

  private async runOnce(input: Uint8Array, on: number): Promise<Round> {
    const { cpuSeconds, signatures } = this.program.rules;
    const { round, record } = await this.runs.run({ input, on, cpuSeconds });
    if (!signatures || round.ended !== "fault") return round;
    return { ...round, fault: { ...round.fault, published: asPublished(round.fault, record?.trace ?? []) } };
  }
}

/** Two rounds ended the same way if their keys are equal. */
function keyOf(round: Round): string {
  if (round.ended !== "fault") return round.ended;
  return signatureOf(round.fault, cycleOf(round.fault)) ?? `harness ${round.fault.class}`;
}
