// Columns, selections and verdicts that several tables share.
import type { Difference } from "../analysis/figures.js";
import type { KindInfo, Measure } from "../dataset.js";
import type { Selection } from "../selection.js";
import { column } from "./table.js";

export const measureOf = ({ measures }: KindInfo, key: string): Measure =>
  measures.find((measure) => measure.key === key) ?? { key, label: key, unit: "number" };

export const nameColumn = column<{ name: string }>("contestant", "Contestant", "text", ({ name }) => name);
export const trialsOfRow = ({ name }: { name: string }): Selection => ({ contestant: [name] });

type Judged = Pick<Difference, "value" | "withinNoise" | "withinNoiseOverTasks">;

export function verdictOf(difference: Judged | null | undefined, above: string, below: string): string {
  if (!difference) return "no shared task";
  if (difference.withinNoise) return difference.withinNoiseOverTasks ? "within noise" : "within noise across programs";
  return difference.value > 0 ? above : below;
}

/** A sentence for a table's note, if one of its verdicts needs it. */
export const acrossProgramsNote = (differences: (Judged | null | undefined)[]): string =>
  differences.some((it) => it?.withinNoise && !it.withinNoiseOverTasks)
    ? " A difference within noise across programs holds for these programs, and may not for others."
    : "";
