import { join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../core/context.js";
import { withEpisode } from "../../suites/episodes.js";
import { readSolveRates } from "../../suites/solve-rates.js";
import { throwIfCancelled } from "../../support/errors.js";
import { makeDir, writeReadable } from "../../support/files.js";
import { plural } from "../../support/text.js";
import { Assignments } from "../assignments.js";
import { converter } from "../contract.js";
import { refuseKeysIn } from "../keys.js";
import { chooseModes } from "../modes.js";
import { createFolder } from "../output.js";
import { withRowFile } from "../rows.js";
import { type Contents, card, dataFile, licenseFile } from "./card.js";
import { type Column, columnsFor, type Presented } from "./columns.js";
import { type SourceFacts, sourcesOf } from "./sources.js";
import { openSplits, type Split } from "./splits.js";

interface Plan {
  columns: Column[];
  /** By the kind's name. */
  modes: Map<string, string>;
  /** By the target's name. */
  sources: Map<string, SourceFacts>;
}

export const datasetExport = converter({
  name: "dataset",
  description: "a suite's briefs as a Hugging Face dataset, with splits and a card",
  paths: { from: "a suite, or a folder of suites such as `split` writes", out: "a new folder" },
  unit: "task",
  flags: [
    { usage: "--split <name>", description: "the name of one suite's split (default: test)" },
    { usage: "--mode <names>", description: "one mode for each kind, where not its default", value: "list" },
    { usage: "--license <[target=]name>", description: "a source's licence, for the card", value: "repeated" },
    { usage: "--answers", description: "add each task's reference" },
  ],
  options: z.strictObject({
    split: z.string().optional(),
    mode: z.array(z.string()).default([]),
    license: Assignments,
    answers: z.boolean().default(false),
  }),
  async convert(context, { from, out }, options) {
    const splits = await openSplits(from, options.split);
    const tasks = splits.flatMap((split) => split.tasks);
    const modes = chooseModes(tasks, options.mode);
    const columns = columnsFor(tasks, options.answers);
    for (const { suite } of splits) await refuseKeysIn(context, suite);
    return createFolder(out, async (dir) => {
      const sources = await sourcesOf(context, splits, options.license);
      await makeDir(join(dir, "data"));
      for (const split of splits) await writeSplit(context, dir, split, { columns, modes, sources });
      for (const source of sources.values()) {
        for (const [path, bytes] of source.licenseFiles)
          await writeReadable(join(dir, licenseFile(source, path)), bytes);
      }
      const contents = { splits, columns, sources: [...sources.values()], withAnswers: options.answers };
      await writeReadable(join(dir, "README.md"), card(contents));
      return { ids: tasks.map(({ id }) => id), skipped: [], notes: notesOn(contents) };
    });
  },
});

async function rowOf(presented: Presented, columns: Column[]): Promise<Record<string, unknown>> {
  const row: Record<string, unknown> = {};
  for (const { name, of } of columns) row[name] = await of(presented);
  return row;
}

/** Each row comes from a real episode, so its brief and tools are those that an agent gets. */
async function writeSplit(context: Context, dir: string, split: Split, plan: Plan): Promise<void> {
  const { suite, tasks } = split;
  const rates = await readSolveRates(suite);
  const rowFor = async (id: string): Promise<Record<string, unknown>> => {
    const loaded = await suite.load(context, id);
    const { task, target } = loaded;
    const mode = plan.modes.get(task.kind) as string;
    const source = plan.sources.get(task.target) as SourceFacts;
    const budget = suite.budgetOf(task.kind);
    const facts = { task, target, source, mode, budget, solveRate: rates.get(id)?.rate };
    return withEpisode(loaded, mode, (episode) => rowOf({ ...facts, episode }, plan.columns), budget);
  };
  await activity(context, `Exporting ${split.name}`, (update) =>
    withRowFile(join(dir, dataFile(split)), ["solve_rate", "seconds"], async (append) => {
      for (const [index, { id }] of tasks.entries()) {
        throwIfCancelled(context.signal);
        update(`${id} (${index + 1} of ${tasks.length})`);
        await append(await rowFor(id));
      }
    }),
  );
}

function notesOn({ splits, sources, withAnswers }: Contents): string[] {
  const notes = [withAnswers ? "The column `reference` holds the answers." : "It holds no answers."];
  const ids = splits.flatMap(({ suite }) => suite.ids);
  const repeats = ids.length - new Set(ids).size;
  if (repeats > 0) notes.push(`The splits overlap: the task of ${plural(repeats, "row")} is also in another.`);
  const unnamed = sources.filter(({ license }) => license === undefined).map(({ name }) => name);
  if (unnamed.length > 0)
    notes.push(`The card names no licence for ${unnamed.join(", ")}. Give --license TARGET=NAME.`);
  return notes;
}
