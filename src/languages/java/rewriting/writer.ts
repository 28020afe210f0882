import { declaredAt, variablesIn } from "../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../rewriting/cut.js";
import { capital } from "../../../rewriting/naming/words.js";
import { wordsIn } from "../../../rewriting/text/lines.js";
import { covers } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { isSelf, lastName, ownerOf } from "../../../rewriting/tree/expressions.js";
import { functionOf } from "../../../rewriting/tree/functions.js";
import type { Results, Writer } from "../../../rewriting/writer.js";
import { isFinal, typeOfVariable } from "./locals.js";
import { cacheClass, recordClass, sequence } from "./records.js";
import { scoping } from "./scoping.js";
import { ifElse, localOf, parameterOf, type Style } from "./style.js";
import { wrapLongLines } from "./wrap.js";

const KEYWORDS = wordsIn(
  `abstract assert boolean break byte case catch char class const continue default double else enum extends false final
  finally float for goto if implements import instanceof int interface long native new null package private protected
  public record return short static super switch synchronized this throw throws transient true try var void volatile
  while yield`,
);

/** A class may well inherit these from one that this file does not show. A private method of that name would not compile. */
const OFTEN_INHERITED = wordsIn(
  `isEmpty isNull isValid isOpen isClosed hasNext hasPrevious hasValue hasText hasName hasParent hasChildren isArray
  isObject isNumber isText isElement hasAttributes checkIndex checkRange readObject writeObject readResolve
  writeReplace containsKey containsValue compareTo createEntry addEntry removeEntry updateEntry hashCode hashIndex
  getClass getKey getValue getName getSize getLength getType getText getIndex`,
);

/** A method returns one value. Several need a record, which only `intermediate-state` makes. */
function results(cut: Cut): Results | undefined {
  const [output, ...others] = cut.outputs;
  if (!output || others.length > 0) return undefined;
  const modifier = isFinal(output) ? "final " : "";
  const isDeclaredInCut = covers(cut, declaredAt(output));
  const target = isDeclaredInCut ? `${modifier}${typeOfVariable(output)} ${output.name}` : output.name;
  return { give: `return ${output.name};`, take: (call) => `${target} = ${call};` };
}

/** `x` for `this.x`, unless a variable of that name hides the field. */
function unqualified(value: Code): string {
  const name = lastName(value);
  const method = functionOf(value);
  const isHidden = method !== undefined && variablesIn(scoping, [method]).some((variable) => variable.name === name);
  return isSelf(ownerOf(value)) && !isHidden ? name : value.text;
}

export function writerFor(style: Style, level: number): Writer {
  return {
    indent: style.indent,
    width: style.width,
    localName: (name) => name,
    className: capital,
    isReserved: (name) => KEYWORDS.has(name) || OFTEN_INHERITED.has(name),
    equality: (operator) => operator,
    not: (operand) => `!${operand}`,
    ternary: (condition, then, otherwise) => `${condition} ? ${then} : ${otherwise}`,
    unqualified,
    statement: (expression) => `${expression};`,
    returning: (expression) => `return ${expression};`,
    constant: (name, value, type) => localOf(style, name, value, type),
    declaration: (variable) => `${typeOfVariable(variable)} ${variable.name}`,
    parameter: (parameter) => parameterOf(style, parameter),
    ifElse: (...parts) => ifElse(style, ...parts),
    results,
    record: (request) => recordClass(style, level, request),
    container: (request) => sequence(style, level, request) ?? recordClass(style, level, request),
    cache: (request) => cacheClass(style, level, request),
    wrapLongLines: (text, before) => wrapLongLines(style, text, before),
  };
}
