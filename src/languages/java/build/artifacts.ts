import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { BranchmarkError } from "../../../support/errors.js";
import { writeReadable } from "../../../support/files.js";
import { sha256 } from "../../../support/hash.js";
import { resolveJars } from "./maven/resolve.js";

export interface Artifact {
  /** `group:artifact:version` */
  coordinate: string;
  sha256: string;
}

const AREA = "jars";
const FILE = "library.jar";

/** A jar's folder, from the cache's root. */
export const jarEntry = (artifact: Artifact): string => join(AREA, artifact.sha256);

/** Keeps a jar under its hash, so that it is never fetched again. */
export async function keepJar(context: Context, bytes: Uint8Array): Promise<void> {
  await context.cache.entry(AREA, sha256(bytes), (dir) => writeReadable(join(dir, FILE), bytes));
}

/** Downloads jars, checks each against its pin, and passes it to `take`. */
async function download(
  context: Context,
  artifacts: Artifact[],
  take: (bytes: Buffer) => Promise<void>,
): Promise<void> {
  const coordinates = artifacts.map(({ coordinate }) => coordinate);
  const jars = await resolveJars(context, coordinates);
  for (const [index, { path }] of jars.entries()) {
    const bytes = await readFile(path);
    const { coordinate, sha256: pinned } = artifacts[index] as Artifact;
    if (sha256(bytes) !== pinned) {
      throw new BranchmarkError(
        `${coordinate} is pinned to sha256 ${pinned}, and ${path} has ${sha256(bytes)}. Remove that file and any copy in your own local repository, and check Maven's mirrors.`,
      );
    }
    await take(bytes);
  }
}

/** Fetches the jars that the cache lacks, with one call of the user's Maven. */
export async function fetchArtifacts(context: Context, artifacts: Artifact[]): Promise<void> {
  const missing: Artifact[] = [];
  for (const artifact of artifacts) {
    const isCached = await context.cache.has(AREA, artifact.sha256);
    if (!isCached) missing.push(artifact);
  }
  await download(context, missing, (bytes) => keepJar(context, bytes));
}

/** The path of a jar in the cache, readable in a sandbox. It is fetched through the user's Maven, once. */
export async function mavenArtifact(context: Context, artifact: Artifact): Promise<string> {
  const dir = await context.cache.entry(AREA, artifact.sha256, (to) =>
    download(context, [artifact], (bytes) => writeReadable(join(to, FILE), bytes)),
  );
  return join(dir, FILE);
}
