import { join } from "node:path";
import { z } from "zod";
import { activity } from "../../core/context.js";
import { contestantKey, type Trial } from "../../core/trial.js";
import { TrialScanner } from "../../runs/scan.js";
import { type RunRecord, readRecord, suiteOf, trialDir, trialFile, trialFormat } from "../../runs/store.js";
import { isAbandoned, TRANSCRIPT } from "../../runs/transcript-format.js";
import { Suite } from "../../suites/suite.js";
import { BranchmarkError, throwIfCancelled } from "../../support/errors.js";
import { listIfPresent, statIfPresent, writeReadable } from "../../support/files.js";
import { suiteFolder } from "../../support/starters.js";
import { converter, type Skipped } from "../contract.js";
import { refuseKeysIn } from "../keys.js";
import { createFolder, nothing } from "../output.js";
import { readConversations } from "./events.js";
import { trajectory } from "./trajectory.js";

export const atifExport = converter({
  name: "atif",
  description: "a run's transcripts as ATIF trajectories, one for each attempt",
  paths: { from: "a run", out: "a new folder" },
  unit: "trial",
  flags: [],
  options: z.strictObject({}),
  async convert(context, { from: run, out }) {
    const record = await readRecord(run);
    // A transcript shows whatever its agent read. Trajectories need no suite, so one that has moved is no error.
    const suite = suiteFolder(suiteOf(run, record));
    if (await statIfPresent(join(suite, "suite.json"))) await refuseKeysIn(context, await Suite.open(suite));
    const { trials, problems } = await new TrialScanner(run, () => true).scan(context.signal);
    const ids: string[] = [];
    const skipped: Skipped[] = problems.map((reason) => ({ what: run, reason }));
    await createFolder(out, (dir) =>
      activity(context, "Writing trajectories", async (update) => {
        for (const { id, ...found } of trials) {
          throwIfCancelled(context.signal);
          try {
            if (found.state !== "finished")
              throw new BranchmarkError(found.state === "damaged" ? found.problem : "it is not finished");
            const files = await trajectoriesOf(run, record, await trialFormat.read(trialFile(run, id)));
            for (const [name, text] of files) await writeReadable(join(dir, id, `${name}.json`), text);
            ids.push(id);
            update(`${ids.length} of ${trials.length} trials`);
          } catch (error) {
            if (!(error instanceof BranchmarkError)) throw error;
            skipped.push({ what: id, reason: error.message });
          }
        }
        if (ids.length === 0) throw nothing(`${run} has no trial to export.`, skipped);
      }),
    );
    return { ids, skipped, notes: ["Transcripts can hold the answers to their tasks."] };
  },
});

async function trajectoriesOf(run: string, record: RunRecord, trial: Trial): Promise<Map<string, string>> {
  const dir = trialDir(run, trial.id);
  const contestant = record.entrants.find((one) => contestantKey(one) === contestantKey(trial));
  const files = new Map<string, string>();
  for (const file of [TRANSCRIPT, ...(await listIfPresent(dir)).filter(isAbandoned)]) {
    const abandoned = /abandoned-\w+/.exec(file)?.[0];
    const conversations = await readConversations(dir, file);
    // A trial can fail before its first attempt begins.
    if (conversations.length === 0 && !abandoned) conversations.push({ attempt: 1, events: [] });
    for (const [index, conversation] of conversations.entries()) {
      const name = `${abandoned ?? "trajectory"}${index === 0 ? "" : `-${index + 1}`}`;
      // An attempt that was begun again, after a stop that left no checkpoint, has no grade of its own.
      const replaced = conversations.slice(index + 1).some(({ attempt }) => attempt === conversation.attempt);
      const subject = { trial, contestant, branchmark: record.branchmark, name };
      files.set(name, trajectory(conversation, { ...subject, abandoned: replaced || abandoned !== undefined }));
    }
  }
  return files;
}
