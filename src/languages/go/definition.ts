import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { z } from "zod";
import type { BundleJob, Digests, OwnFields, SourceRules } from "../../core/language.js";
import { type Bundled, commonFields } from "../../core/target.js";
import { BranchmarkError } from "../../support/errors.js";
import { digestOf } from "../../support/hash.js";
import { InnerPath } from "../../support/validation.js";
import { commonManifestFields, listOf, Roots } from "../../targets/manifest.js";
import { obtainSource } from "../../targets/source.js";

const Tag = z.string().regex(/^[\w.]+$/, "expected one build tag, such as integration");
const TestName = z
  .string()
  .regex(/^(Test|Fuzz|Example)[\p{L}\p{N}_]*$/u, "expected a function's name, such as TestParse");

/** `target.yaml`, as a user writes it. */
export const GoManifest = z.strictObject({
  ...commonManifestFields,
  modules: Roots.default(["."]),
  tags: listOf(Tag).default([]),
  skipTests: listOf(TestName).default([]),
});
export type GoManifest = z.infer<typeof GoManifest>;

/** `target.json`, as a suite stores it. The source's own `go.sum` pins its dependencies. */
export const GoDefinition = z.object({
  ...commonFields,
  language: z.literal("go"),
  /** The folders with a `go.mod` whose tests count. */
  modules: z.array(InnerPath).min(1),
  tags: z.array(Tag),
  skipTests: z.array(TestName),
});
export type GoDefinition = z.infer<typeof GoDefinition>;

export type GoTarget = GoDefinition & Bundled;

export function digests(definition: GoDefinition, digestUnder: (...names: string[]) => string): Digests {
  const { source, modules, tags, skipTests } = definition;
  const buildDigest = digestOf([source, modules, tags, skipTests, digestUnder("source")]);
  return { buildDigest, digest: digestOf([definition, buildDigest]) };
}

export function sourceRules({ modules }: GoManifest): SourceRules {
  return { needed: modules.map((module) => posix.join(module, "go.mod")), tests: [] };
}

export async function bundle(manifest: GoManifest, job: BundleJob): Promise<OwnFields<GoDefinition>> {
  const { name, modules, tags, skipTests } = manifest;
  const root = await obtainSource(job.context, { name, source: job.source, bundle: job.bundle });
  const missing = sourceRules(manifest).needed.find((path) => !existsSync(join(root, path)));
  if (missing) throw new BranchmarkError(`${job.path}: modules: the source has no ${missing}.`);
  return { language: "go", modules, tags, skipTests };
}
