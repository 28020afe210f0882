import { join } from "node:path";
import { z } from "zod";
import type { Target } from "../core/target.js";
import { BranchmarkError } from "../support/errors.js";
import { isKeyFile } from "../support/key-files.js";
import { StoredFormat } from "../support/stored.js";
import { listTree } from "../support/tree.js";

/** This file of a bundle lists the key files that are there on purpose: named ones, and committed test data. */
const RECORD = "key-files.json";
const recordFormat = new StoredFormat("key-files", 1, z.object({ kept: z.array(z.string()) }));

export function keyFilesIn(dir: string): string[] {
  const files = listTree(dir).filter(({ type }) => type === "file");
  return files.map(({ path }) => path).filter((path) => isKeyFile(join(dir, path), path));
}

/** Records the key files of a new bundle, whose files were all chosen on purpose. Returns whether there were any. */
export async function recordKeyFiles(bundle: string): Promise<boolean> {
  const kept = keyFilesIn(bundle);
  if (kept.length > 0) await recordFormat.write(join(bundle, RECORD), { kept });
  return kept.length > 0;
}

/** Refuses a target with a key file that is not on record. A suite of the first release holds its whole source. */
export async function refuseStrayKeys({ name, bundle }: Target): Promise<void> {
  const record = await recordFormat.readIfPresent(join(bundle, RECORD));
  const stray = keyFilesIn(bundle).filter((path) => !record?.kept.includes(path));
  if (stray.length === 0) return;
  throw new BranchmarkError(
    `The target ${name} holds what looks like a key or a password: ${stray.join(", ")}. Agents that ran on this suite could read it, so replace any that is real. Make a new suite: it leaves such files out, unless they are committed test data or named in source.include.`,
  );
}
