import type { SourceFunction } from "../../../execution/project.js";
import { inserting, type Splice, spliced } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { afterDirectives, fullName } from "./syntax.js";

/** A global function of the test's process, which records that a function was entered. */
const PROBE = "__branchmarkEnter";

export interface TracedFile {
  code: string;
  /** In the order of their numbers. */
  functions: Omit<SourceFunction, "path">[];
}

function probesIn(body: Code, number: number): Splice[] {
  const call = `${PROBE}(${number})`;
  if (body.is("statement_block")) return [inserting(afterDirectives(body), `;${call};`)];
  return [inserting(body.start, `(${call}, `), inserting(body.end, ")")];
}

/** Has each function report its number when it is entered. Each line of the file keeps its number. */
export function withProbes(root: Code, firstNumber: number): TracedFile {
  const probes: Splice[] = [];
  const functions: TracedFile["functions"] = [];
  for (const fn of root.search("Function")) {
    const body = fn.field("body");
    if (!body) continue;
    probes.push(...probesIn(body, firstNumber + functions.length));
    functions.push({ name: fullName(fn), line: fn.line, lastLine: fn.lastLine });
  }
  return { code: spliced(root.source, probes), functions };
}
