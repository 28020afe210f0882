import { z } from "zod";
import { Name, Sha256 } from "../support/validation.js";
import { UndefinedCheck } from "./undefined-checks.js";

export const Sanitizer = z.enum(["address", "undefined", "memory"], "expected address, undefined or memory");
export type Sanitizer = z.infer<typeof Sanitizer>;

/**
 * FuzzingBrain-Bench's two rules for naming a crash. The first names a deep recursion by its functions in name order.
 * The second, which came later, goes by the innermost frames alone.
 */
export const PublishedSignatures = z.enum(["fuzzingbrain-cycles", "fuzzingbrain-innermost"]);
export type PublishedSignatures = z.infer<typeof PublishedSignatures>;

/** What only an imported challenge sets, so that it runs as it was published. */
export const ImportedRules = z.object({
  signatures: PublishedSignatures.optional(),
  /** With `false`, the memory limit only protects the machine, and a run that meets it is no crash. */
  outOfMemory: z.boolean().optional(),
  /** How many times one process runs the input. */
  repeats: z.int().positive().optional(),
  /** Whether the build keeps its own level of optimisation. */
  optimized: z.boolean().optional(),
  /** With `false`, Java's `assert` does nothing. */
  assertions: z.boolean().optional(),
});
export type ImportedRules = z.infer<typeof ImportedRules>;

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
  ...ImportedRules.shape,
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
