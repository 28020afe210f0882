import { readlinkSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { z } from "zod";
import { activity } from "../../core/context.js";
import { readRecord, runFormat, suiteOf, trialDir } from "../../runs/store.js";
import { isTranscript } from "../../runs/transcript-format.js";
import { BranchmarkError } from "../../support/errors.js";
import { readLimited, statIfPresent } from "../../support/files.js";
import { gitFiles } from "../../support/git-proof.js";
import { OUTPUT_MARK } from "../../support/output-folder.js";
import { packageVersion } from "../../support/package-files.js";
import { suiteFolder } from "../../support/starters.js";
import { listTree, type TreeEntry } from "../../support/tree.js";
import { formatSize } from "../../support/units.js";
import { refuseStrayKeys } from "../../targets/key-record.js";
import { converter } from "../contract.js";
import { leadsOut } from "../foreign-files.js";
import { createFile, nothing } from "../output.js";
import { ARCHIVE_FILE, ARCHIVE_LIMITS, archiveFormat, boundaryOfLink, SUITE_FOLDER } from "./layout.js";
import type { Packed } from "./pack.js";
import { fetchNotes, finishedTrials, verifySuite } from "./verify.js";

export const runExport = converter({
  name: "run",
  description: "a run with its suite, as one archive that can be graded again anywhere",
  paths: { from: "a run", out: "a new file, such as run.tar.gz" },
  unit: "trial",
  flags: [
    { usage: "--transcripts", description: "include the transcripts" },
    { usage: "--suite <dir>", description: "where the suite is, if it has moved" },
  ],
  options: z.strictObject({ transcripts: z.boolean().default(false), suite: z.string().min(1).optional() }),
  async convert(context, { from: run, out }, { transcripts, ...options }) {
    const record = await readRecord(run);
    const suite = suiteFolder(options.suite ?? suiteOf(run, record));
    if (!options.suite && !(await statIfPresent(suite)))
      throw new BranchmarkError(`The suite ${suite} does not exist. --suite names a suite that has moved.`);
    const { tasks, targets } = await verifySuite(context, suite, record);
    for (const target of targets) await refuseStrayKeys(target);
    const { finished, skipped } = await finishedTrials(context, run);
    if (finished.length === 0) throw nothing(`${run} has no trial to export.`, skipped);

    async function* contents(update: (detail: string) => void): AsyncGenerator<Packed> {
      yield text(
        ARCHIVE_FILE,
        archiveFormat.stringify({ branchmark: packageVersion(), trials: finished.length, transcripts }),
      );
      yield text("run.json", runFormat.stringify({ ...record, suite: { ...record.suite, path: SUITE_FOLDER } }));
      yield* [OUTPUT_MARK, `${SUITE_FOLDER}/${OUTPUT_MARK}`].map((path) => text(path, ""));
      yield* tree(run, "", ({ path }) => /^(findings\.json$|workers($|\/\w))/.test(path));
      // The suite's `private/work` and the like are left out, since only making needs them.
      yield* tree(suite, SUITE_FOLDER, ({ path }) => path === "suite.json");
      for (const [name, content] of Object.entries(gitFiles("run"))) yield text(name, content);
      for (const [name, content] of Object.entries(gitFiles("suite"))) yield text(join(SUITE_FOLDER, name), content);
      for (const { name } of targets) yield* tree(join(suite, "targets", name), `${SUITE_FOLDER}/targets/${name}`);
      const listed = new Set(tasks.map((id) => `${id}.json`));
      yield* tree(join(suite, "tasks"), `${SUITE_FOLDER}/tasks`, ({ path }) => listed.has(path));
      for (const secrets of tasks.map((id) => `private/tasks/${id}`))
        if (await statIfPresent(join(suite, secrets))) yield* tree(join(suite, secrets), `${SUITE_FOLDER}/${secrets}`);
      const isWanted = ({ path }: TreeEntry): boolean =>
        /^(trial\.json$|submission(-\d+)?(-history)?(\/|$))/.test(path) || (transcripts && isTranscript(path));
      for (const [index, id] of finished.entries()) {
        yield* tree(trialDir(run, id), `trials/${id}`, isWanted);
        update(`${index + 1} of ${finished.length} trials`);
      }
    }
    const { pack } = await import("./pack.js");
    const top = topFolderFor(out);
    await createFile(out, (file) =>
      activity(context, "Packing", (update) => pack(file, top, withinLimits(contents(update)), context.signal)),
    );
    const secret = "The archive holds the answers to all the suite's tasks. Whoever reads it can solve them.";
    return { ids: finished, skipped, notes: [...fetchNotes(targets), secret] };
  },
});

/** Names the archive's one folder after its file, without the ending and any leading dots. */
function topFolderFor(out: string): string {
  const stem = basename(out).replace(/(\.tar)?\.\w+$/, "");
  return stem.replace(/^\.+/, "") || "run";
}

const text = (path: string, content: string): Packed => ({ path, type: "file", bytes: Buffer.from(content) });

async function* tree(dir: string, under: string, keep?: (entry: TreeEntry) => boolean): AsyncGenerator<Packed> {
  for (const { type, executable, ...entry } of listTree(dir, keep)) {
    const from = join(dir, entry.path);
    const path = join(under, entry.path);
    if (type === "dir") {
      yield { path, type };
    } else if (type === "file") {
      yield { path, type, executable, bytes: await readLimited(from, ARCHIVE_LIMITS.fileBytes) };
    } else {
      const boundary = boundaryOfLink(path);
      if (!boundary || leadsOut(join(dir, relative(under, boundary)), relative(boundary, path)))
        throw new BranchmarkError(`${from} is a link that leads out of its folder, and no archive may hold one.`);
      yield { path, type, to: readlinkSync(from) };
    }
  }
}

/** An archive that `import run` would refuse is of no use. */
async function* withinLimits(entries: AsyncIterable<Packed>): AsyncGenerator<Packed> {
  let count = 0;
  let bytes = 0;
  for await (const entry of entries) {
    count++;
    if (entry.type === "file") bytes += entry.bytes.length;
    if (count > ARCHIVE_LIMITS.entries || bytes > ARCHIVE_LIMITS.bytes) {
      const most = `${ARCHIVE_LIMITS.entries.toLocaleString("en-US")} files and ${formatSize(ARCHIVE_LIMITS.bytes)}`;
      throw new BranchmarkError(`An archive can hold ${most}, and this run has more.`);
    }
    yield entry;
  }
}
