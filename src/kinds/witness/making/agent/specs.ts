import { readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { languagesWith } from "../../../../languages/registry.js";
import type { BugType } from "../../../../rewriting/bugs/bug-type.js";
import { OPERATORS } from "../../../../rewriting/operators/registry.js";
import { isRecord } from "../../../../support/collections.js";
import { UsageError } from "../../../../support/errors.js";
import { checkSize } from "../../../../support/files.js";
import { packageFile } from "../../../../support/package-files.js";
import { KiB } from "../../../../support/units.js";
import { validate } from "../../../../support/validation.js";
import { parseYaml } from "../../../../targets/yaml.js";
import { BUG_TYPES } from "../../taxonomy.js";

const MAX_SPEC_BYTES = 64 * KiB;
const MAX_PHRASE_LENGTH = 100;
const MAX_PARAGRAPH_LENGTH = 1000;
const MAX_LIST_ITEMS = 50;
const LANGUAGE_NAMES = languagesWith("witness");

const text = (most: number): z.ZodString =>
  z
    .string('expected text. If it holds ": " or starts with a bracket, put it in quotes')
    .trim()
    .min(1, "must not be empty")
    .max(most, `can have up to ${most} characters`);
/** A list of one may be written bare. */
const listOf = <T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> =>
  z.preprocess((value) => (value === undefined ? [] : [value].flat()), z.array(item).max(MAX_LIST_ITEMS));
const word = <const T extends string>(names: readonly T[]): z.ZodType<T> =>
  z.preprocess(
    (value) => (typeof value === "string" ? value.toLowerCase() : value),
    z.enum(names, `expected one of ${names.join(", ")}`),
  );
const SpecName = z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, "expected up to 40 small letters, digits and hyphens");

/** What the injecting agent is told, and the solver is not. */
const guidance = { required: listOf(text(MAX_PARAGRAPH_LENGTH)), forbidden: listOf(text(MAX_PARAGRAPH_LENGTH)) };
const wording = {
  title: text(MAX_PHRASE_LENGTH),
  description: text(MAX_PARAGRAPH_LENGTH),
  languages: listOf(word(LANGUAGE_NAMES)),
};

const BugGuidance = z.strictObject({
  ...guidance,
  /** One of these must be on a line that the bug changes. */
  touches: listOf(text(MAX_PHRASE_LENGTH)),
});

export type BugGuidance = z.output<typeof BugGuidance>;

const BugSpec = BugGuidance.extend({
  bugType: SpecName,
  ...wording,
  category: word(["api-contract", "value-flow", "logic"]),
  /** How a test must fail. */
  failure: word(["any", "null-value", "out-of-bounds"]).default("any"),
  changesApi: word(["true", "false"]).default("false"),
});
export type BugSpec = z.output<typeof BugSpec>;

const OperatorSpec = z.strictObject({ operator: SpecName, ...wording, ...guidance });
export type OperatorSpec = z.output<typeof OperatorSpec>;

export interface Specs {
  bugTypes: BugSpec[];
  operators: OperatorSpec[];
}

function readYaml<T>(path: string, schemaFor: (value: Record<string, unknown>) => z.ZodType<T> | undefined): T {
  const fail = (problem: string): Error => new UsageError(`${path}: ${problem}`);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new UsageError(`${path} ${stats ? "is not a file" : "does not exist"}.`);
  checkSize(path, stats.size, MAX_SPEC_BYTES);
  const value = parseYaml(readFileSync(path), fail);
  const schema = isRecord(value) ? schemaFor(value) : undefined;
  if (!schema) throw fail("expected either `bugType: NAME` or `operator: NAME`, and its fields");
  return validate(schema, value, fail);
}

function schemaOfSpec(value: Record<string, unknown>): z.ZodType<BugSpec | OperatorSpec> | undefined {
  if ("bugType" in value) return BugSpec;
  if ("operator" in value) return OperatorSpec;
  return undefined;
}

/** Reads a user's own bug types and operators, one a file. */
export function readSpecs(paths: string[]): Specs {
  const specs: Specs = { bugTypes: [], operators: [] };
  const owners = new Map([...BUG_TYPES, ...OPERATORS].map(({ name }) => [name, "Branchmark"]));
  for (const path of new Set(paths)) {
    const spec = readYaml(path, schemaOfSpec);
    const name = "bugType" in spec ? spec.bugType : spec.operator;
    if (owners.has(name))
      throw new UsageError(`${path}: ${owners.get(name)} has the name ${name} already. Choose another.`);
    owners.set(name, path);
    if ("bugType" in spec) specs.bugTypes.push(spec);
    else specs.operators.push(spec);
  }
  return specs;
}

export const isFor = (language: string, { languages }: BugSpec | OperatorSpec): boolean =>
  languages.length === 0 || languages.includes(language);

const FAILURE_CAUSES = { any: undefined, "null-value": "null", "out-of-bounds": "bounds" };

/** A user's own bug type. The rules know no way to inject it, so only an agent can. */
export function bugTypeOfSpec({ bugType, title, description, category, failure, changesApi }: BugSpec): BugType {
  const wantedCause = FAILURE_CAUSES[failure];
  return {
    name: bugType,
    title,
    description,
    category,
    changesApi: changesApi === "true",
    fits: ({ cause }) => wantedCause === undefined || cause === wantedCause,
    mutations: () => [],
  };
}

export function guidanceOfSpec({ required, forbidden, touches }: BugSpec): BugGuidance {
  return { required, forbidden, touches };
}

/** A bug type needs no entry in the file. An agent is then told its description alone. */
export function builtInGuidance(bugType: string): BugGuidance {
  const guides = readYaml(packageFile("prompts/inject/bug-types.yaml"), () => z.record(z.string(), BugGuidance));
  return guides[bugType] ?? BugGuidance.parse({});
}

/** What an injecting agent is told of an operator. */
export type OperatorBrief = Omit<OperatorSpec, "operator" | "languages"> & { name: string };

export function builtInOperatorBriefs(): OperatorBrief[] {
  const Guide = z.strictObject({ description: wording.description, ...guidance });
  const guides = readYaml(packageFile("prompts/inject/operators.yaml"), () => z.record(z.string(), Guide));
  return OPERATORS.map(({ name, title }) => ({
    name,
    title,
    ...(guides[name] ?? Guide.parse({ description: title })),
  }));
}
