import { declaredAt, type Variable } from "../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../rewriting/cut.js";
import { wordsIn } from "../../../rewriting/text/lines.js";
import { covers } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import type { Results, Writer } from "../../../rewriting/writer.js";
import { packageOf } from "./package.js";
import { cache, record, sequence } from "./records.js";
import { INDENT, ifElse, parameterText } from "./syntax.js";
import { isBasicName } from "./types/shapes.js";
import { GO_TYPES } from "./types/types.js";

const KEYWORDS_AND_BUILT_INS = wordsIn(
  `break case chan const continue default defer else fallthrough for func go goto if import interface map package range
  return select struct switch type var any append cap clear close comparable complex copy delete error false imag init
  iota len main make max min new nil panic print println real recover true`,
);

/** gofmt breaks no line, and people seldom do before this column. */
const WIDTH = 100;

/** `:=` declares the new outputs and assigns the others, but only if those belong to the same block. */
function results(cut: Cut): Results | undefined {
  const { outputs } = cut;
  const declared = outputs.filter((output) => covers(cut, declaredAt(output)));
  const block = declared[0]?.scope;
  const isOfBlock = ({ scope }: Variable): boolean =>
    scope === block || (scope.is("Function") && scope === block?.parent);
  if ((block && !outputs.every(isOfBlock)) || GO_TYPES.ofResult(cut) === undefined) return undefined;
  const names = outputs.map(({ name }) => name).join(", ");
  return { give: `return ${names}`, take: (call) => `${names} ${block ? ":=" : "="} ${call}` };
}

export function writerFor(root: Code): Writer {
  const isReserved = (name: string): boolean => {
    if (KEYWORDS_AND_BUILT_INS.has(name) || isBasicName(name) || packageOf(root).declares(name)) return true;
    // A new method must not have the name of a field or of another method. No new method has a name of one word.
    return /[A-Z]/.test(name) && packageOf(root).hasMember(name);
  };
  return {
    indent: INDENT,
    width: WIDTH,
    localName: (name) => name,
    className: (name) => name,
    isReserved,
    equality: (operator) => operator,
    not: (operand) => `!${operand}`,
    statement: (expression) => expression,
    returning: (expression) => `return ${expression}`,
    constant: (name, value) => `${name} := ${value}`,
    declaration: (variable) => `var ${variable.name} ${GO_TYPES.ofVariable(variable, variable.scope)}`,
    parameter: parameterText,
    ifElse,
    results,
    record,
    container: (request) => sequence(request) ?? record(request),
    cache,
  };
}
