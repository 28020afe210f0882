import { randomBytes } from "node:crypto";
import { availableParallelism } from "node:os";
import { z } from "zod";
import { TaskFilters } from "../runs/select.js";
import { Count, Duration } from "../support/validation.js";

/**
 * Each limit on wall time is at least ten times its limit on CPU time.
 * With more jobs than that on one core, load could decide a verdict.
 */
const JOBS_PER_CORE = 8;

export const ServiceOptions = z.strictObject({
  ...TaskFilters.shape,
  host: z.string().min(1, "must not be empty").default("127.0.0.1"),
  /** 0 takes any free port. */
  port: z.int("expected a whole number").min(0).max(65_535).default(7576),
  /** The default is a new random token. */
  token: z
    .string()
    .regex(/^[\x21-\x7e]{16,512}$/, "expected 16 to 512 printable ASCII characters, without spaces")
    .default(() => randomBytes(24).toString("base64url")),
  /** How many grades of each kind run at a time. Tool calls and starts of episodes each have the same limit. */
  jobs: Count.default(() => JOBS_PER_CORE * availableParallelism()),
  /** How many more of each may wait. */
  queue: z.int("expected a whole number").min(0, "must be 0 or more").default(1024),
  /** Open episodes at a time. */
  episodes: Count.default(256),
  /** An episode that gets no request for this long is closed. */
  idle: Duration.prefault("10m"),
});
export type ServiceOptions = z.input<typeof ServiceOptions>;
export type Limits = Pick<z.output<typeof ServiceOptions>, "jobs" | "queue" | "episodes" | "idle">;
