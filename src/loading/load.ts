import { dirname, join, resolve } from "node:path";
import type { Context } from "../core/context.js";
import type { Manifest, Offer } from "../core/language.js";
import type { Target } from "../core/target.js";
import { languageOf, languagesWith, manifestSupportOf, titleOf } from "../languages/registry.js";
import { UsageError } from "../support/errors.js";
import { makeDir, writeReadable } from "../support/files.js";
import { inParallel } from "../support/parallel.js";
import { shellQuote } from "../support/text.js";
import { copyTree, listTree } from "../support/tree.js";
import { prefixErrors } from "../targets/bundling.js";
import { bundleSource } from "../targets/local-files.js";
import { DEFINITION_FILE, definitionFormat, keepBundle, openBundle } from "./bundle.js";
import { type FoundManifest, findManifest } from "./manifest.js";

/** Reads a target and freezes its local files in the cache, so that later edits cannot change work under way. */
export async function loadTarget(
  context: Context,
  name: string,
  amend = (read: Manifest): Manifest => read,
): Promise<Target> {
  const found = await findManifest(name);
  return loadFound(context, { ...found, manifest: amend(found.manifest) });
}

/** The same, for a caller that has already looked at the manifest. */
function loadFound(context: Context, found: FoundManifest): Promise<Target> {
  return withBundle(context, found, async (bundle) => {
    const offers = await offersIn(context, found, bundle);
    if (!offers) return keepBundle(context, bundle);
    const [only, ...others] = offers;
    if (only && others.length === 0) return keepOffer(context, bundle, only);
    const names = offers.map(({ harness }) => harness);
    const example = shellQuote(`${dirname(found.path)}:${names[0]}`);
    throw new UsageError(
      `${found.manifest.name} has several harnesses: ${names.join(", ")}. Name one, as in ${example}`,
    );
  });
}

/** Like `loadFound`, with a target for each harness where a manifest has several. */
export function loadEach(context: Context, found: FoundManifest): Promise<Target[]> {
  return withBundle(context, found, async (bundle) => {
    const offers = await offersIn(context, found, bundle);
    if (!offers) return [await keepBundle(context, bundle)];
    return inParallel(offers, 1, (offer) => keepOffer(context, bundle, offer));
  });
}

async function offersIn(context: Context, found: FoundManifest, bundle: string): Promise<Offer[] | undefined> {
  const { manifest, harness } = found;
  const { several } = manifestSupportOf(manifest);
  if (!several?.areIn(manifest)) return undefined;
  return several.offer(context, manifest, await openBundle(bundle), harness);
}

function keepOffer(context: Context, whole: string, { fields, files }: Offer): Promise<Target> {
  return context.cache.withScratch(async (scratch) => {
    const bundle = join(scratch, "bundle");
    await copyTree(whole, bundle);
    const definition = await definitionFormat.read(join(whole, DEFINITION_FILE));
    await definitionFormat.write(join(bundle, DEFINITION_FILE), { ...definition, ...fields });
    for (const [name, text] of Object.entries(files)) await writeReadable(join(bundle, name), text);
    return keepBundle(context, bundle);
  });
}

/** Calls `work` with the manifest's bundle, in scratch space. */
async function withBundle<T>(
  context: Context,
  { path, manifest }: FoundManifest,
  work: (bundle: string) => Promise<T>,
): Promise<T> {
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
    return work(bundle);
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
