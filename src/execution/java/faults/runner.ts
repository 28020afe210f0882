import pLimit from "p-limit";
import type { Context } from "../../../core/context.js";
import type { FaultRunner, Round, Screening } from "../../faults/contract.js";
import { signatureOf, TIMEOUT } from "../../faults/signature.js";
import { type Program, STACK_BYTES } from "./program.js";
import { exhaustsJvm, Resident } from "./resident.js";

/** Each class loader leaks a little, and a screening has none of its own. */
const LIFETIME = { runs: 400, screenings: 100_000 };
const MAX_SWITCH = 65_535;

/** Runs inputs in a resident JVM, and believes a fault only once a new JVM has shown it. */
export class JvmRunner implements FaultRunner {
  private readonly inTurn = pLimit(1);
  private readonly runs: Resident;
  private readonly screenings: Resident;
  private readonly confirmed = new Set<string>();
  /** The target has been seen to leave something in the JDK's own classes, which no class loader takes away. */
  private leavesState = false;

  constructor(
    context: Context,
    private readonly program: Program,
  ) {
    this.runs = new Resident(context, program, LIFETIME.runs);
    this.screenings = new Resident(context, program, LIFETIME.screenings);
  }

  run(input: Uint8Array): Promise<Round> {
    return this.inTurn(async () => {
      if (this.leavesState) await this.runs.close();
      // The JDK's frames shrink as it is compiled. What fits in half the stack here also fits in a new JVM's whole.
      const quick = this.runs.isUsed ? await this.runOnce(input, STACK_BYTES / 2) : undefined;
      if (quick && this.isBelieved(quick)) return quick;
      await this.runs.close();
      const round = await this.runOnce(input, STACK_BYTES);
      this.confirmed.add(keyOf(round));
      if (quick && !exhaustsJvm(quick) && keyOf(quick) !== keyOf(round)) this.leavesState = true;
      return round;
    });
  }

  screen(input: Uint8Array, on: number): Promise<Screening> {
    return this.inTurn(async () => {
      if (!Number.isInteger(on) || on < 0 || on > MAX_SWITCH)
        throw new RangeError(`A switch is numbered from 1 to ${MAX_SWITCH}, not ${on}.`);
      const cpuSeconds = this.program.rules.cpuSeconds / 10;
      const { round, record } = await this.screenings.run({ input, on, cpuSeconds, stackBytes: STACK_BYTES });
      const felt = record?.felt ?? [];
      return round.ended === "fault" ? { fault: round.fault.class, felt } : { felt };
    });
  }

  close(): Promise<void> {
    return this.inTurn(async () => {
      await Promise.all([this.runs.close(), this.screenings.close()]);
    });
  }

  private async runOnce(input: Uint8Array, stackBytes: number): Promise<Round> {
    return (await this.runs.run({ input, stackBytes, cpuSeconds: this.program.rules.cpuSeconds })).round;
  }

  private isBelieved(round: Round): boolean {
    if (round.ended === "clean") return true;
    // A hang is slow to repeat. Where it scores, the next round has a new JVM and must agree.
    if (round.ended === "fault" && round.fault.class === TIMEOUT) return true;
    return !exhaustsJvm(round) && this.confirmed.has(keyOf(round));
  }
}

const keyOf = (round: Round): string =>
  round.ended === "fault" ? (signatureOf(round.fault) ?? `harness ${round.fault.class}`) : round.ended;
