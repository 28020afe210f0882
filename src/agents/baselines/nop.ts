import type { Agent } from "../../core/agent.js";

export const nop: Agent = {
  name: "nop",
  run: async () => "finished",
};
