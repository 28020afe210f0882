import { join } from "node:path";
import { listIfPresent } from "../support/files.js";
import { packageFile } from "../support/package-files.js";
import { MANIFEST, type Manifest, readManifest } from "../targets/manifest.js";

export const catalogNames = (): Promise<string[]> => listIfPresent(packageFile("catalog"));

export const catalogFolder = (name: string): string => packageFile("catalog", name);

export async function catalogManifests(): Promise<Manifest[]> {
  return Promise.all((await catalogNames()).map((name) => readManifest(join(catalogFolder(name), MANIFEST))));
}
