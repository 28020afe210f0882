import { z } from "zod";
import { Name } from "../../support/validation.js";

/** A program of the user's own, which runs in the sandbox as the third-party agents do. */
export const CommandAgent = z.strictObject({
  /** What a report calls it. */
  name: Name.default("command"),
  /** A bash command line. */
  command: z
    .string()
    .trim()
    .min(1, "must not be empty")
    .max(100_000)
    .regex(/^[^\0]*$/, "must hold no NUL character"),
  /** A folder that it sees, read-only, as `/opt/agent`. */
  dir: z.string().min(1).optional(),
});
export type CommandAgent = z.output<typeof CommandAgent>;
