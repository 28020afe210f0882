import { rename } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Context } from "../core/context.js";
import type { Definition, Target } from "../core/target.js";
import { LANGUAGES, languageOf } from "../languages/registry.js";
import { StoredFormat } from "../support/stored.js";
import { digestTree, listTree } from "../support/tree.js";
import { recordKeyFiles } from "../targets/key-record.js";

const [first, ...others] = LANGUAGES;
const AnyDefinition: z.ZodType<Definition> = z.discriminatedUnion("language", [
  first.definition,
  ...others.map((language) => language.definition),
]);

export const DEFINITION_FILE = "target.json";
export const definitionFormat = new StoredFormat("target", 1, AnyDefinition);

/** Moves a new bundle from scratch space into the cache. */
export async function keepBundle({ cache }: Context, bundle: string): Promise<Target> {
  const target = await openBundle(bundle);
  // The record is no part of the digest, and the cache may hold the same bundle without one.
  const hasKeyFiles = await recordKeyFiles(bundle);
  const key = hasKeyFiles ? `${target.digest}-keys` : target.digest;
  const kept = await cache.entry("bundles", key, (dir) => rename(bundle, dir));
  return { ...target, bundle: kept };
}

/** Opens a bundle: a target in a form that needs nothing else of the machine that made it. */
export async function openBundle(bundle: string): Promise<Target> {
  const definition = await definitionFormat.read(join(bundle, DEFINITION_FILE));
  const entries = listTree(bundle);
  const digestUnder = (...names: string[]): string => {
    const wanted = entries.filter((entry) => names.includes(entry.path.split("/")[0] ?? ""));
    return digestTree(bundle, wanted);
  };
  return { ...definition, bundle, ...languageOf(definition).digests(definition, digestUnder) };
}
