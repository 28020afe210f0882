import { z } from "zod";
import type { Manifest } from "../../core/language.js";
import {
  alternatives,
  commonManifestFields,
  harnessFields,
  LocalPath,
  listOf,
  ManifestSource,
  Options,
  Roots,
  Text,
} from "../../targets/manifest.js";
import { Variables } from "./definition.js";

export interface InterpretedManifest extends Manifest {
  runner: string;
  production: string[];
  tests: string[];
  excludeTests: string[];
  dependencies?: string[];
  runnerOptions: string[];
  env?: Record<string, string>;
  files?: string[];
}

/** With no `defaultRunner`, a manifest must name its runner. */
export function manifestSchema(runners: string[], defaultRunner?: string): z.ZodType<InterpretedManifest> {
  const Runner = z.enum(runners, `expected ${alternatives(runners)}`);
  return z.strictObject({
    ...commonManifestFields,
    // A published archive can hold a built copy of the code, so `exclude` goes with any source here.
    source: ManifestSource,
    runner: defaultRunner === undefined ? Runner : Runner.default(defaultRunner),
    production: Roots,
    tests: Roots,
    excludeTests: listOf(LocalPath).default([]),
    dependencies: listOf(Text).optional(),
    runnerOptions: Options.default([]),
    env: Variables.optional(),
    files: harnessFields.files,
  });
}
