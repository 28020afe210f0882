import { z } from "zod";
import { UsageError } from "../support/errors.js";
import { validate } from "../support/validation.js";
import type { Sampling } from "./analysis/figures.js";
import { analyse, type Report } from "./analysis/report.js";
import type { Dataset } from "./dataset.js";
import { Runs } from "./reading/runs.js";
import { type Selection, select, selectableFields, selectionWarnings } from "./selection.js";

const Options = z.object({
  /** Keeps the trials that have, for each field, one of its values. */
  where: z.record(z.string(), z.array(z.string())).default({}),
  /** What intervals take as a sample. */
  intervals: z.enum(["programs", "tasks"], "expected programs or tasks").default("programs"),
  /** Where the runs' suites are, if they have moved. */
  suites: z.array(z.string()).default([]),
});
export type ReportOptions = z.input<typeof Options>;

export interface Selected {
  runs: Runs;
  dataset: Dataset;
  sampling: Sampling;
}

/** Refuses a field or a value that no trial has. The message also offers `otherFields`, which the caller handles. */
export function checkSelection(whole: Dataset, where: Selection, otherFields: string[] = []): void {
  const fields = [...otherFields, ...selectableFields(whole)];
  for (const [field, values] of Object.entries(where)) {
    if (!fields.includes(field)) throw new UsageError(`Unknown field "${field}". Choose from: ${fields.join(", ")}.`);
    // A misspelt value among others would only make the figures wrong.
    const absent = values.find((value) => select(whole, { [field]: [value] }).boards.length === 0);
    if (absent !== undefined) throw new UsageError(`No trial of these runs has the ${field} "${absent}".`);
  }
}

/** Reads the runs in `dirs`, and keeps the trials that the options select. */
export async function readSelected(dirs: string[], options: ReportOptions, signal: AbortSignal): Promise<Selected> {
  const { where, intervals, suites } = validate(Options, options, (problems) => new UsageError(problems));
  const runs = await Runs.open(dirs, suites);
  const { dataset: whole } = await runs.read(signal);
  checkSelection(whole, where);
  const { boards, warnings } = select(whole, where);
  return { runs, dataset: { boards, warnings: [...selectionWarnings(where), ...warnings] }, sampling: intervals };
}

export async function report(dirs: string[], options: ReportOptions, signal: AbortSignal): Promise<Report> {
  const { dataset, sampling } = await readSelected(dirs, options, signal);
  return analyse(dataset, sampling);
}
