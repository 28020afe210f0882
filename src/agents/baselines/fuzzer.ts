import type { Agent } from "../../core/agent.js";
import { FatalError } from "../../support/errors.js";

export const fuzzer: Agent = {
  name: "fuzzer",
  async run({ baselines, seed, clock }) {
    if (!baselines.fuzz) throw new FatalError("This kind of task has no fuzzing baseline. Choose another agent.");
    await baselines.fuzz(seed, clock);
    return clock.signal.aborted || clock.secondsLeft() <= 0 ? "time-limit" : "finished";
  },
};
