import { constants } from "node:os";
import type { Context } from "../../../core/context.js";
import type { FaultRules } from "../../../core/faults.js";
import type { InputOutcome } from "../../../execution/coverage/results.js";
import type {
  Calls,
  Fault,
  FaultRunner,
  Frame,
  PublishedFault,
  Round,
  RunEnd,
  RunnerOptions,
  Screening,
} from "../../../execution/faults/contract.js";
import { killedFromOutside, TRIES_WHILE_KILLED } from "../../../execution/faults/killed.js";
import { withHalfLimits } from "../../../execution/faults/rules.js";
import { OUT_OF_MEMORY, TIMEOUT } from "../../../execution/faults/signature.js";
import { KILLING_SIGNALS } from "../../../sandbox/exec.js";
import { sum } from "../../../support/collections.js";
import { BranchmarkError } from "../../../support/errors.js";
import { checkSize } from "../../../support/files.js";
import { MAX_INPUT_BYTES } from "../../../targets/inputs.js";
import { toolchainOf } from "../build/tools.js";
import type { NativeTarget } from "../definition.js";
import { ForkServer } from "../fork-server.js";
import { encodeRequest } from "../protocol.js";
import { sanitizerOptions } from "./options.js";
import type { Owners } from "./owners.js";
import { FAULT_REPLIES, type FaultReply, type Sample } from "./protocol.js";
import { asPublished, printedStacks } from "./published.js";
import { type Address, parseReport, type Report } from "./report.js";
import { Symbolizer } from "./symbolizer.js";

/** The list is reversed so that a number with several names keeps its first, such as `SIGABRT` and not `SIGIOT`. */
const SIGNALS = new Map(
  Object.entries(constants.signals)
    .map(([name, number]) => [number, name] as const)
    .reverse(),
);
const signalName = (number: number): string => SIGNALS.get(number) ?? `SIG${number}`;

function exitCodeOf(end: InputOutcome): number | null {
  if (end.outcome === "ok") return 0;
  return end.outcome === "exit" ? end.code : null;
}

function signalOf(end: InputOutcome): string | null {
  if (end.outcome === "ok" || end.outcome === "exit") return null;
  // The server kills a run that is out of time or memory.
  return end.outcome === "crash" ? signalName(end.signal) : "SIGKILL";
}

function signalFromOutside({ end, signalledItself }: FaultReply): string | undefined {
  if (end.outcome !== "crash" || end.signal === signalledItself) return undefined;
  return KILLING_SIGNALS.find((name) => name === signalName(end.signal));
}

const LEAK_CHECK_FAILED = /^==\d+==LeakSanitizer has encountered a fatal error/m;

/** What happened, with the stack still as addresses. */
function findingOf({ end, endedBySanitizer, stdout, stderr, report: text }: FaultReply): Report | { read: "silence" } {
  const bare = (name: string): Report => ({ read: "fault", class: name, stack: [], memory: [] });
  // Which allocation crosses the limit is chance, so its stack would give one bug any number of signatures.
  if (end.outcome === "out-of-memory") return bare(OUT_OF_MEMORY);
  if (LEAK_CHECK_FAILED.test(text)) return { read: "unreadable", problem: "it broke the check for leaks" };
  const report = parseReport(text);
  const printed = stdout !== "" || stderr !== "";
  if (report.read === "fault" && report.class === "exit" && !printed) return { read: "nothing" };
  if (report.read !== "nothing") return report;
  if (endedBySanitizer) return { read: "unreadable", problem: "the sanitizer ended it, and left no report" };
  if (end.outcome === "timeout") return bare(TIMEOUT);
  if (end.outcome !== "crash") return report;
  return printed ? bare(signalName(end.signal).replace("SIG", "")) : { read: "silence" };
}

/** One sanitizer build of a target. */
export interface SanitizedProgram {
  target: NativeTarget;
  out: string;
  rules: FaultRules;
  owners: Owners;
  calls(): Promise<Calls>;
}

/** The fields of `struct request` that differ between the runs of one runner. */
interface RunMode {
  isScreening: boolean;
  /** The fault switch to turn on, or 0 for none. */
  on: number;
}

/** The heap's samples tell who took the memory only if they account for this share of the limit. */
const LEAST_HEAP_SHARE = 1 / 8;

export class NativeRunner implements FaultRunner {
  private readonly server: ForkServer<FaultReply>;
  private readonly symbolizer: Symbolizer;
  private readonly limits: FaultRules;

  constructor(
    context: Context,
    private readonly program: SanitizedProgram,
    private readonly options: RunnerOptions,
  ) {
    const { target, out, rules } = program;
    this.limits = options.halfLimits ? withHalfLimits(rules) : rules;
    this.symbolizer = new Symbolizer(context, toolchainOf(context, target), out);
    this.server = new ForkServer(context, target, {
      out: async () => out,
      format: FAULT_REPLIES,
      limits: this.limits,
      pinned: true,
      env: {
        ...sanitizerOptions(rules, ...(target.sanitizerOptions ?? []), "symbolize=0"),
        ...(rules.repeats && { BRANCHMARK_REPEATS: String(rules.repeats) }),
      },
      sparseMemory: true,
    });
  }

