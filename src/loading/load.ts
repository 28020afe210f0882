import { dirname, join, resolve } from "node:path";
import type { Context } from "../core/context.js";
import type { Manifest } from "../core/language.js";
import type { Target } from "../core/target.js";
import { languageOf, languagesWith, manifestSupportOf, titleOf } from "../languages/registry.js";
import { UsageError } from "../support/errors.js";
import { makeDir } from "../support/files.js";
import { listTree } from "../support/tree.js";
import { prefixErrors } from "../targets/bundling.js";
import { bundleSource } from "../targets/local-files.js";
import { DEFINITION_FILE, definitionFormat, keepBundle } from "./bundle.js";
import { type FoundManifest, findManifest } from "./manifest.js";

/** Reads a target and freezes its local files in the cache, so that later edits cannot change work under way. */
export async function loadTarget(
  context: Context,
  name: string,
  amend = (read: Manifest): Manifest => read,
): Promise<Target> {
  const { path, manifest } = await findManifest(name);
  return loadFound(context, { path, manifest: amend(manifest) });
}

/** The same, for a caller that has already looked at the manifest. */
export async function loadFound(context: Context, { path, manifest }: FoundManifest): Promise<Target> {
  const dir = resolve(dirname(path));
  const support = manifestSupportOf(manifest);
  await context.requirePackages(["git"]);
  return context.cache.withScratch(async (scratch) => {
    const bundle = await makeDir(join(scratch, "bundle"));
    const source = await prefixErrors(context, `${path}: source`, () =>
      bundleSource(context, manifest, support, dir, join(bundle, "source")),
    );
    const ownFields = await support.bundle(manifest, { context, path, dir, bundle, source });
    const executables = listTree(bundle).filter((entry) => entry.executable);
    await definitionFormat.write(join(bundle, DEFINITION_FILE), {
      name: manifest.name,
      description: manifest.description,
      domain: manifest.domain,
      source,
      packages: manifest.packages,
      ...ownFields,
      executables: executables.map((entry) => entry.path),
    });
    return keepBundle(context, bundle);
  });
}

/** Loads a target for a command that measures coverage. Loading can take minutes, so a wrong language is refused first. */
export async function loadCoverageTarget(context: Context, name: string, command: string): Promise<Target> {
  const found = await findManifest(name);
  const { manifest } = found;
  if (!languageOf(manifest).coverage) {
    const supported = languagesWith("coverage").map(titleOf).join(" and ");
    throw new UsageError(`${command} works on ${supported}, and ${name} is in ${titleOf(manifest.language)}.`);
  }
  return loadFound(context, found);
}
