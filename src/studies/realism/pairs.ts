import { readFileSync } from "node:fs";
import { z } from "zod";
import { codeStyleOf } from "../../languages/registry.js";
import { groupBy } from "../../support/collections.js";
import { digestOf } from "../../support/hash.js";
import { packageFile } from "../../support/package-files.js";
import { shuffled } from "../../support/random.js";
import type { InjectedPatch } from "../injected.js";
import { type Change, changeOf, render, type Size, sizeOf } from "./change.js";
import type { Historical } from "./history.js";
import { type Shape, shapeOf } from "./shape.js";

/** Two patches match if neither has more than this many times the lines of the other, or one line more. */
const WIDEST_RATIO = 1.5;
/** In choosing the nearest patch, the ratio of hunks counts this much beside the ratio of lines. */
const HUNK_WEIGHT = 0.5;
const REMARKS_PER_CONTROL = 3;

const Shown = z.object({ id: z.string(), text: z.string(), lines: z.int(), hunks: z.int(), files: z.int() });
export type Shown = z.infer<typeof Shown>;

export const Pair = z.object({
  task: z.string(),
  target: z.string(),
  bugType: z.string(),
  /** Pairs that share an injected bug are not independent. No historical patch is used twice. */
  cluster: z.string(),
  origin: z.string(),
  injected: Shown,
  historical: Shown,
  /** The injected patch with conspicuous artifacts, in the pairs that are also positive controls. */
  control: Shown.optional(),
});
export type Pair = z.infer<typeof Pair>;

/** How unlike two patches are in size. It is infinite for two that do not match. */
function distance(a: Size, b: Size): number {
  const fewer = Math.min(a.lines, b.lines);
  const more = Math.max(a.lines, b.lines);
  if (a.files !== b.files || more > Math.max(WIDEST_RATIO * fewer, fewer + 1)) return Number.POSITIVE_INFINITY;
  return Math.log(more / fewer) + HUNK_WEIGHT * Math.abs(Math.log(a.hunks / b.hunks));
}

/** Of equally near patches, this takes the first. */
function nearest(size: Size, candidates: Iterable<Historical>): Historical | undefined {
  let best: Historical | undefined;
  let bestDistance = Number.POSITIVE_INFINITY;
  for (const candidate of candidates) {
    const candidateDistance = distance(size, candidate.size);
    if (candidateDistance < bestDistance) {
      best = candidate;
      bestDistance = candidateDistance;
    }
  }
  return best;
}

/** Injected bugs are all in today's code, so the style of an old year would tell a historical patch. */
function newestFirst(patches: Historical[], seed: number): Historical[] {
  const yearOf = ({ commit }: Historical): number => commit?.year ?? 0;
  return shuffled(patches, seed, ({ origin }) => origin).sort((a, b) => yearOf(b) - yearOf(a));
}

/** A seeded order in which any first N tasks have each target and bug type in about its share of the whole. */
function stratified(patches: InjectedPatch[], seed: number): InjectedPatch[] {
  const strata = groupBy(
    shuffled(patches, seed, ({ task }) => task.id),
    ({ task }) => `${task.target} ${task.bugType}`,
  );
  return [...strata.values()]
    .flatMap((own) => own.map((patch, index) => ({ patch, place: (index + 0.5) / own.length })))
    .sort((a, b) => a.place - b.place)
    .map(({ patch }) => patch);
}

/** What is asked of a historical patch besides its size. All tasks get their turn at one level before any at the next. */
const LEVELS: ((patch: Historical, shape: Shape) => boolean)[] = [
  (patch, shape) => patch.shape === shape && patch.isPresent && isTested(patch),
  (patch, shape) => patch.shape === shape && patch.isPresent,
  (patch, shape) => patch.shape === shape && isTested(patch),
  (patch, shape) => patch.shape === shape,
  (patch) => patch.isPresent,
  isTested,
  () => true,
];

function isTested({ commit }: Historical): boolean {
  return commit?.isTested ?? false;
}

interface Match {
  task: InjectedPatch["task"];
  change: Change;
  match: Historical;
}

/** Gives each injected patch the nearest historical one of its project that is still free. */
function matchesOf(
  patches: InjectedPatch[],
  histories: ReadonlyMap<string, Historical[]>,
  seed: number,
  wanted: number,
): { matches: Match[]; unmatched: number } {
  const free = new Map([...histories].map(([target, own]) => [target, new Set(newestFirst(own, seed))]));
  const waiting = new Set(
    stratified(patches, seed).map(({ task, files }) => {
      const change = changeOf(files, "bug");
      return { task, change, size: sizeOf(change), shape: shapeOf(change) };
    }),
  );
  const matches: Match[] = [];
  for (const fits of LEVELS) {
    for (const injected of waiting) {
      if (matches.length === wanted) return { matches, unmatched: 0 };
      const { task, change, size, shape } = injected;
      const candidates = free.get(task.target) ?? new Set();
      const match = nearest(
        size,
        [...candidates].filter((candidate) => fits(candidate, shape)),
      );
      if (!match) continue;
      candidates.delete(match);
      waiting.delete(injected);
      matches.push({ task, change, match });
    }
  }
  return { matches, unmatched: waiting.size };
}

/** `sameShape` and `inPresentCode` count the pairs that are free of those two differences. */
export function matchPairs(
  patches: InjectedPatch[],
  histories: ReadonlyMap<string, Historical[]>,
  { seed, pairs: wanted, controls }: { seed: number; pairs: number; controls: number },
): { pairs: Pair[]; unmatched: number; sameShape: number; inPresentCode: number } {
  const { matches, unmatched } = matchesOf(patches, histories, seed, wanted);
  const controlled = new Set(shuffled(matches, seed, ({ task }) => `control ${task.id}`).slice(0, controls));
  const pairs = matches.map((own): Pair => {
    const { task, change, match } = own;
    const show = (shown: Change): Shown => {
      const text = render(shown, match.context);
      return { id: digestOf([seed, task.id, text]).slice(0, 10), text, ...sizeOf(shown) };
    };
    return {
      task: task.id,
      target: task.target,
      bugType: task.bugType,
      cluster: task.family,
      origin: match.origin,
      injected: show(change),
      historical: show(match.change),
      ...(controlled.has(own) && { control: show(withArtifacts(change, seed, task.id)) }),
    };
  });
  const sameShape = matches.filter(({ change, match }) => shapeOf(change) === match.shape).length;
  return { pairs, unmatched, sameShape, inPresentCode: matches.filter(({ match }) => match.isPresent).length };
}

/** Adds unnatural comments before the first change of each hunk. They keep the behaviour, and name neither source. */
function withArtifacts(change: Change, seed: number, task: string): Change {
  const remarks = readFileSync(packageFile("prompts/realism/remarks.md"), "utf8").trim().split("\n");
  return change.map(({ name, parts }) => ({
    name,
    parts: parts.map(({ working, buggy }, part) => {
      const differs = buggy.findIndex((line, index) => line !== working[index]);
      const at = differs < 0 ? buggy.length : differs;
      const indent = /^\s*/.exec(buggy[at] || working[at] || "")?.[0];
      const start = `${indent}${codeStyleOf(name)?.lineComment ?? "//"}`;
      const chosen = shuffled(remarks, seed, (remark) => `${task} ${part} ${remark}`).slice(0, REMARKS_PER_CONTROL);
      return {
        working,
        buggy: buggy.toSpliced(at, 0, ...chosen.map((remark, step) => `${start} STEP ${step + 1}: ${remark}`)),
      };
    }),
  }));
}
