import { readFileSync } from "node:fs";
import type { Campaign } from "../../../execution/coverage/campaign.js";
import type { Executor } from "../../../execution/coverage/executor.js";

/** The first input of a campaign to do something. Seeds come before all others, and have no path. */
export interface Sighting {
  seconds: number;
  /** The share of the campaign's inputs that came before it. It orders inputs whose times are equal. */
  position: number;
  path?: string;
}

/** When a campaign first raised each counter. */
export interface Timeline {
  seconds: number;
  /** When any of these counters first went up. */
  first(counters: number[]): Sighting | undefined;
}

/** Replays a campaign in time order. `given` holds the counters that the seeds and the empty input raise. */
export async function replay(
  executor: Executor,
  campaign: Campaign,
  given: Uint8Array,
  onInput: () => void,
): Promise<Timeline> {
  const { inputs } = campaign;
  const never = inputs.length;
  const firstInput = new Uint32Array(given.length).fill(never);
  const results = executor.runAll(inputs.entries(), ([, input]) => readFileSync(input.path));
  for await (const [[position], result] of results) {
    for (const counter of result?.indices ?? []) {
      if (firstInput[counter] === never) firstInput[counter] = position;
    }
    onInput();
  }
  return {
    seconds: campaign.seconds,
    first(counters) {
      if (counters.some((counter) => given[counter])) return { seconds: 0, position: 0 };
      const position = counters.reduce((least, counter) => Math.min(least, firstInput[counter] ?? never), never);
      const input = inputs[position];
      return input && { ...input, position: position / inputs.length };
    },
  };
}
