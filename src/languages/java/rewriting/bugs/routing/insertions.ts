import { argumentsOf, child, contains, edited, type Node, nameOf, replacing, type Splice } from "../../syntax.js";
import type { Slip, Source } from "../bug-type.js";
import { containerOf } from "../containers.js";
import { markCall } from "../marking.js";
import { callsTo, isCommented, loopOf, statementOf } from "../statements.js";
import { fitsWidth } from "../style.js";
import { isConstant, typeOf, variableOf } from "../variables.js";

/** Each element goes to the front, so that they end up in reverse. */
export function frontInsertions({ text, root }: Source): Slip[] {
  return callsTo(root, /add|addLast/).flatMap((call) => {
    const [receiver, [value, ...others]] = [child(call, "object"), argumentsOf(call)];
    const loop = statementOf(call) && loopOf(call);
    if (!receiver || !loop || !value || others.length > 0 || isConstant(value) || isCommented(text, call)) return [];
    const declaration = variableOf(receiver)?.declaration;
    const change = declaration && contains(loop, declaration) ? undefined : toFront(text, call, receiver, value);
    const buggy = change && edited(call, change);
    return buggy && fitsWidth(text, call, buggy)
      ? [{ form: "front", at: call, variants: [markCall(text, call, buggy)] }]
      : [];
  });
}

function toFront(text: string, call: Node, receiver: Node, value: Node): Splice | undefined {
  if (nameOf(call) === "addLast" || /^(?:Array)?Deque\b/.test(typeOf(receiver) ?? "")) {
    return replacing(child(call, "name") ?? call, "addFirst");
  }
  return containerOf(text, receiver)?.kind === "list" ? replacing(value, `0, ${value.text()}`) : undefined;
}
