// What `make --after` takes from runs. It is copied into the suite first, so that a unit on any machine reads the same.
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { EarlierInput } from "../core/kind.js";
import { BranchmarkError } from "../support/errors.js";
import { createAtomic, removeTree, statIfPresent, writeReadable } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import { FILE_JOBS, inParallel } from "../support/parallel.js";
import { StoredFormat } from "../support/stored.js";
import { formatSize, GiB } from "../support/units.js";
import { Name, Sha256 } from "../support/validation.js";

/** A maker holds all of a target's inputs in memory. */
const MAX_EARLIER_BYTES = 2 * GiB;

const TaskPlace = z.object({ suite: z.string(), id: Name });
export type TaskPlace = z.infer<typeof TaskPlace>;

const Index = z.object({ inputs: z.array(z.object({ sha256: Sha256, task: Name })), tasks: z.array(TaskPlace) });
type Index = z.infer<typeof Index>;

const INDEX = "index.json";
const indexFormat = new StoredFormat("earlier-work", 1, Index);

/** What agents did on one target in the runs that the user named. */
export interface EarlierWork {
  /** The digest changes when the runs gain a submission. */
  digest: string;
  /** The runs' tasks of the kind that is being made. */
  tasks: TaskPlace[];
  /** Reads one submission at a time, which may run an agent's script. */
  inputs(): AsyncIterable<EarlierInput>;
}

export const earlierDir = (workDir: string, digest: string): string => join(workDir, "earlier", digest.slice(0, 16));

/** Copies the work into a maker's folder, in place of any other. Returns the number of distinct inputs. */
export async function keepEarlier(workDir: string, work: EarlierWork): Promise<number> {
  const dir = earlierDir(workDir, work.digest);
  if (!(await statIfPresent(dir))) {
    await removeTree(dirname(dir));
    await createAtomic(dir, (partial) => copyInto(partial, work));
  }
  return (await readIndex(dir)).inputs.length;
}

async function copyInto(dir: string, work: EarlierWork): Promise<void> {
  const inputs = new Map<string, Index["inputs"][number]>();
  let size = 0;
  for await (const { bytes, task } of work.inputs()) {
    const hash = sha256(bytes);
    if (inputs.has(hash)) continue;
    size += bytes.length;
    if (size > MAX_EARLIER_BYTES)
      throw new BranchmarkError(`--after takes up to ${formatSize(MAX_EARLIER_BYTES)} of inputs for one target.`);
    inputs.set(hash, { sha256: hash, task });
    await writeReadable(join(dir, hash), bytes);
  }
  await indexFormat.write(join(dir, INDEX), { inputs: [...inputs.values()], tasks: work.tasks });
}

const readIndex = (dir: string): Promise<Index> => indexFormat.read(join(dir, INDEX));

export const keptTasks = async (dir: string): Promise<TaskPlace[]> => (await readIndex(dir)).tasks;

export async function keptInputs(dir: string): Promise<EarlierInput[]> {
  const { inputs } = await readIndex(dir);
  return inParallel(inputs, FILE_JOBS, async ({ sha256: hash, task }) => {
    const bytes = await readFile(join(dir, hash));
    if (sha256(bytes) !== hash) throw new BranchmarkError(`${dir} is damaged. Remove it, and run the command again.`);
    return { bytes, task };
  });
}
