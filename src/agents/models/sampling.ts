import { z } from "zod";
import { Count } from "../../support/validation.js";

const LEVELS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

/** How hard a model should reason: one of the levels, or a number of thinking tokens. */
export const Effort = z
  .string()
  .refine(
    (effort) => LEVELS.includes(effort) || /^[1-9]\d{0,6}$/.test(effort),
    `expected ${LEVELS.join(", ")} or a number of thinking tokens`,
  );

/** The gateway sets these on every call, so they mean the same for every agent. What is left out is the agent's choice. */
export const Sampling = z.object({
  effort: Effort.optional(),
  temperature: z.number("expected a number").min(0).max(2).optional(),
  /** The most tokens in one reply, reasoning included. */
  maxOutput: Count.optional(),
});
export type Sampling = z.infer<typeof Sampling>;
