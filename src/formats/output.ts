import { randomUUID } from "node:crypto";
import { mkdir, realpath, rename } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { BranchmarkError, namingPath } from "../support/errors.js";
import { makeDir, removeTree, statIfPresent } from "../support/files.js";
import { checkNewOrEmpty } from "../support/output-folder.js";
import type { Skipped } from "./contract.js";

/** Creates the folder `out` whole or not at all. It may exist already, if it is empty. */
export async function createFolder<T>(out: string, fill: (dir: string) => Promise<T>): Promise<T> {
  await checkNewOrEmpty(out);
  const present = await statIfPresent(out);
  return createBeside(present ? await realpath(out) : out, async (partial) => fill(await makeDir(partial)));
}

/** Creates the file `out` whole or not at all, and never replaces one. */
export async function createFile<T>(out: string, write: (path: string) => Promise<T>): Promise<T> {
  if (await statIfPresent(out)) throw new BranchmarkError(`${out} already exists. Choose another name.`);
  return createBeside(out, write);
}

async function createBeside<T>(out: string, create: (partial: string) => Promise<T>): Promise<T> {
  const path = resolve(out);
  await mkdir(dirname(path), { recursive: true });
  const partial = join(dirname(path), `.${basename(path)}.${randomUUID()}.partial`);
  try {
    const result = await create(partial);
    await rename(partial, path);
    return result;
  } catch (error) {
    throw namingPath(error, path);
  } finally {
    await removeTree(partial);
  }
}

/** A conversion left everything out. */
export class NothingConverted extends BranchmarkError {
  constructor(
    headline: string,
    readonly skipped: Skipped[],
  ) {
    super([headline, ...skipped.map(({ what, reason }) => `${what}: ${reason}`)].join("\n"));
  }
}

export const nothing = (headline: string, skipped: Skipped[]): Error => new NothingConverted(headline, skipped);
