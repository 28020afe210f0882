import type { Branch } from "../../execution/coverage/branches.js";
import { asUtf8, textAt } from "../source-text.js";
import type { ReachTask } from "./task.js";

/** How a brief names a branch, or why no brief could tell an agent which branch is meant. */
export function quoteBranch(
  lines: string[],
  { site, type, ambiguous }: Branch,
): Pick<ReachTask, "condition" | "branchType"> | string {
  if (lines.length === 0) return "its source is not among the files that agents get";
  const condition = textAt(lines, site);
  if (condition.trim() === "") return "inside a system header's macro";
  // Whatever branches lie in a macro's argument are all placed on the parameter's name.
  if (ambiguous || (site.expansions.length > 0 && /^\w+$|##$/.test(condition))) return "in a macro's argument";
  if (condition === ":") return { condition: asUtf8(lines[site.line - 1] ?? "").trim(), branchType: "range-for" };
  return { condition, branchType: type };
}
