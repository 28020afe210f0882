import type { Executor } from "../../../execution/coverage/executor.js";
import { endsCleanly } from "./proof.js";

/** So many of the inputs that take a direction are tried as its reference. */
const TRIED_REFERENCES = 5;

/** What the inputs of earlier agents do. */
export interface AgentCoverage {
  /** The inputs that neither crash nor hang. */
  clean: Uint8Array[];
  /** Every counter that some input raises, however it ends. */
  raised: Set<number>;
  /** The first few clean inputs that raise one of these counters. */
  inputsRaising(counters: number[]): Uint8Array[];
}

export async function replayAgents(executor: Executor, inputs: Uint8Array[]): Promise<AgentCoverage> {
  const clean: Uint8Array[] = [];
  const raised = new Set<number>();
  const inputsByCounter = new Map<number, Uint8Array[]>();
  for await (const [input, result] of executor.runAll(inputs, (bytes) => bytes)) {
    if (!result) continue;
    for (const counter of result.indices) raised.add(counter);
    if (!endsCleanly(result)) continue;
    clean.push(input);
    for (const counter of result.indices) {
      const known = inputsByCounter.get(counter) ?? [];
      if (known.length < TRIED_REFERENCES) inputsByCounter.set(counter, [...known, input]);
    }
  }
  const inputsRaising = (counters: number[]): Uint8Array[] =>
    [...new Set(counters.flatMap((counter) => inputsByCounter.get(counter) ?? []))].slice(0, TRIED_REFERENCES);
  return { clean, raised, inputsRaising };
}
