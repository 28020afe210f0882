import { existsSync } from "node:fs";
import { join } from "node:path";
import type { BundleJob, OwnFields, SourceRules } from "../../core/language.js";
import { BranchmarkError } from "../../support/errors.js";
import { prefixErrors } from "../../targets/bundling.js";
import { bundleFiles } from "../../targets/local-files.js";
import { obtainSource } from "../../targets/source.js";
import type { InterpretedDefinition } from "./definition.js";
import { pinDependencies } from "./dependencies.js";
import type { InterpretedManifest } from "./manifest.js";
import type { PackageManager } from "./package-manager.js";

export function sourceRules({ production, tests }: InterpretedManifest): SourceRules {
  return { needed: [...production, ...tests], tests };
}

/** Bundles the manifest's files and the pins of its dependencies. */
export async function bundleProject(
  manifest: InterpretedManifest,
  { context, path, dir, bundle, source }: BundleJob,
  manager: PackageManager,
): Promise<OwnFields<InterpretedDefinition>> {
  const { name, language, runner, production, tests, excludeTests, runnerOptions, env } = manifest;
  const root = await obtainSource(context, { name, source, bundle });
  const files = join(bundle, "files");
  if (manifest.files) await prefixErrors(context, `${path}: files`, () => bundleFiles(context, manifest, dir, files));

  for (const field of ["production", "tests"] as const) {
    const exists = (named: string): boolean => existsSync(join(root, named)) || existsSync(join(files, named));
    const missing = manifest[field].find((named) => !exists(named));
    if (missing) throw new BranchmarkError(`${path}: ${field}: the source has no ${missing}.`);
  }
  await prefixErrors(context, `${path}: dependencies`, () =>
    pinDependencies(context, manager, manifest, { root, dir }, bundle),
  );

  // A folder is copied without its excluded paths. Any other source still has them.
  const isCopiedFolder = source.type === "bundled" && !manifest.source.git;
  const exclude = isCopiedFolder ? [] : (manifest.source.exclude ?? []);
  return { language, runner, project: { production, tests, exclude, excludeTests, runnerOptions, env } };
}
