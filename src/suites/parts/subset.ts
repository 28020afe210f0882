import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { activity, type Context } from "../../core/context.js";
import { createAtomic, unlessMissing } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { withLock } from "../../support/lock.js";
import { checkNewOrEmpty, refuseStarter, withOutputFolder } from "../../support/output-folder.js";
import { commonBudgets, type DefaultBudgets, type GivenLimits } from "../budgets.js";
import { type SolveRates, writeSolveRates } from "../solve-rates.js";
import { Suite } from "../suite.js";
import { copyTasks } from "./copy.js";

/** Makes `out`, which must be new or empty. It appears with all that `fill` wrote in `partial`, or not at all. */
export async function createWhole<T>(context: Context, out: string, fill: (partial: string) => Promise<T>): Promise<T> {
  refuseStarter(out);
  const place = (await unlessMissing(realpath(out))) ?? resolve(out);
  // Two commands with one `out` could leave a part of each.
  return withLock(join(context.cache.dir, "locks", `new-${sha256(place)}`), context.signal, async () => {
    await checkNewOrEmpty(out);
    return createAtomic(place, fill);
  });
}

interface Subset {
  from: Suite;
  ids: string[];
  rates: SolveRates;
  /** Limits that replace those in the default budgets of `from`. */
  limits?: GivenLimits;
}

/** Writes a new suite with all that `from` knows of these tasks, and returns its budgets. */
export function writeSubset(context: Context, dir: string, subset: Subset): Promise<DefaultBudgets> {
  const { from, ids, rates, limits = {} } = subset;
  return withOutputFolder(dir, "suite", async () => {
    const part = await Suite.openOrCreate(dir);
    await activity(context, "Copying tasks", () => copyTasks(context, from, ids, part));
    const source = { name: from.name, kinds: part.kinds, budgets: from.budgets };
    await part.setBudgets(commonBudgets([source], limits));
    await writeSolveRates(part, rates);
    const own = new Set(ids);
    const known = Object.entries(from.panel?.difficulty ?? {}).filter(([id]) => own.has(id));
    if (from.panel && known.length > 0) await part.setPanel({ ...from.panel, difficulty: Object.fromEntries(known) });
    return part.budgets;
  });
}
