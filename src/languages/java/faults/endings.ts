// Turns the JVM's record of a run, or the way in which the JVM ended, into a `Round`.
import { constants } from "node:os";
import { z } from "zod";
import type { Ending } from "../../../core/sandbox.js";
import type { Fault, Frame, Round, RunEnd, RunOutput } from "../../../execution/faults/contract.js";
import { OUT_OF_MEMORY, TIMEOUT } from "../../../execution/faults/signature.js";
import { KILLING_SIGNALS } from "../../../sandbox/exec.js";

const EXIT = "exit";
/** The JVM itself failed, as after a bad access through `Unsafe` or in native code. */
const ABORT = "abort";

/** Our JVM outlives a run, so a run is given the status that Jazzer would have ended with. */
const STATUS = { finding: 77, timeout: 70 };

const frames = z.array(z.object({ function: z.string(), owner: z.enum(["target", "harness", "other"]) }));

/** The target shares the process that writes this, so it is checked like any input. */
export const RunRecord = z
  .discriminatedUnion("ended", [
    z.object({ ended: z.enum(["clean", "timeout", "exhausted"]) }),
    /** `refused` is one allocation that no heap of this size could give. */
    z.object({ ended: z.enum(["thrown", "refused"]), type: z.string(), frames }),
    z.object({ ended: z.literal("exited"), frames }),
    z.object({ ended: z.enum(["unreadable", "unusable", "failed"]), problem: z.string() }),
  ])
  .and(
    z.object({
      stdout: z.string().default(""),
      stderr: z.string().default(""),
      report: z.string().default(""),
      /** The frames of an exception and its causes, as a plain JVM would print them. */
      trace: z.array(z.object({ function: z.string(), file: z.string() })).default([]),
      millis: z.number().optional(),
      usedBy: z.object({ target: z.number(), harness: z.number() }).optional(),
      /** Whether the harness's initialisers had returned. */
      ready: z.boolean().default(true),
      triggered: z.array(z.int()).default([]),
      reusable: z.boolean().default(false),
    }),
  );
export type RunRecord = z.infer<typeof RunRecord>;

type Printed = Pick<RunOutput, "stdout" | "stderr" | "durationMs">;

const fault = (name: string, frames: Frame[] = []): RunEnd => ({ ended: "fault", fault: { class: name, frames } });

function round(
  end: RunEnd,
  printed: Printed,
  exitCode: number | null,
  report = "",
  signal: string | null = null,
): Round {
  const gap = report && printed.stderr && !printed.stderr.endsWith("\n") ? "\n" : "";
  return { ...end, output: { ...printed, stderr: `${printed.stderr}${gap}${report}`, exitCode, signal } };
}

const limitMet = (name: string, usedBy: Fault["usedBy"]): RunEnd => ({
  ended: "fault",
  fault: { class: name, frames: [], usedBy },
});

const outOfMemoryRound = (printed: Printed, report = "", usedBy?: Fault["usedBy"]): Round =>
  round(limitMet(OUT_OF_MEMORY, usedBy), printed, STATUS.finding, report || "The run used up its memory.\n");

/** `exit` is how the process ended, where the record says that it was about to. */
export function recordedRound(record: RunRecord, durationMs: number, exit?: Ending): Round {
  const printed = { stdout: record.stdout, stderr: record.stderr, durationMs: record.millis ?? durationMs };
  const end = endOf(record, printed, exit);
  if (record.ready) return end;
  const problem = "the harness did not get through its initialisers, so it never read the input";
  return { ended: "unreadable", problem, output: end.output };
}

function endOf(record: RunRecord, printed: Printed, exit?: Ending): Round {
  const found = (end: RunEnd): Round => round(end, printed, STATUS.finding, record.report);
  switch (record.ended) {
    case "clean":
      return round({ ended: "clean" }, printed, 0);
    case "timeout":
      return round(limitMet(TIMEOUT, record.usedBy), printed, STATUS.timeout, "The run took too long.\n");
    case "exhausted":
      return outOfMemoryRound(printed, record.report, record.usedBy);
    case "refused":
      return found(fault(OUT_OF_MEMORY, record.frames));
    case "thrown":
      if (record.frames.length > 0) return found(fault(record.type, record.frames));
      return found({ ended: "unreadable", problem: `${record.type} has no stack trace, so no function can be named` });
    case "exited":
      if (exit?.ended === "exited") return exited(exit.code, printed, record.frames, record.report);
      return round({ ended: "unreadable", problem: "System.exit did not end the JVM" }, printed, null, record.report);
    default:
      return found({ ended: "unreadable", problem: record.problem });
  }
}

function exited(code: number, printed: Printed, frames: Frame[] = [], report = ""): Round {
  if (code === 0) return round({ ended: "clean" }, printed, 0);
  if (!printed.stdout && !printed.stderr) return round({ ended: "silent" }, printed, code);
  return round(fault(EXIT, frames), printed, code, report);
}

/** A process that a signal ended has 128 plus the signal's number as its exit code. */
const signalOf = (code: number): string | undefined =>
  Object.entries(constants.signals).find(([, number]) => 128 + number === code)?.[0];

/** Names what ended a JVM from outside. Returns undefined if its own run may have ended it. */
export function outsideCauseOf(ending: Ending): string | undefined {
  // The JVM keeps a run's limits itself, so one that misses the backstop was stopped or starved.
  if (ending.ended === "timeout") return "a stall";
  const signal = ending.ended === "exited" ? signalOf(ending.code) : undefined;
  return KILLING_SIGNALS.find((name) => name === signal);
}

/** The round of a run that ended its JVM before the JVM sent a record. */
export function lostRound(ending: Ending, printed: Printed): Round {
  if (ending.ended === "out-of-memory") return outOfMemoryRound(printed);
  if (ending.ended !== "exited") return damagedRound(printed);
  const signal = signalOf(ending.code);
  if (!signal) return exited(ending.code, printed);
  // The JVM turns a fatal signal of its own into an abort.
  const aborted = signal === "SIGABRT" && Boolean(printed.stdout || printed.stderr);
  return round(aborted ? fault(ABORT) : { ended: "silent" }, printed, null, "", signal);
}

export const damagedRound = (printed: Printed): Round =>
  round({ ended: "unreadable", problem: "the record of the run is damaged" }, printed, null);