  async run(input: Uint8Array, on = 0): Promise<Round> {
    const reply = await this.ask(input, { isScreening: false, on });
    const { end, stdout, stderr, report, durationMs } = reply;
    const output = {
      stdout,
      stderr: stderr + (await this.symbolizer.annotate(report)),
      exitCode: exitCodeOf(end),
      signal: signalOf(end),
      durationMs,
    };
    return { ...(await this.endOf(reply)), output };
  }

  async screen(input: Uint8Array, on: number): Promise<Screening> {
    const reply = await this.ask(input, { isScreening: true, on });
    const finding = findingOf(reply);
    return { fault: finding.read === "fault" ? finding.class : undefined, triggered: reply.triggered };
  }

  calls(): Promise<Calls> {
    return this.program.calls();
  }

  async close(): Promise<void> {
    await Promise.all([this.server.close(), this.symbolizer.close()]);
  }

  private async endOf(reply: FaultReply): Promise<RunEnd> {
    const finding = findingOf(reply);
    if (finding.read === "nothing") return { ended: "clean" };
    if (finding.read === "silence") return { ended: "silent" };
    if (finding.read === "unreadable") return { ended: "unreadable", problem: finding.problem };
    const [frames, origin] = await Promise.all([this.framesOf(finding.stack), this.framesOf(finding.memory)]);
    const inTargetsMemory = origin.some(({ owner }) => owner === "target");
    const fault: Fault = { class: finding.class, frames, inTargetsMemory };
    if (finding.stack.length === 0) fault.usedBy = await this.usersOf(fault.class, reply.samples);
    const deep = reply.samples.findLast(({ kind }) => kind === "deep");
    if (deep) fault.outerFrames = await this.sampledFrames(deep);
    if (this.limits.signatures) fault.published = await this.published(fault.class, reply);
    return { ended: "fault", fault };
  }

  private async published(faultClass: string, { report, samples }: FaultReply): Promise<PublishedFault> {
    const { target, rules } = this.program;
    const hasEngine = target.entry.type === "harness";
    const crash = { class: faultClass, report, samples, hasEngine, hasAddress: rules.sanitizers.includes("address") };
    const own = printedStacks(crash).map((address) => this.inModule(address));
    const located = own.filter(({ module }) => module.startsWith("/out/")).map((it) => this.symbolizer.locate(it));
    return asPublished(crash, (await Promise.all(located)).flat());
  }

  /** Whose code used up the time or the memory. */
  private async usersOf(faultClass: string, samples: Sample[]): Promise<Fault["usedBy"]> {
    const heap = samples.filter(({ kind }) => kind === "heap");
    const isHeapFull = sum(heap.map(({ weight }) => weight)) >= LEAST_HEAP_SHARE * this.limits.memoryBytes;
    const isMemory = faultClass === OUT_OF_MEMORY;
    const relevant = isMemory && isHeapFull ? heap : samples.filter(({ kind }) => kind === "stop");
    const usedBy = { target: 0, harness: 0, other: 0 };
    for (const sample of relevant) {
      const owners = (await this.sampledFrames(sample)).map(({ owner }) => owner);
      // A harness may supply the target's allocator. It is then innermost, although the target asked for the memory.
      const isTargetsAllocation = isMemory && owners.includes("target");
      const innermost = owners.find((owner) => owner !== "other") ?? "other";
      usedBy[isTargetsAllocation ? "target" : innermost] += sample.weight;
    }
    return usedBy;
  }

  private sampledFrames({ stack }: Sample): Promise<Frame[]> {
    return this.framesOf(stack.map((address) => this.inModule(address)));
  }

  /** A sample gives the program itself no name. */
  private inModule({ module, offset }: Address): Address {
    return { module: module || `/out/${this.program.target.entry.program}`, offset };
  }

  private async framesOf(stack: Address[]): Promise<Frame[]> {
    const { owners } = this.program;
    const frames = stack.map(async (address) =>
      (await this.symbolizer.locate(address)).map((location) => owners.frameOf(address.module, location)),
    );
    return (await Promise.all(frames)).flat();
  }

  private async ask(input: Uint8Array, mode: RunMode): Promise<FaultReply> {
    checkSize("The input", input.length, MAX_INPUT_BYTES);
    const reply = await this.send(input, mode);
    if (!LEAK_CHECK_FAILED.test(reply.report)) return reply;
    // An input can break the leak check too, as by using up all descriptors, and must still get a verdict.
    // The machine is at fault only if the check also fails for an empty input.
    const emptyRun = await this.send(new Uint8Array(), { isScreening: false, on: 0 });
    if (LEAK_CHECK_FAILED.test(emptyRun.report))
      throw new BranchmarkError("LeakSanitizer cannot run here, since it may not trace its own process.");
    // The check runs in a process of its own, which may have been killed from outside.
    return this.send(input, mode);
  }

  private async send(whole: Uint8Array, { isScreening, on }: RunMode): Promise<FaultReply> {
    const input = whole.subarray(0, this.program.target.maxLength);
    const halfStack = this.options.halfLimits ?? false;
    const request = encodeRequest([input.length, Number(isScreening), on, Number(halfStack)], input);
    for (let tries = 1; ; tries++) {
      const reply = await this.server.ask(request);
      const signal = signalFromOutside(reply);
      if (!signal) return reply;
      if (tries === TRIES_WHILE_KILLED) throw killedFromOutside(this.program.target.name, signal);
    }
  }
}
