// The histories that a run keeps, so that `regrade` can grade their snapshots again.
import { join } from "node:path";
import { z } from "zod";
import { type HandedIn, Spent, type Step } from "../../core/curve.js";
import type { Files } from "../../core/task.js";
import { BranchmarkError } from "../../support/errors.js";
import { writeAtomic } from "../../support/files.js";
import { digestOf, sha256 } from "../../support/hash.js";
import { StoredFormat } from "../../support/stored.js";
import { historyFolder } from "../store.js";
import { type CurveJob, curveOf } from "./curve.js";
import { FileVersion, type History, readByHash } from "./history.js";

const INDEX = "history.json";
const format = new StoredFormat(
  "history",
  1,
  z.object({
    marks: z.array(z.object({ spent: Spent, snapshot: z.int().nullable() })),
    spent: Spent,
    files: z.array(FileVersion),
  }),
);

const byHash = (files: Files): Map<string, Uint8Array> =>
  new Map([...files.values()].map((bytes) => [sha256(bytes), bytes]));

/** Stores only the contents that `handedIn` lacks. Returns the digest that the attempt's record must hold. */
export async function storeHistory(
  trialDir: string,
  attempt: number,
  { read, ...index }: History<Spent>,
  handedIn: Files,
): Promise<string> {
  const dir = join(trialDir, historyFolder(attempt));
  const submitted = byHash(handedIn);
  const hashes = new Set(index.files.map((file) => file.sha256));
  for (const hash of hashes) {
    if (!submitted.has(hash)) await writeAtomic(join(dir, hash), await read(hash));
  }
  await format.write(join(dir, INDEX), index);
  return digestOf(index);
}

/** Reads a stored history. Refuses one that is not the recorded one. */
async function readStoredHistory(
  trialDir: string,
  attempt: number,
  digest: string,
  handedIn: Files,
): Promise<History<Spent>> {
  const dir = join(trialDir, historyFolder(attempt));
  const index = await format.read(join(dir, INDEX));
  if (digestOf(index) !== digest) throw new BranchmarkError(`${join(dir, INDEX)} has changed since it was stored.`);
  const submitted = byHash(handedIn);
  return { ...index, read: async (hash) => submitted.get(hash) ?? readByHash(dir, hash) };
}

/** Grades an attempt's stored history, if it has one. A history that cannot be read is a failure of the job. */
export async function curveOfStoredHistory(
  job: CurveJob,
  trialDir: string,
  attempt: number,
  digest: string | undefined,
  last: HandedIn,
): Promise<Step[] | undefined> {
  if (digest === undefined) return undefined;
  const history = await readStoredHistory(trialDir, attempt, digest, last.files).catch(job.onFailure);
  return history ? curveOf(job, history, last) : undefined;
}
