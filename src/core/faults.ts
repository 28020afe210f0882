import { z } from "zod";
import { Name, Sha256 } from "../support/validation.js";
import { UndefinedCheck } from "./undefined-checks.js";

export const Sanitizer = z.enum(["address", "undefined", "memory"], "expected address, undefined or memory");
export type Sanitizer = z.infer<typeof Sanitizer>;

/** What counts as a crash of a target. */
export const FaultRules = z.object({
  /** The JVM has none. */
  sanitizers: z.array(Sanitizer),
  /** The checks of UndefinedBehaviorSanitizer that are turned off. */
  disabledChecks: z.array(UndefinedCheck),
  leaks: z.boolean(),
  timeouts: z.boolean(),
  /** This and `memoryBytes` limit one run of an input. */
  cpuSeconds: z.number().positive(),
  memoryBytes: z.int().positive(),
});
export type FaultRules = z.infer<typeof FaultRules>;

/** A change that mends one bug of the target's source. */
export const Fix = z.discriminatedUnion("from", [
  /** It lies at `crash/fixes/NAME` in the target's bundle. */
  z.object({ name: Name, from: z.literal("bundle") }),
  z.object({ name: Name, from: z.literal("debian"), release: z.string(), file: z.string(), sha256: Sha256 }),
  z.object({ name: Name, from: z.literal("git"), commit: z.string().regex(/^[0-9a-f]{40}$/) }),
]);
export type Fix = z.infer<typeof Fix>;

/** The `crash` part of a `target.yaml`. Its reference inputs lie in the bundle's `crash/references/`. */
export const CrashSettings = FaultRules.partial().extend({ fixes: z.array(Fix) });
export type CrashSettings = z.infer<typeof CrashSettings>;
