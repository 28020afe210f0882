import { join } from "node:path";
import type { Task } from "../../core/task.js";
import { Suite } from "../../suites/suite.js";
import { BranchmarkError, UsageError } from "../../support/errors.js";
import { listIfPresent, statIfPresent } from "../../support/files.js";
import { suiteFolder } from "../../support/starters.js";

export interface Split {
  name: string;
  suite: Suite;
  tasks: Task[];
}

/** `datasets` takes no other name, and keeps "all" for the union of the splits. */
const SPLIT_NAME = /^(?!all$)\w+$/i;

const isSuite = async (dir: string): Promise<boolean> => (await statIfPresent(join(dir, "suite.json"))) !== undefined;

async function openSplit(name: string, path: string): Promise<Split> {
  if (!SPLIT_NAME.test(name))
    throw new UsageError(`A split cannot be called "${name}". Use letters, digits and _, and not "all".`);
  const suite = await Suite.open(path);
  if (suite.ids.length === 0) throw new BranchmarkError(`${path} has no task to export.`);
  return { name, suite, tasks: await suite.tasks() };
}

async function suitesIn(dir: string): Promise<string[]> {
  const isFolder = (await statIfPresent(dir))?.isDirectory();
  if (!isFolder || (await isSuite(dir))) return [];
  const names = (await listIfPresent(dir)).filter((name) => !name.startsWith(".")).sort();
  const found = await Promise.all(names.map((name) => isSuite(join(dir, name))));
  return names.filter((_, index) => found[index]);
}

/** A suite is one split. A folder of suites, such as `split` writes, has one for each, under its name. */
export async function openSplits(from: string, name: string | undefined): Promise<Split[]> {
  const names = await suitesIn(suiteFolder(from));
  if (names.length === 0) return [await openSplit(name ?? "test", from)];
  if (name !== undefined) throw new UsageError(`--split is for one suite. The suites in ${from} name their splits.`);
  return Promise.all(names.map((each) => openSplit(each, join(from, each))));
}
