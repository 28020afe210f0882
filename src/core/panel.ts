import { z } from "zod";
import { Contestant } from "./trial.js";

/** How hard a suite's tasks were for a fixed set of contestants. It weights the scores of all others. */
export const Panel = z.object({
  members: z.array(Contestant),
  /** Each task's difficulty, by its id. */
  difficulty: z.record(z.string(), z.number().positive()),
});
export type Panel = z.infer<typeof Panel>;
