// A task keeps its inputs as recipes, in `baseline-1.recipes` and so on. Up to version 2 each was a file,
// `baseline/HASH`.

import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import type { Files } from "../../core/task.js";
import { sha256 } from "../../support/hash.js";
import { MiB } from "../../support/units.js";
import { packAgainstSource, packedHashes, unpackAgainstSource } from "../lifting/recipe.js";
import { type Input, inputOf, type LoadedArenaTask } from "./task.js";

type Part = "baseline" | "reference";

/** A suite reads no file over 64 MB, and inputs that do not compress take their full size. */
const MOST_BYTES_IN_A_FILE = 32 * MiB;

export async function packPart(context: Context, target: Target, part: Part, inputs: Input[]): Promise<Files> {
  const batches: Uint8Array[][] = [];
  // This starts below zero so that the first input opens a batch, even if it is empty.
  let bytesLeft = -1;
  for (const { bytes } of inputs) {
    if (bytes.length > bytesLeft) {
      batches.push([]);
      bytesLeft = MOST_BYTES_IN_A_FILE;
    }
    batches.at(-1)?.push(bytes);
    bytesLeft -= bytes.length;
  }
  const files = new Map<string, Uint8Array>();
  for (const [index, batch] of batches.entries())
    files.set(`${part}-${index + 1}.recipes`, await packAgainstSource(context, target, batch));
  return files;
}

const filesUnder = (secrets: Files, prefix: string): Uint8Array[] =>
  [...secrets].filter(([name]) => name.startsWith(prefix)).map(([, bytes]) => bytes);

/** Returns one part of a task's inputs. This needs the target's source, and fetches it if the cache has none. */
export async function storedInputs({ context, target, secrets }: LoadedArenaTask, part: Part): Promise<Input[]> {
  const inputs = [filesUnder(secrets, `${part}/`)];
  for (const packed of filesUnder(secrets, `${part}-`)) inputs.push(await unpackAgainstSource(context, target, packed));
  return inputs.flat().map(inputOf);
}

const knownHashes = new WeakMap<Files, ReadonlySet<string>>();

/** Returns the hashes of the baseline's inputs, in their order. This needs no source. */
export function baselineHashes({ secrets, target }: LoadedArenaTask): ReadonlySet<string> {
  const known = knownHashes.get(secrets);
  if (known) return known;
  const hashes = new Set([
    ...filesUnder(secrets, "baseline/").map((bytes) => sha256(bytes)),
    ...filesUnder(secrets, "baseline-").flatMap((packed) => packedHashes(target, packed)),
  ]);
  knownHashes.set(secrets, hashes);
  return hashes;
}
