import { join } from "node:path";
import { writeReadable } from "../../support/files.js";
import { converter } from "../contract.js";
import { createFolder } from "../output.js";
import { allAttempts } from "../trials/attempts.js";
import { ExportedRun, RUN_FLAGS, RunOptions } from "../trials/exported-run.js";
import { ToolFinder } from "../trials/tool-finder.js";
import { trajectory } from "./trajectory.js";

export const atifExport = converter({
  name: "atif",
  description: "a run's transcripts as ATIF trajectories, one for each attempt",
  paths: { from: "a run", out: "a new folder" },
  unit: "trial",
  flags: RUN_FLAGS,
  options: RunOptions,
  async convert(context, { from, out }, options) {
    const run = await ExportedRun.open(context, from, options);
    const finder = new ToolFinder(run);
    const written = await createFolder(out, (dir) =>
      run.eachTrial(async (trial) => {
        const subject = { trial, contestant: run.contestantOf(trial), branchmark: run.record.branchmark };
        for (const attempt of await allAttempts(from, trial)) {
          if (!run.filter.keepsAttempt(trial, attempt)) continue;
          const tools = await finder.find(trial, attempt.events);
          await writeReadable(join(dir, trial.id, `${attempt.name}.json`), trajectory(attempt, { ...subject, tools }));
        }
      }),
    );
    return { ...written, notes: [...finder.notes(), "Transcripts can hold the answers to their tasks."] };
  },
});
