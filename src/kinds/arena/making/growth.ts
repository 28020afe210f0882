import type { CountTable } from "../../../execution/coverage/count-table.js";
import { Ledger } from "../../../execution/coverage/ledger.js";
import type { Growth } from "../task.js";

const STEPS = 10;

/** `firstSeen` has the time at which each slot was first covered, in a campaign that lasted `seconds`. */
export function growthOf(table: CountTable, firstSeen: Float64Array, seconds: number): Growth {
  const branches = Array.from({ length: STEPS + 1 }, (_, step) => {
    const covered = firstSeen.map((time) => Number(time <= seconds * (step / STEPS)));
    return new Ledger(table, covered).totals().branches.covered;
  });
  const half = branches[STEPS / 2] ?? 0;
  const all = branches[STEPS] ?? 0;
  const gainTimes = firstSeen.filter((time) => time <= seconds);
  return {
    seconds,
    branches,
    lastGainSeconds: gainTimes.reduce((latest, time) => Math.max(latest, time), 0),
    lateShare: all === 0 ? 0 : (all - half) / all,
  };
}
