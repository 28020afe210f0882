import { rename } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../core/context.js";
import { isInterpreted, type Target, TargetDefinition } from "../core/target.js";
import { digestOf } from "../support/hash.js";
import { StoredFormat } from "../support/stored.js";
import { digestTree, listTree } from "../support/tree.js";
import { recordKeyFiles } from "../targets/key-record.js";

export const DEFINITION_FILE = "target.json";
export const definitionFormat = new StoredFormat("target", 1, TargetDefinition);

/** Moves a new bundle from scratch space into the cache. */
export async function keepBundle({ cache }: Context, bundle: string): Promise<Target> {
  const target = await openBundle(bundle);
  // The record is no part of the digest, and the cache may hold the same bundle without one.
  const key = (await recordKeyFiles(bundle)) ? `${target.digest}-keys` : target.digest;
  return { ...target, bundle: await cache.entry("bundles", key, (kept) => rename(bundle, kept)) };
}

/** Opens a bundle: a target in a form that needs nothing else of the machine that made it. */
export async function openBundle(bundle: string): Promise<Target> {
  const definition = await definitionFormat.read(join(bundle, DEFINITION_FILE));
  const entries = listTree(bundle);
  const digestUnder = (...tops: string[]): string =>
    digestTree(
      bundle,
      entries.filter((entry) => tops.includes(entry.path.split("/")[0] ?? "")),
    );
  if (definition.language === "java") {
    const { source, project } = definition;
    const buildDigest = digestOf([source, project, digestUnder("source", "generated", "resources", "libraries")]);
    const forHarness = definition.harness ? [digestUnder("files", "seeds", "dictionary", "crash")] : [];
    return { ...definition, bundle, buildDigest, digest: digestOf([definition, buildDigest, ...forHarness]) };
  }
  if (definition.language === "image") {
    const buildDigest = digestOf([definition.image ?? null, definition.executables, digestUnder("source")]);
    return { ...definition, bundle, buildDigest, digest: digestOf([definition, buildDigest]) };
  }
  if (isInterpreted(definition)) {
    const { source, runner, project } = definition;
    const buildDigest = digestOf([source, runner, project, digestUnder("source", "files", "dependencies")]);
    return { ...definition, bundle, buildDigest, digest: digestOf([definition, buildDigest]) };
  }
  const { name, source, packages, executables, build, entry, image } = definition;
  const parts = [name, source, packages, executables, build, entry, digestUnder("source", "files")];
  const buildDigest = digestOf(image === undefined ? parts : [...parts, image]);
  return {
    ...definition,
    bundle,
    buildDigest,
    digest: digestOf([definition, buildDigest, digestUnder("seeds", "dictionary", "crash")]),
  };
}
