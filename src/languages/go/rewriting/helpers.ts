// Writes a new unexported function or method, right after the declaration that its code comes from.

import { declaredAt, usesIn, type Variable } from "../../../rewriting/analysis/variables.js";
import type { Cut } from "../../../rewriting/cut.js";
import { wordsIn } from "../../../rewriting/text/lines.js";
import { insertingAfter } from "../../../rewriting/text/moving.js";
import { covers, type Splice, textOf } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import { signOf } from "../../../rewriting/tree/expressions.js";
import type { HelperPlace, Parameter } from "../../../rewriting/writer.js";
import { typeArgumentList, typeParameterList, typeParametersFor } from "./generics.js";
import { topLevelOf } from "./grammar.js";
import { type Input, inputsOf } from "./movable.js";
import { braced, parameterText } from "./syntax.js";
import { GO_TYPES } from "./types/types.js";

/** A call that has to spell out its type arguments looks strained. */
const TYPE_ARGUMENTS_COST = 1;

/** The receiver of the method around the cut, if the new function can be a method too. */
function receiverAmong(inputs: Input[], cut: Cut): Input | undefined {
  const list = topLevelOf(cut.nodes[0]).field("receiver");
  if (!list) return undefined;
  const receiver = inputs.find(({ variable }) => covers(list, declaredAt(variable)));
  return receiver && !receiver.isPointer && !cut.outputs.includes(receiver.variable) ? receiver : undefined;
}

/** Where the new function has a pointer, `&x` becomes `x`. */
function pointerEdits({ variable, isPointer }: Input, cut: Cut): Splice[] {
  const users = isPointer ? usesIn(variable, cut).flatMap(({ code }) => code.parent ?? []) : [];
  return users
    .filter((user) => signOf(user) === "&" && covers(cut, user))
    .map((user) => user.replacedBy(variable.name));
}

export function helperPlace(fn: Code, cut: Cut): HelperPlace | undefined {
  const inputs = inputsOf(fn, cut);
  if (!inputs || (cut.form !== "assign" && GO_TYPES.ofResult(cut) === undefined)) return undefined;
  const host = topLevelOf(fn);
  const receiver = receiverAmong(inputs, cut);
  const passed = inputs.filter((input) => input !== receiver);
  const isPointer = (name: string): boolean => passed.some((input) => input.isPointer && input.variable.name === name);
  const parameter = (variable: Variable): Parameter => ({
    name: variable.name,
    type: (isPointer(variable.name) ? "*" : "") + GO_TYPES.ofVariable(variable, cut),
  });

  const givenTypes = passed.map(({ variable }) => parameter(variable).type).join(" ");
  const otherTypes = [...cut.outputs, ...cut.scratch].map((variable) => GO_TYPES.ofVariable(variable, cut));
  const mentioned = [givenTypes, ...otherTypes, GO_TYPES.ofResult(cut), textOf(fn.source, cut)].join(" ");
  // A method has the type parameters of its receiver.
  const typeParameters = receiver ? [] : typeParametersFor(mentioned, fn);
  if (!typeParameters) return undefined;
  const areInferred = typeParameters.every(({ name }) => wordsIn(givenTypes).has(name));

  return {
    inputs: passed.map(({ variable }) => variable),
    edits: passed.flatMap((input) => pointerEdits(input, cut)),
    cost: areInferred ? 0 : TYPE_ARGUMENTS_COST,
    spell: (name) => name,
    parameter,
    define({ name, parameters, returns, body }) {
      const start = receiver ? `func ${host.field("receiver")?.text} ` : "func ";
      const signature = `${name}${typeParameterList(typeParameters)}(${parameters.map(parameterText).join(", ")})`;
      return insertingAfter(host, braced(start + signature + (returns ? ` ${returns}` : ""), body), 1);
    },
    call({ name, parameters }) {
      const values = parameters.map((each) => (isPointer(each.name) ? `&${each.name}` : each.name));
      const owner = receiver ? `${receiver.variable.name}.` : "";
      return `${owner}${name}${areInferred ? "" : typeArgumentList(typeParameters)}(${values.join(", ")})`;
    },
  };
}
