import { z } from "zod";
import type { TestLimits } from "../../../execution/project.js";
import { OPERATORS } from "../../../rewriting/operators/registry.js";
import { Count, Duration, Seed } from "../../../support/validation.js";
import { Location } from "../task.js";
import { BUCKETS, BUG_TYPES } from "../taxonomy.js";
import { readSpecs } from "./agent/specs.js";

export const MAX_DEPTH = 10;
const PUBLISHED_DEPTHS = [0, 1, 3, 5, 10];

const oneOf = <T extends string>(names: readonly T[]): z.ZodType<T, T> =>
  z.enum(names, `expected one of ${names.join(", ")}`) as unknown as z.ZodType<T, T>;
const namesOf = (kinds: { name: string }[]): string[] => kinds.map(({ name }) => name);
const some = <T extends z.ZodType>(item: T): z.ZodArray<T> => z.array(item).min(1, "must not be empty");

export const TestTime = Duration.refine((seconds) => seconds >= 1 && seconds <= 1200, "must be from 1s to 20m").default(
  30,
);

export const WitnessOptions = z
  .strictObject({
    /** For each target. Tasks in the suite count towards it if they meet the filters. */
    count: Count.default(50),
    seed: Seed,
    /** For each target, after its build and trace. */
    time: Duration.optional(),
    /** All that the target's language has by default. */
    bugType: some(z.string()).optional(),
    bucket: some(oneOf(BUCKETS)).default([...BUCKETS]),
    depth: some(
      z.int("expected a whole number").min(0, "must be 0 or more").max(MAX_DEPTH, `must be ${MAX_DEPTH} or less`),
    ).optional(),
    /** A task of depth N gets the first N. */
    operators: some(z.string()).max(MAX_DEPTH, `can have up to ${MAX_DEPTH}`).optional(),
    /** Each bug is made at every depth, or not at all. */
    variants: z.boolean().default(false),
    location: Location.default("file"),
    easy: z.boolean().default(false),
    testTime: TestTime,
    /** YAML files, each with a bug type or an operator of the user's own. */
    spec: z.array(z.string()).max(100).default([]),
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
  .transform(({ depth, bugType, bucket, spec, ...rest }, context) => {
    const specs = readSpecs(spec);
    const bugTypes = [...specs.bugTypes.map((own) => own.bugType), ...namesOf(BUG_TYPES)];
    const operators = [...specs.operators.map((own) => own.operator), ...namesOf(OPERATORS)];
    const check = (field: string, named: string[] | undefined, known: string[]): void => {
      const unknown = named?.find((name) => !known.includes(name));
      const message = `expected one of ${known.join(", ")}, not "${unknown}"`;
      if (unknown !== undefined) context.addIssue({ code: "custom", path: [field], message });
    };
    check("bugType", bugType, bugTypes);
    check("operators", rest.operators, operators);
    return {
      ...rest,
      specs,
      bugType: bugTypes.filter((name) => bugType?.includes(name) ?? true),
      bugTypesNamed: bugType !== undefined,
      bucket: BUCKETS.filter((name) => bucket.includes(name)),
      depth: [...new Set(depth ?? (rest.operators ? [rest.operators.length] : PUBLISHED_DEPTHS))].sort((a, b) => a - b),
    };
  });
export type WitnessOptions = z.output<typeof WitnessOptions>;
export type MakeWitnessOptions = Omit<z.input<typeof WitnessOptions>, "injector">;

/** CPU time decides, so that load changes no verdict. The wall clock only ends a test that waits for ever. */
export const limitsFor = (cpuSeconds: number): TestLimits => ({ cpuSeconds, wallSeconds: 10 * cpuSeconds });

/** All tests that reach a bug are run several times for each task, so together they get a tenth of one test's time. */
export const reachBudgetMillis = ({ testTime }: Pick<WitnessOptions, "testTime">): number =>
  Math.max(testTime * 100, 3000);
