import type { Yield } from "../core/kind.js";

/** Adds up the yields of one target's units. */
export function totalYield(yields: Yield[]): Yield {
  const total: Yield = { candidates: 0, kept: 0, dropped: {}, shortfalls: [] };
  for (const { candidates, kept, dropped, shortfalls, ...ofProject } of yields) {
    total.candidates += candidates;
    total.kept += kept;
    for (const [reason, count] of Object.entries(dropped)) total.dropped[reason] = (total.dropped[reason] ?? 0) + count;
    total.shortfalls.push(...shortfalls.filter((shortfall) => !total.shortfalls.includes(shortfall)));
    // The other fields are facts of the project, and the same in every unit.
    Object.assign(total, ofProject);
  }
  return total;
}
