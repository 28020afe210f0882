import { z } from "zod";
import type { Digests, Language } from "../../core/language.js";
import { type Bundled, commonFields, type Definition } from "../../core/target.js";
import { digestOf } from "../../support/hash.js";
import { InnerPath } from "../../support/validation.js";

export const Variables = z.record(
  z.string().regex(/^[A-Za-z_]\w*$/),
  z.string("expected text"),
  "expected NAME: value",
);

/** A folder from which a workspace runs some of its tests, with what its test script gives the runner there. */
const TestFolder = z.object({ path: InnerPath, options: z.array(z.string()), env: Variables });
export type TestFolder = z.infer<typeof TestFolder>;

/** Paths are files or folders, from the source's root. */
const Project = z.object({
  production: z.array(InnerPath),
  tests: z.array(InnerPath),
  exclude: z.array(InnerPath),
  excludeTests: z.array(z.string()),
  runnerOptions: z.array(z.string()),
  env: Variables.optional(),
  testFolders: z.array(TestFolder).optional(),
  /** Empty folders that are added to the source, so that installed packages can be mounted there. */
  mountPoints: z.array(InnerPath).optional(),
});

/** A target with no build. Its pinned dependencies are in the bundle's `dependencies/`, and `files/` is laid over its source. */
export interface InterpretedDefinition extends Definition {
  runner: string;
  project: z.infer<typeof Project>;
}

export type InterpretedTarget = InterpretedDefinition & Bundled;

export function definitionSchema(
  languages: string[],
  runners: string[],
): Language<never, InterpretedDefinition>["definition"] {
  return z.object({ ...commonFields, language: z.enum(languages), runner: z.enum(runners), project: Project });
}

export function digests(definition: InterpretedDefinition, digestUnder: (...names: string[]) => string): Digests {
  const { source, runner, project } = definition;
  const buildDigest = digestOf([source, runner, project, digestUnder("source", "files", "dependencies")]);
  return { buildDigest, digest: digestOf([definition, buildDigest]) };
}
