import { z } from "zod";
import { validate } from "../../support/validation.js";
import { alternatives } from "../../targets/manifest.js";
import { type InterpretedManifest, manifestSchema } from "../interpreted/manifest.js";
import { PYTHON_VERSIONS } from "./environment/pythons.js";
import { DEFAULT_RUNNER, RUNNER_NAMES } from "./runners/registry.js";

export interface PythonManifest extends InterpretedManifest {
  python?: string;
  readSettings: boolean;
}

/** YAML reads 3.10 as the number 3.1. */
const asVersion = (value: unknown): unknown => (typeof value === "number" ? value.toFixed(2) : value);

const OwnFields = z.looseObject({
  python: z.preprocess(asVersion, z.enum(PYTHON_VERSIONS, `expected ${alternatives(PYTHON_VERSIONS)}`).optional()),
  readSettings: z.boolean().default(true),
});
const SharedFields = manifestSchema(RUNNER_NAMES, DEFAULT_RUNNER);

export function parseManifest(value: unknown, fail: (problem: string) => Error): PythonManifest {
  const { python, readSettings, ...shared } = validate(OwnFields, value, fail);
  if (python && !readSettings) throw fail("python: cannot be chosen with readSettings: false");
  return { ...validate(SharedFields, shared, fail), python, readSettings };
}
