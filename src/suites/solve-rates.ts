import { join } from "node:path";
import { z } from "zod";
import { removeTree } from "../support/files.js";
import { StoredFormat } from "../support/stored.js";
import { Count } from "../support/validation.js";
import type { Suite } from "./suite.js";

const SolveRate = z.object({
  rate: z.number().min(0).max(1),
  /** How many trials the rate was measured on, and whose they were. */
  trials: Count,
  contestants: z.array(z.string()),
});
export type SolveRate = z.infer<typeof SolveRate>;

/** By task id. */
export type SolveRates = ReadonlyMap<string, SolveRate>;

const ratesFormat = new StoredFormat("solve-rates", 1, z.object({ tasks: z.record(z.string(), SolveRate) }));

/** Solve rates have a file of their own, which nothing that grades or scores reads. */
const fileOf = (suite: Suite): string => join(suite.dir, "solve-rates.json");

export async function readSolveRates(suite: Suite): Promise<SolveRates> {
  const stored = await ratesFormat.readIfPresent(fileOf(suite));
  return ofTasks(suite, new Map(Object.entries(stored?.tasks ?? {})));
}

/** Replaces the suite's rates. Those of tasks that it lacks are left out. The caller holds the folder's lock. */
export function writeSolveRates(suite: Suite, rates: SolveRates): Promise<void> {
  const own = ofTasks(suite, rates);
  if (own.size === 0) return removeTree(fileOf(suite));
  return ratesFormat.write(fileOf(suite), { tasks: Object.fromEntries(own) });
}

function ofTasks(suite: Suite, rates: SolveRates): SolveRates {
  const own = new Map<string, SolveRate>();
  for (const id of suite.ids) {
    const rate = rates.get(id);
    if (rate) own.set(id, rate);
  }
  return own;
}

/** A rate to four significant digits, which is short enough for a table. */
export const formatRate = (rate: number): string => String(Number(rate.toPrecision(4)));
