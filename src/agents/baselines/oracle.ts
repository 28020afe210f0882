import type { Agent } from "../../core/agent.js";

export const oracle: Agent = {
  name: "oracle",
  run: async ({ baselines }) => ((await baselines.placeReference()) ? "finished" : "no-reference"),
};
