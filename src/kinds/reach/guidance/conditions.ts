import type { Branch } from "../../../execution/coverage/branches.js";
import type { SourceFunction } from "../../../execution/coverage/program-map.js";
import type { Place } from "../../../execution/coverage/sites.js";
import { sourceLines } from "../../materials.js";
import { textAt } from "../../source-text.js";
import { placeText } from "../brief.js";
import { quoteBranch } from "../quote.js";
import type { LoadedReachTask } from "../task.js";

export interface Direction {
  branch: Branch;
  direction: boolean;
}

interface Quote {
  place: string;
  text: string;
}

export interface Condition extends Quote {
  value: boolean | string;
  /** The uses of macros that lead to it, outermost first. */
  macros?: Quote[];
}

const QUOTED_CHARACTERS = 300;

/** What each counter of a function's forks stands for. A switch's outcome is the one label that it chose. */
export function directionsByCounter(source: SourceFunction): Map<number, Direction> {
  const directions = new Map<number, Direction>();
  for (const branch of source.branches()) {
    const outcomes = branch.type === "condition" ? [true, false] : [true];
    for (const direction of outcomes) {
      for (const counter of branch.counters(direction)) directions.set(counter, { branch, direction });
    }
  }
  return directions;
}

/** Returns undefined where the source that an agent has cannot show which condition is meant. */
export async function describeDirection(
  { context, target }: LoadedReachTask,
  { branch, direction }: Direction,
): Promise<Condition | undefined> {
  const quoted = quoteBranch(await sourceLines(context, target, branch.site.file), branch);
  if (typeof quoted === "string") return undefined;
  const quote = (place: Place, text: string): Quote => ({ place: placeText(target, place), text: shortened(text) });
  const macros = await Promise.all(
    branch.site.expansions.map(async (use) => quote(use, textAt(await sourceLines(context, target, use.file), use))),
  );
  const value = {
    condition: direction,
    case: "jumped to this label",
    "implicit-default": "matched no case",
    "range-for": direction ? "had an element" : "ran out of elements",
  }[quoted.branchType];
  return { ...quote(branch.site, quoted.condition), value, ...(macros.length > 0 && { macros }) };
}

function shortened(text: string): string {
  const line = text.replace(/\s*\\?\n\s*/g, " ");
  return line.length > QUOTED_CHARACTERS ? `${line.slice(0, QUOTED_CHARACTERS)}...` : line;
}
