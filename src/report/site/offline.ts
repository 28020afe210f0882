import { activity, type Context } from "../../core/context.js";
import { BranchmarkError, throwIfCancelled } from "../../support/errors.js";
import { statIfPresent, writeAtomic } from "../../support/files.js";
import { formatSize, MiB } from "../../support/units.js";
import { analyse, type Report } from "../analysis/report.js";
import type { Dataset } from "../dataset.js";
import type { Runs } from "../reading/runs.js";
import { type ReportOptions, readSelected } from "../request.js";
import { forPage, pageWith, withoutPaths } from "./page.js";
import type { OfflineData } from "./page-data.js";
import { findTrial, readDetail, replay } from "./trials.js";

export interface HtmlOptions extends ReportOptions {
  /** Adds transcripts, submissions, evidence and the tasks' descriptions. */
  answers?: boolean;
}

const MAX_ANSWER_BYTES = 200 * MiB;

function withoutAnswers({ boards, warnings }: Dataset): Dataset {
  return {
    boards: boards.map((board) => ({
      ...board,
      tasks: board.tasks.map(({ summary: _, ...task }) => task),
    })),
    // A parser's error message quotes the file, which may hold an answer.
    warnings: warnings.map((warning) => warning.replace(/ is damaged: .*/s, " is damaged.")),
  };
}

function answersOf(context: Context, runs: Runs, { boards }: Dataset): Promise<OfflineData["trials"]> {
  const wanted = boards.flatMap(({ entries }) =>
    entries.flatMap(({ runName, trials, open }) => [...trials, ...open].map(({ id }) => ({ runName, id }))),
  );
  return activity(context, "Gathering transcripts and evidence", async (update) => {
    const trials: NonNullable<OfflineData["trials"]> = {};
    let bytes = 0;
    for (const [index, { runName, id }] of wanted.entries()) {
      throwIfCancelled(context.signal);
      update(`${index} of ${wanted.length} trials`);
      const run = runs.readers.find(({ name }) => name === runName);
      const dir = run && (await findTrial(run, id));
      if (!run || !dir) continue;
      const answers = { detail: await readDetail(dir), replay: await replay(context, run, dir) };
      answers.replay.problem &&= withoutPaths(answers.replay.problem, runs);
      trials[`${runName}/${id}`] = answers;
      bytes += JSON.stringify(answers).length;
      if (bytes > MAX_ANSWER_BYTES)
        throw new BranchmarkError(
          `The answers of these trials take more than ${formatSize(MAX_ANSWER_BYTES)}, which is too much for one page. Choose fewer with --where.`,
        );
    }
    return trials;
  });
}

/** Writes the viewer and the runs' data as one HTML file, which needs no server. */
export async function writeHtml(context: Context, dirs: string[], file: string, options: HtmlOptions): Promise<Report> {
  if (file === "" || (await statIfPresent(file))?.isFile() === false)
    throw new BranchmarkError(`The report cannot be written to "${file}", which is not a file.`);
  const { runs, dataset, sampling } = await readSelected(dirs, options, context.signal);
  const shown = forPage(dataset, runs);
  const data = options.answers
    ? { dataset: shown, sampling, trials: await answersOf(context, runs, shown) }
    : { dataset: withoutAnswers(shown), sampling };
  await writeAtomic(file, await pageWith(data));
  return analyse(dataset, sampling);
}
