import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Round } from "../../../execution/faults/contract.js";
import { killedFromOutside, TRIES_WHILE_KILLED } from "../../../execution/faults/killed.js";
import { OUT_OF_MEMORY } from "../../../execution/faults/signature.js";
import { BranchmarkError } from "../../../support/errors.js";
import { Jvm } from "../testing/jvm.js";
import { damagedRound, lostRound, outsideCauseOf, RunRecord, recordedRound } from "./endings.js";
import { classpathOf, jvmOptions, limitsOf, type Program, STACK_BYTES } from "./program.js";

/** The JVM keeps its own limits. Wall time only catches one that has stopped answering. */
const BACKSTOP = { factor: 30, seconds: 30 };
/** A run that sleeps uses no CPU time, so the JVM also limits its wall time, by this rule. */
const WALL_TIME = { factor: 3, seconds: 1 };
const EXIT_SECONDS = 10;

export interface InputRequest {
  /** With no input, the harness is only loaded. */
  input?: Uint8Array;
  /** The fault switch to turn on. */
  on?: number;
  /** The protocol has no booleans, so 1 marks a screening. */
  screening?: 1;
  cpuSeconds: number;
}

interface Result {
  round: Round;
  record?: RunRecord;
}

/** A JVM for one program. It starts when it is needed, and again after a run that has spoilt it. */
export class Resident {
  private jvm: Jvm | undefined;

  constructor(
    private readonly context: Context,
    private readonly program: Program,
    private readonly lifetime: number,
    private readonly stackBytes = STACK_BYTES,
  ) {}

  /** Whether the next run would share its JVM with an earlier one. */
  get isUsed(): boolean {
    return this.jvm !== undefined;
  }

  async run(request: InputRequest): Promise<Result> {
    for (let tries = 1; ; tries++) {
      const result = await this.runOnce(request);
      if (!("endedBy" in result)) return result;
      if (tries === TRIES_WHILE_KILLED) throw killedFromOutside(this.program.targetName, result.endedBy);
    }
  }

  private async runOnce({ cpuSeconds, ...request }: InputRequest): Promise<Result | { endedBy: string }> {
    const jvm = this.jvm ?? (await this.start());
    this.jvm = undefined;
    try {
      const wallSeconds = WALL_TIME.factor * cpuSeconds + WALL_TIME.seconds;
      const started = performance.now();
      const answer = await jvm.ask<unknown>(
        { ...request, stackBytes: this.stackBytes, cpuMillis: cpuSeconds * 1000, wallMillis: wallSeconds * 1000 },
        BACKSTOP.factor * wallSeconds + BACKSTOP.seconds,
      );
      const durationMs = performance.now() - started;
      if ("lost" in answer) {
        const endedBy = outsideCauseOf(answer.lost);
        if (endedBy) return { endedBy };
        const { stdout, stderr } = jvm.printed;
        return { round: lostRound(answer.lost, { stdout: stdout.text, stderr: stderr.text, durationMs }) };
      }
      const record = RunRecord.safeParse(answer.reply).data;
      if (!record) return { round: damagedRound({ stdout: "", stderr: "", durationMs }) };
      const { plan, targetName } = this.program;
      if (record.ended === "unusable")
        throw new BranchmarkError(`The harness ${plan.name} of ${targetName} ${record.problem}.`);
      if (record.ended === "failed") throw new BranchmarkError(`Running ${targetName} failed: ${record.problem}`);
      const exit = record.ended === "exited" ? await jvm.endsWithin(EXIT_SECONDS) : undefined;
      const round = recordedRound(record, durationMs, exit);
      const returned = record.ended === "clean" || (record.ended === "thrown" && !exhaustsJvm(round));
      if (record.reusable && returned && jvm.requests < this.lifetime) this.jvm = jvm;
      return { round, record };
    } finally {
      if (this.jvm !== jvm) await jvm.close();
    }
  }

  async close(): Promise<void> {
    const { jvm } = this;
    this.jvm = undefined;
    await jvm?.close();
  }

  private start(): Promise<Jvm> {
    const { build, plan, rules, dir, jazzer } = this.program;
    return Jvm.start(this.context, {
      jdk: build.layout.jdk,
      args: [
        ...jvmOptions(rules),
        // A compiled method has a smaller frame, so it must be compiled at the same call in every run.
        "-Xbatch",
        // Recursion within the JDK would otherwise fill the trace, and leave no frame of the target.
        "-XX:MaxJavaStackTraceDepth=0",
        ...["-cp", "/runtime/classes:/jazzer/api.jar:/jazzer/jazzer.jar:/jazzer/classes", "branchmark.faults.Main"],
      ],
      // Without the tunable, a new thread may be given the larger stack of one that has ended.
      env: { LD_LIBRARY_PATH: "/jdk/native:/jazzer/native", GLIBC_TUNABLES: "glibc.pthread.stack_cache_size=0" },
      mounts: [
        { host: build.runtime.dir, path: "/runtime" },
        { host: jazzer, path: "/jazzer" },
        { host: build.layout.libraries, path: "/program/libraries" },
        ...["classes", "harness"].map((part) => ({ host: join(dir, part), path: `/program/${part}` })),
      ],
      limits: limitsOf(rules),
      hello: {
        harness: plan.name,
        harnessClasses: plan.unit?.classes.map((name) => name.replaceAll("/", ".")) ?? [],
        classpath: classpathOf(this.program).map(({ path, owner }) => ({ path: `/program/${path}`, owner })),
      },
    });
  }
}

/**
 * Whether a run used up the heap or the stack. That can strike in the JDK's own initialisers and leave them broken, and
 * the point at which it strikes depends on the JVM's earlier runs.
 */
const exhaustsJvm = (round: Round): boolean =>
  round.ended === "fault" && [OUT_OF_MEMORY, "java.lang.StackOverflowError"].includes(round.fault.class);
