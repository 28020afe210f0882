import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Manifest, ManifestSupport } from "../core/language.js";
import { LANGUAGES, languageOf } from "../languages/registry.js";
import { BranchmarkError } from "../support/errors.js";
import { readLimited, statIfPresent } from "../support/files.js";
import { validate } from "../support/validation.js";
import { catalogFolder, catalogNames } from "../targets/catalog.js";
import { alternatives, MANIFEST, MAX_MANIFEST_BYTES } from "../targets/manifest.js";
import { parseYaml } from "../targets/yaml.js";

/** The languages that a `target.yaml` can name. */
export const MANIFEST_LANGUAGES = LANGUAGES.flatMap(({ manifests, names }) => (manifests ? names : []));

const NAMES = MANIFEST_LANGUAGES.map(({ name }) => name);
const WithLanguage = z.object(
  { language: z.enum(NAMES, `expected ${alternatives(NAMES)}`) },
  "expected fields such as name, source and build, each as `field: value`",
);

export function manifestSupportOf(manifest: Pick<Manifest, "language">): ManifestSupport {
  const { manifests } = languageOf(manifest);
  if (!manifests) throw new BranchmarkError(`A ${MANIFEST} cannot have the language ${manifest.language}.`);
  return manifests;
}

/** `name` is a catalog name, a folder that holds `target.yaml`, or that file. */
export async function findManifest(name: string): Promise<string> {
  const catalog = await catalogNames();
  const inFolder = join(name, MANIFEST);
  if (existsSync(inFolder)) return inFolder;
  if (catalog.includes(name)) return join(catalogFolder(name), MANIFEST);
  const stats = await statIfPresent(name);
  if (stats?.isFile()) return name;
  if (stats) throw new BranchmarkError(`${name} holds no ${MANIFEST}.`);
  throw new BranchmarkError(
    `Unknown target "${name}": it is not a folder, nor in the catalog (${catalog.join(", ")}).`,
  );
}

export async function readManifest(path: string): Promise<Manifest> {
  const fail = (problem: string): Error => new BranchmarkError(`${path}: ${problem}`);
  const value = parseYaml(await readLimited(path, MAX_MANIFEST_BYTES), fail);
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
