import { z } from "zod";
import type { Context } from "../../core/context.js";
import { BranchmarkError } from "../../support/errors.js";
import { packageFile } from "../../support/package-files.js";
import { validate } from "../../support/validation.js";
import { runClient } from "../../targets/registries/client.js";
import { PIP_PACKAGES } from "../../targets/registries/pypi.js";
import { SYSTEM_PYTHON } from "./environment/pythons.js";
import { Distribution } from "./environment/settings.js";

const Texts = z.array(z.string());

const Declared = z.object({
  /** It is empty if no file gives one. */
  name: z.string(),
  /** The project's own package comes first, if it has a name. */
  distributions: z.array(Distribution),
  importRoots: Texts,
  hasBuild: z.boolean(),
  requiresPython: z.string(),
  /** Those of the question's versions that `requiresPython` allows. */
  pythons: Texts,
  /** The version in `.python-version`. */
  preferredPython: z.string().nullable(),
  /** What the code itself needs. */
  required: Texts,
  /** What the tests are likely to need. */
  optional: Texts,
  /** The versions in a lock file, as constraints. */
  locked: Texts,
  addopts: Texts,
  testPatterns: Texts,
  usesPytest: z.boolean(),
});
export type Declared = z.infer<typeof Declared>;

export interface Question {
  /** The trees that make up the project. The first that has a file counts. */
  layers: string[];
  production: string[];
  tests: string[];
  pythons: string[];
  /** The `METADATA` of the project's wheel. It is empty before the project is built. */
  metadata: string;
}

/** Runs one of our own scripts on the host. It may use the libraries that come with pip. */
export async function runScript(context: Context, name: string, args: string[], input = ""): Promise<string> {
  await context.requirePackages(PIP_PACKAGES);
  const argv = ["-E", "-s", "-B", packageFile("runtime/python", name), ...args];
  return runClient("Reading what the project declares", [SYSTEM_PYTHON, ...argv], { input, signal: context.signal });
}

/** What a project's files say about it. None of its code is run. */
export async function readDeclared(context: Context, question: Question): Promise<Declared> {
  const answer = await runScript(context, "declared.py", [], JSON.stringify(question));
  return validate(Declared, JSON.parse(answer), (problem) => new BranchmarkError(`The project's metadata: ${problem}`));
}
