import type { Branch } from "../../../execution/coverage/branches.js";
import type { CountTable } from "../../../execution/coverage/count-table.js";
import type { Instantiation } from "../../../execution/coverage/regions.js";
import { mainFile, type Region, type Span } from "../../../execution/coverage/regions.js";

/** Finds the regions of a function's own text that a direction leads to. It is an estimate, for ranking alone. */
export function guardedRegions(
  table: CountTable,
  instantiation: Instantiation,
): (branch: Branch, direction: boolean) => Region[] {
  const main = mainFile(instantiation);
  const own = instantiation.regions.filter((region) => region.file === main);
  const endOf = ({ endLine, endColumn }: Region): string => `${endLine}:${endColumn}`;
  const conditionEnds = new Set(own.filter(({ kind }) => kind === "branch").map(endOf));
  const statements = own.filter((region) => region.kind === "code" && !conditionEnds.has(endOf(region))).sort(byStart);

  return ({ site, copies }, direction) => {
    const branch = copies.find((copy) => copy.instantiation === instantiation)?.region;
    if (!branch) return [];
    const later = statements.filter((region) => byStart(region, site.expansions[0] ?? site) >= 0);
    const slot = table.slotOf(instantiation, direction ? branch.count : branch.falseCount);
    const same = later.filter((region) => table.slotOf(instantiation, region.count) === slot);
    if (same.length > 0) return same;
    // An operand of && or || shares its region with the others: the next one for true, and the one after that for
    // false.
    const [next] = later;
    if (!next || direction) return later.slice(0, 1);
    const nextEnd = { line: next.endLine, column: next.endColumn };
    return later.filter((region) => byStart(region, nextEnd) >= 0).slice(0, 1);
  };
}

type Start = Pick<Span, "line" | "column">;

const byStart = (a: Start, b: Start): number => a.line - b.line || a.column - b.column;
