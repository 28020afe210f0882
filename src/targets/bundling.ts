// The steps of bundling a target that several languages share.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Context } from "../core/context.js";
import type { BundleJob, Manifest, ManifestSource, ManifestSupport } from "../core/language.js";
import type { Definition } from "../core/target.js";
import { BranchmarkError, messageOf } from "../support/errors.js";
import { readLimited, writeReadable } from "../support/files.js";
import { copyTree } from "../support/tree.js";
import { MAX_DICTIONARY_BYTES, normalDictionary } from "./dictionary.js";
import { bundleCrash } from "./fixes/bundle.js";
import { bundleSeeds, sharedInputs } from "./inputs.js";
import { bundleFiles, bundleSource, existing } from "./local-files.js";
import type { HarnessManifest } from "./manifest.js";
import { obtainSource } from "./source.js";

/** Starts the message of any error from `work` with `prefix`, such as a field of `target.yaml`. */
export function prefixErrors<T>(context: Context, prefix: string, work: () => Promise<T>): Promise<T> {
  return work().catch((error: unknown) => {
    throw context.signal.aborted ? error : new BranchmarkError(`${prefix}: ${messageOf(error)}`);
  });
}

/**
 * Bundles the files, seeds, dictionary and known crashes of a target that takes inputs.
 * Where the manifest lists no files, those beside it that match `defaultFiles` are taken.
 */
export async function bundleHarness(
  manifest: HarnessManifest,
  job: BundleJob,
  defaultFiles: RegExp,
): Promise<Pick<Definition, "inputFormat" | "crash">> {
  const { context, path, dir, bundle } = job;
  const forField = <T>(field: string, work: () => Promise<T>): Promise<T> =>
    prefixErrors(context, `${path}: ${field}`, work);

  await forField("files", () => bundleFiles(context, manifest, dir, join(bundle, "files"), defaultFiles));
  await forField("seeds", async () => {
    const seeds = await sharedInputs(context, "seeds", manifest.seeds, dir);
    await bundleSeeds(seeds, join(bundle, "seeds"));
  });
  const { dictionary } = manifest;
  if (dictionary) {
    const text = await forField("dictionary", async () => {
      const file = await existing(resolve(dir, dictionary));
      return normalDictionary(await readLimited(file, MAX_DICTIONARY_BYTES), file);
    });
    await writeReadable(join(bundle, "dictionary"), text);
  }
  const crash = await forField("crash", () => bundleCrash(context, manifest, dir, bundle));
  return { inputFormat: manifest.inputFormat, crash };
}

/** Copies each of `moreSources` among the bundle's files, so a build finds it beside the source. */
export async function bundleMoreSources(
  manifest: Manifest & { moreSources?: Record<string, ManifestSource> },
  support: ManifestSupport,
  { context, path, dir, bundle }: BundleJob,
): Promise<void> {
  for (const [name, given] of Object.entries(manifest.moreSources ?? {})) {
    await prefixErrors(context, `${path}: moreSources.${name}`, async () => {
      const to = join(bundle, "files", name);
      if (existsSync(to)) throw new BranchmarkError(`one of files would be $SRC/${name} too. Rename it.`);
      const source = await bundleSource(context, { ...manifest, name, source: given }, support, dir, to);
      if (source.type !== "bundled") await copyTree(await obtainSource(context, { name, source, bundle }), to);
    });
  }
}
