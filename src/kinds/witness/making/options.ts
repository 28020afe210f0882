import { z } from "zod";
import type { TestLimits } from "../../../execution/project.js";
import { OPERATORS } from "../../../rewriting/operators/registry.js";
import { Count, Duration, Seed } from "../../../support/validation.js";
import { checkSince, Since } from "../../making/history/options.js";
import { Location } from "../task.js";
import { BUCKETS, BUG_TYPES } from "../taxonomy.js";
import { readSpecs } from "./agent/specs.js";

export const DEFAULT_COUNT = 50;
export const MAX_DEPTH = 10;
const PUBLISHED_DEPTHS = [0, 1, 3, 5, 10];
const DECOYS = { default: 2, most: 10 };
const MAX_SPECS = 100;

/** In the order in which they fill a suite. */
const ORIGINS = ["history", "injected"] as const;
/** These options say how bugs are injected. */
const FOR_INJECTED = ["bugType", "depth", "operators", "decoys", "variants", "injector"] as const;

const DEFAULT_TEST_SECONDS = 30;
const MAX_TEST_SECONDS = 20 * 60;
const WALL_SECONDS_PER_CPU_SECOND = 10;

const namesOf = (named: { name: string }[]): string[] => named.map(({ name }) => name);
const nonEmpty = <T extends z.ZodType>(item: T): z.ZodArray<T> => z.array(item).min(1, "must not be empty");

/** Operators leave helpers that no maintainer would write, so a task has none unless they are asked for. */
function defaultDepths({ operators, variants }: { operators?: string[]; variants: boolean }): number[] {
  if (operators) return [operators.length];
  return variants ? PUBLISHED_DEPTHS : [0];
}

export const TestTime = Duration.refine(
  (seconds) => seconds >= 1 && seconds <= MAX_TEST_SECONDS,
  "must be from 1s to 20m",
).default(DEFAULT_TEST_SECONDS);

export const WitnessOptions = z
  .strictObject({
    /** How many tasks each target gets. Tasks in the suite count towards it if they meet the filters. */
    count: Count.default(DEFAULT_COUNT),
    seed: Seed,
    /** The most time for each target, after its build and trace. */
    time: Duration.optional(),
    from: nonEmpty(z.enum(ORIGINS, `expected ${ORIGINS.join(" or ")}`)).default(["injected"]),
    since: Since,
    /** By default, all bug types that the target's language has. */
    bugType: nonEmpty(z.string()).optional(),
    bucket: nonEmpty(z.enum(BUCKETS, `expected one of ${BUCKETS.join(", ")}`)).default([...BUCKETS]),
    depth: nonEmpty(
      z.int("expected a whole number").min(0, "must be 0 or more").max(MAX_DEPTH, `must be ${MAX_DEPTH} or less`),
    ).optional(),
    /** A task of depth N gets the first N of these operators. */
    operators: nonEmpty(z.string()).max(MAX_DEPTH, `can have up to ${MAX_DEPTH}`).optional(),
    /** How many other functions of a bug's file get its operators too. */
    decoys: z
      .int("expected a whole number")
      .min(0, "must be 0 or more")
      .max(DECOYS.most, `must be ${DECOYS.most} or less`)
      .optional(),
    /** Each bug is made at every depth, or not at all. */
    variants: z.boolean().default(false),
    location: Location.default("file"),
    easy: z.boolean().default(false),
    testTime: TestTime,
    /** YAML files, each with a bug type or an operator of the user's own. */
    spec: z.array(z.string()).max(MAX_SPECS).default([]),
    /** The terms of the agent that makes the bugs, if one does. */
    injector: z.string().optional(),
  })
  .refine(({ depth = [], operators }) => !operators || depth.every((wanted) => wanted <= operators.length), {
    path: ["depth"],
    error: "must not be more than the number of operators given",
  })
  .refine(({ spec, injector }) => spec.length === 0 || injector !== undefined, {
    path: ["spec"],
    error: "only an agent can work from one. Name it with --injector",
  })
  .refine(({ decoys, injector }) => !decoys || injector === undefined, {
    path: ["decoys"],
    error: "only the rules make them, and not an --injector",
  })
  .refine(({ location, from }) => location !== "symptom" || !from.includes("injected"), {
    path: ["location"],
    error: "only a real bug has a symptom. Give --from history",
  })
  .superRefine(checkSince)
  .superRefine((options, context) => {
    if (options.from.includes("injected")) return;
    for (const field of FOR_INJECTED.filter((name) => options[name]))
      context.addIssue({ code: "custom", path: [field], message: "is for injected bugs, and --from names none" });
  })
  .transform(({ depth, bugType, bucket, spec, ...rest }, context) => {
    const specs = readSpecs(spec);
    const bugTypes = [...specs.bugTypes.map(({ bugType: name }) => name), ...namesOf(BUG_TYPES)];
    const operators = [...specs.operators.map(({ operator }) => operator), ...namesOf(OPERATORS)];
    const check = (field: string, named: string[] | undefined, known: string[]): void => {
      const unknown = named?.find((name) => !known.includes(name));
      const message = `expected one of ${known.join(", ")}, not "${unknown}"`;
      if (unknown !== undefined) context.addIssue({ code: "custom", path: [field], message });
    };
    check("bugType", bugType, bugTypes);
    check("operators", rest.operators, operators);
    // The journal's name is a digest of this result, so a change to its fields makes every suite start afresh.
    return {
      ...rest,
      specs,
      decoys: rest.decoys ?? DECOYS.default,
      bugType: bugTypes.filter((name) => bugType?.includes(name) ?? true),
      bugTypesNamed: bugType !== undefined,
      bucket: BUCKETS.filter((name) => bucket.includes(name)),
      depth: [...new Set(depth ?? defaultDepths(rest))].sort((a, b) => a - b),
    };
  });
export type WitnessOptions = z.output<typeof WitnessOptions>;
export type MakeWitnessOptions = Omit<z.input<typeof WitnessOptions>, "injector">;

/** The making of one origin's tasks. */
export interface WitnessUnit extends WitnessOptions {
  origin: (typeof ORIGINS)[number];
}

export const plan = (options: WitnessOptions): WitnessUnit[][] =>
  ORIGINS.filter((origin) => options.from.includes(origin)).map((origin) => [{ ...options, origin }]);

/** CPU time decides, so that load changes no verdict. The wall clock only ends a test that waits for ever. */
export const limitsFor = (cpuSeconds: number): TestLimits => ({
  cpuSeconds,
  wallSeconds: WALL_SECONDS_PER_CPU_SECOND * cpuSeconds,
});
