import { dirname, resolve } from "node:path";
import { parseJson } from "../agents/protocols/json.js";
import { isRecord } from "../support/collections.js";
import { UsageError } from "../support/errors.js";
import { readLimited, unlessMissing } from "../support/files.js";
import { MiB } from "../support/units.js";
import { parseYaml } from "../targets/yaml.js";
import type { RunRequest } from "./request.js";

export type Matrix = Omit<RunRequest, "suite" | "out">;

const MAX_MATRIX_BYTES = MiB;
const LISTS = ["agents", "models", "efforts", "modes", "tasks", "targets", "include"];
const NUMBERS = `samples turns queries attempts tokens dollars runDollars jobs temperature maxOutput contextWindow
  input output cacheRead cacheWrite`.split(/\s+/);
const NUMBER = /^-?(\d[\d_]*\.?\d*|\.\d+)(e\d+)?$/;
const COMMAND_LINE_ONLY = ["suite", "out", "onlyErrors", "temporal", "queue", "workerTimeout"];

/** Reads the fields of a run's request from YAML. They are checked with the rest of the request. */
export async function readMatrix(path: string): Promise<Matrix> {
  const fail = (problem: string): Error => new UsageError(`${path}: ${problem}`);
  const bytes = await unlessMissing(readLimited(path, MAX_MATRIX_BYTES));
  if (!bytes) throw new UsageError(`${path} does not exist.`);
  const value = parseYaml(bytes, fail);
  if (!isRecord(value)) throw fail("expected fields such as agents and models");
  const misplaced = COMMAND_LINE_ONLY.find((field) => field in value);
  if (misplaced) throw fail(`${misplaced} belongs on the command line`);
  return withTypes(value, "", dirname(path)) as Matrix;
}

/**
 * The YAML parser gives every scalar as text, so numbers are converted here. A list of one item may be written without
 * brackets, and a `dir` is relative to `baseDir`, the folder of the file.
 */
function withTypes(value: unknown, field: string, baseDir: string): unknown {
  if (field === "extraBody") return asJson(value);
  if (Array.isArray(value)) return value.map((item) => withTypes(item, "", baseDir));
  if (LISTS.includes(field)) return [withTypes(value, "", baseDir)];
  if (isRecord(value)) {
    const fields = Object.entries(value).map(([name, part]) => [name, withTypes(part, name, baseDir)]);
    return Object.fromEntries(fields);
  }
  if (typeof value !== "string") return value;
  if (field === "dir") return resolve(baseDir, value);
  if (NUMBERS.includes(field) && NUMBER.test(value)) return Number(value.replaceAll("_", ""));
  return value;
}

/** Nothing says what type a vendor's field has, so a text that is valid JSON stands for that value. */
function asJson(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asJson);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, asJson(part)]));
  const parsed = typeof value === "string" ? parseJson(value) : undefined;
  return parsed === undefined ? value : parsed;
}
