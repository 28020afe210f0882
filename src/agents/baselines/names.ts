import type { Contestant } from "../../core/trial.js";

const BASELINES = ["oracle", "fuzzer", "nop"];

/** Whether a contestant is one of the agents that use no model, and only give others a floor or a ceiling. */
export function isBaseline({ agent, model }: Pick<Contestant, "agent" | "model">): boolean {
  return model === null && BASELINES.includes(agent);
}
