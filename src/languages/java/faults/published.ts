// Reads a fault as FuzzingBrain-Bench's grader reads the trace that a plain JVM prints.
import type { Fault, PublishedFault } from "../../../execution/faults/contract.js";
import { OUT_OF_MEMORY } from "../../../execution/faults/signature.js";
import type { RunRecord } from "./endings.js";

/** The grader takes any function or file with one of these in its name for the harness. */
const HARNESS = /harness|pocrunner|fuzzer\.|fuzzertestoneinput|jazzer/i;
/** It sees no frame with another character in its name, such as a constructor's `<init>`. */
const READABLE = /^[\p{L}\p{N}_.$]+$/u;

export function asPublished(fault: Fault, trace: RunRecord["trace"]): PublishedFault {
  const kept = trace.filter(
    (frame) => READABLE.test(frame.function) && !HARNESS.test(`${frame.function} ${frame.file}`),
  );
  return {
    class: fault.class === OUT_OF_MEMORY ? "java.lang.outofmemoryerror" : fault.class.toLowerCase(),
    frames: kept.map((frame) => ({ ...frame, name: frame.function })),
  };
}
