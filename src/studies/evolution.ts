import type { Context } from "../core/context.js";
import { changedLines } from "../kinds/witness/public.js";
import { groupBy, mean, sum } from "../support/collections.js";
import { type InjectedPatch, injectedPatches, type PatchFilter } from "./injected.js";

/** How much of a step's patch is in the final one, each from 0 to 1. Null where there is no such step. */
export interface Survival {
  retention: number | null;
  similarity: number | null;
}

/** Means over the tasks of one depth. `retention` and `similarity` are of the first step. */
export interface DepthFigures extends Survival {
  depth: number;
  tasks: number;
  lines: number;
  hunks: number;
  files: number;
  /** The lines that all steps changed, over those of the final patch. */
  accumulation: number | null;
  /** Over each third of the steps, from depth 3. */
  thirds?: Record<"early" | "middle" | "late", Survival>;
}

export interface Evolution {
  depths: DepthFigures[];
}

const meanOf = (values: number[]): number | null => (values.length > 0 ? mean(values) : null);

/** Measures how a suite's bug patches grow with their depth, and how much of each step survives in the final patch. */
export async function patchEvolution(context: Context, suite: string, filter: PatchFilter): Promise<Evolution> {
  const byDepth = groupBy(await injectedPatches(context, suite, filter), ({ task }) => task.depth);
  return { depths: [...byDepth].sort(([a], [b]) => a - b).map(([depth, patches]) => figuresOf(depth, patches)) };
}

function figuresOf(depth: number, patches: InjectedPatch[]): DepthFigures {
  const measured = patches.map(({ files, steps }) => {
    const hunks = files.flatMap((file) => file.hunks);
    return { lines: changedLines(hunks).length, hunks: hunks.length, files: files.length, steps };
  });
  const allSteps = measured.flatMap(({ steps, lines }) =>
    steps.map((step, index) => ({ ...step, index, final: lines })),
  );
  const survival = (isChosen: (index: number) => boolean): Survival => {
    const steps = allSteps.filter(({ index }) => isChosen(index));
    return {
      retention: meanOf(steps.filter(({ added }) => added > 0).map(({ retained, added }) => retained / added)),
      similarity: meanOf(steps.map(({ common, lines, final }) => (2 * common) / (lines + final))),
    };
  };
  const third = (which: number): Survival => survival((index) => Math.floor((3 * index) / depth) === which);
  return {
    depth,
    tasks: patches.length,
    lines: mean(measured.map(({ lines }) => lines)),
    hunks: mean(measured.map(({ hunks }) => hunks)),
    files: mean(measured.map(({ files }) => files)),
    accumulation: meanOf(
      measured
        .filter(({ steps }) => steps.length > 0)
        .map(({ steps, lines }) => sum(steps.map((step) => step.lines)) / lines),
    ),
    ...survival((index) => index === 0),
    ...(depth >= 3 && { thirds: { early: third(0), middle: third(1), late: third(2) } }),
  };
}
