import {
  argumentsOf,
  child,
  contains,
  edited,
  type Node,
  nameOf,
  replacing,
  type Splice,
  startOf,
} from "../../syntax.js";
import type { Slip, Source } from "../bug-type.js";
import { containerOf } from "../containers.js";
import { markCall } from "../marking.js";
import { callsTo, isCommented, loopOf, statementOf } from "../statements.js";
import { fitsWidth } from "../style.js";
import { isConstant, typeOf, variableOf } from "../variables.js";

/** Calls in a loop, on a container that outlives one round of it. */
function insertions({ text, root }: Source, names: RegExp): { call: Node; receiver: Node }[] {
  return callsTo(root, names).flatMap((call) => {
    const receiver = child(call, "object");
    const loop = receiver && statementOf(call) && loopOf(call);
    if (!receiver || !loop || isCommented(text, call)) return [];
    const declaration = variableOf(receiver)?.declaration;
    return declaration && contains(loop, declaration) ? [] : [{ call, receiver }];
  });
}

function slip(text: string, form: string, call: Node, ...splices: Splice[]): Slip[] {
  const buggy = edited(call, ...splices);
  return fitsWidth(text, call, buggy) ? [{ form, at: call, variants: [markCall(text, call, buggy)] }] : [];
}

/** Each element goes to the front, so that they end up in reverse. */
export function frontInsertions(source: Source): Slip[] {
  return insertions(source, /add|addLast/).flatMap(({ call, receiver }) => {
    const [value, ...others] = argumentsOf(call);
    if (!value || others.length > 0 || isConstant(value)) return [];
    if (nameOf(call) === "addLast" || /^(?:Array)?Deque\b/.test(typeOf(receiver) ?? "")) {
      return slip(source.text, "front", call, replacing(child(call, "name") ?? call, "addFirst"));
    }
    if (containerOf(source.text, receiver)?.kind !== "list") return [];
    return slip(source.text, "front", call, { start: startOf(value), end: startOf(value), text: "0, " });
  });
}

/** An entry is filed under its value, in a map whose keys and values have one type. */
export function swappedKeys(source: Source): Slip[] {
  return insertions(source, /put/).flatMap(({ call, receiver }) => {
    const [key, value] = argumentsOf(call);
    const [keyType, valueType] = containerOf(source.text, receiver)?.types ?? [];
    if (!key || !value || !keyType || keyType !== valueType || isConstant(value) || key.text() === value.text())
      return [];
    return slip(source.text, "swapped-key", call, replacing(key, value.text()), replacing(value, key.text()));
  });
}
