import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Manifest } from "../core/language.js";
import { MANIFEST_LANGUAGES, manifestSupportOf } from "../languages/registry.js";
import { BranchmarkError, UsageError } from "../support/errors.js";
import { readLimited, statIfPresent } from "../support/files.js";
import { shellQuote } from "../support/text.js";
import { validate } from "../support/validation.js";
import { catalogFolder, catalogNames } from "../targets/catalog.js";
import { alternatives, MANIFEST, MAX_MANIFEST_BYTES } from "../targets/manifest.js";
import { parseYaml } from "../targets/yaml.js";
import { draftManifest } from "./init.js";
import { recipesOf } from "./recognise.js";

const NAMES = MANIFEST_LANGUAGES.map(({ name }) => name);
const WithLanguage = z.object(
  { language: z.enum(NAMES, `expected ${alternatives(NAMES)}`) },
  "expected fields such as name, source and build, each as `field: value`",
);

export interface FoundManifest {
  /** Where the file is, or would be. Paths in the manifest start from its folder. */
  path: string;
  manifest: Manifest;
  /** The one that the user chose among several. */
  harness?: string;
}

/**
 * `name` is a catalog name, a `target.yaml`, or a folder. A folder without that file gets the one that `init` would write.
 * `:HARNESS` after it chooses one of several harnesses.
 */
export async function findManifest(name: string): Promise<FoundManifest> {
  const [, place, harness] = /^(.+):([^:/]+)$/.exec(name) ?? [];
  if (!place || existsSync(name)) return findWhole(name);
  const found = await findWhole(place);
  if (!manifestSupportOf(found.manifest).several?.areIn(found.manifest))
    throw new UsageError(`${found.path} has no harnesses field, so there is no "${harness}" to choose.`);
  return { ...found, harness };
}

async function findWhole(name: string): Promise<FoundManifest> {
  const read = async (path: string): Promise<FoundManifest> => ({ path, manifest: await readManifest(path) });
  const catalog = await catalogNames();
  const inFolder = join(name, MANIFEST);
  if (existsSync(inFolder)) return read(inFolder);
  if (catalog.includes(name)) return read(join(catalogFolder(name), MANIFEST));
  const stats = await statIfPresent(name);
  if (stats?.isFile()) return read(name);
  if (stats?.isDirectory()) return { path: inFolder, manifest: await guessManifest(name) };
  throw new BranchmarkError(
    `Unknown target "${name}": it is not a folder, nor in the catalog (${catalog.join(", ")}).`,
  );
}

async function guessManifest(dir: string): Promise<Manifest> {
  const recipes = await recipesOf(dir);
  if (recipes) {
    throw new BranchmarkError(
      `${dir} is a folder of ${recipes.title}, whose source must be pinned first. Run: branchmark init ${shellQuote(dir)}`,
    );
  }
  const { text, missing } = await draftManifest(dir);
  if (missing.length > 0) {
    const start = `\`branchmark init ${shellQuote(dir)}\` writes one to start from.`;
    throw new BranchmarkError(
      [`${dir} holds no ${MANIFEST}, and not all of one can be guessed.`, ...missing, start].join("\n"),
    );
  }
  return parseManifest(Buffer.from(text), `The ${MANIFEST} that was guessed for ${dir}`);
}

export async function readManifest(path: string): Promise<Manifest> {
  return parseManifest(await readLimited(path, MAX_MANIFEST_BYTES), path);
}

function parseManifest(bytes: Uint8Array, origin: string): Manifest {
  const fail = (problem: string): Error => new BranchmarkError(`${origin}: ${problem}`);
  const value = parseYaml(bytes, fail);
  if (value === null) throw fail("the file is empty");
  // The language decides which fields there are, so a wrong one is the only error worth reporting.
  const support = manifestSupportOf(validate(WithLanguage, value, fail));
  return support.parse(value, fail);
}

export async function catalogManifests(): Promise<Manifest[]> {
  const names = await catalogNames();
  return Promise.all(names.map((name) => readManifest(join(catalogFolder(name), MANIFEST))));
}

/** Whether the target has a harness or a command that takes inputs. */
export const takesInputs = (manifest: Manifest): boolean => manifestSupportOf(manifest).takesInputs(manifest);
