import type { Contestant } from "../../core/trial.js";

const BASELINES = ["oracle", "fuzzer", "nop"];

export function isBaseline({ agent, model }: Pick<Contestant, "agent" | "model">): boolean {
  return model === null && BASELINES.includes(agent);
}
