import { realpath } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { Suite } from "../../suites/suite.js";
import { groupBy } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import { unlessMissing } from "../../support/files.js";
import { digestOf } from "../../support/hash.js";
import type { Dataset } from "../dataset.js";
import { assemble, distinct } from "./boards.js";
import { type RunData, RunReader } from "./run.js";

/** The runs that a report is of. No transcript or submission is read here. */
export class Runs {
  private last: { revision: string; dataset: Dataset } | undefined;

  private constructor(readonly readers: RunReader[]) {}

  /** A run that is named twice counts once. `suites` are those that have moved. */
  static async open(dirs: string[], suites: string[] = []): Promise<Runs> {
    if (dirs.length === 0) throw new UsageError("Name at least one run.");
    for (const dir of suites) await Suite.open(dir);
    const found = await Promise.all(dirs.map(async (dir) => ({ dir, real: await unlessMissing(realpath(dir)) })));
    const unique = [...groupBy(found, ({ dir, real }) => real ?? dir).values()].map(([{ dir }]) => dir);
    const names = distinct(unique.map((dir) => basename(resolve(dir)) || "run"));
    return new Runs(unique.map((dir, index) => new RunReader(dir, names[index] ?? "", suites)));
  }

  /** Reads what has changed. The revision is the same as long as the dataset is. */
  async read(signal?: AbortSignal): Promise<{ revision: string; dataset: Dataset }> {
    const runs: RunData[] = [];
    const empty: string[] = [];
    for (const reader of this.readers) {
      const run = await reader.read(signal);
      if (run) runs.push(run);
      else empty.push(`${reader.dir} is empty: no trial has been run into it.`);
    }
    const revision = digestOf([empty, runs.map((run) => run.revision)]);
    if (this.last?.revision !== revision) {
      const { boards, warnings } = assemble(runs);
      this.last = { revision, dataset: { boards, warnings: [...empty, ...warnings] } };
    }
    return this.last;
  }
}
