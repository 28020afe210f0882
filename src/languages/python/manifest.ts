import { z } from "zod";
import { validate } from "../../support/validation.js";
import { alternatives, Flag } from "../../targets/manifest.js";
import { type InterpretedManifest, manifestSchema } from "../interpreted/manifest.js";
import { PYTHON_VERSIONS } from "./environment/pythons.js";
import { DEFAULT_RUNNER, RUNNER_NAMES } from "./runners/registry.js";

export interface PythonManifest extends InterpretedManifest {
  python?: string;
  readSettings: boolean;
}

const OwnFields = z.looseObject({
  python: z.enum(PYTHON_VERSIONS, `expected ${alternatives(PYTHON_VERSIONS)}`).optional(),
  readSettings: Flag.default(true),
});
const SharedFields = manifestSchema(RUNNER_NAMES, DEFAULT_RUNNER);

export function parseManifest(value: unknown, fail: (problem: string) => Error): PythonManifest {
  const { python, readSettings, ...shared } = validate(OwnFields, value, fail);
  if (python && !readSettings) throw fail("python: cannot be chosen with readSettings: false");
  return { ...validate(SharedFields, shared, fail), python, readSettings };
}
