import {
  argumentsOf,
  child,
  edited,
  findKinds,
  isKind,
  type Node,
  operatorOf,
  parts,
  replacing,
  unwrapped,
} from "../../syntax.js";
import type { Slip, Source } from "../bug-type.js";
import { conditionOf, isLogical, operandsOf, withoutOperand } from "../conditions.js";
import { markExpression } from "../marking.js";
import { dropping } from "../statement-edits.js";
import { callsTo, hasComment, statementsOf } from "../statements.js";
import { fitsWidth } from "../style.js";
import { orphansVariable, stemOf, typeOf } from "../variables.js";
import { type HashedClass, stateIn } from "./state.js";

export function uncomparedFields({ text }: Source, { equals, hashCode }: HashedClass): Slip[] {
  const hashed = stateIn(hashCode);
  const isSoleTest = (test: Node): boolean => {
    const elsewhere = stateIn(equals, test);
    return [...stateIn(test)].some((stem) => hashed.has(stem) && !elsewhere.has(stem));
  };
  const rejections = findKinds(equals, "if_statement").filter(isRejection);
  const chains = [
    ...findKinds(equals, "return_statement")
      .flatMap(parts)
      .map(unwrapped)
      .filter((chain) => operatorOf(chain) === "&&"),
    ...rejections.flatMap((rejection) => conditionOf(rejection) ?? []).filter((chain) => operatorOf(chain) === "||"),
  ];
  const operands = chains.flatMap((chain) =>
    operandsOf(chain).flatMap((operand, index) =>
      isSoleTest(operand) && !hasComment(chain) && !orphansVariable([operand])
        ? [{ at: operand, variants: [markExpression(chain, withoutOperand(chain, index))] }]
        : [],
    ),
  );
  const statements = rejections
    .filter((rejection) => !isLogical(conditionOf(rejection) ?? rejection) && isSoleTest(rejection))
    .map((rejection) => ({ at: rejection, variants: dropping(text, rejection) }));
  return [...operands, ...statements].map((slip) => ({ form: "uncompared-field", ...slip }));
}

function isRejection(choice: Node): boolean {
  const statements = statementsOf(child(choice, "consequence"));
  return !child(choice, "alternative") && statements.length === 1 && statements[0]?.text() === "return false;";
}

export function caseBlindEquals({ text }: Source, { equals, hashCode }: HashedClass): Slip[] {
  const hashed = stateIn(hashCode);
  if (/Case\(/.test(hashCode.text())) return [];
  return callsTo(equals, /equals/).flatMap((call) => {
    const values = [child(call, "object") ?? call, ...argumentsOf(call)];
    const own = values.find((value) => typeOf(value) === "String" && hashed.has(stemOf(value)));
    const isOneField =
      own && values.every((value) => !isKind(value, "method_invocation") && stemOf(value) === stemOf(own));
    const buggy = edited(call, replacing(child(call, "name") ?? call, "equalsIgnoreCase"));
    return isOneField && fitsWidth(text, call, buggy)
      ? [{ form: "case-blind-equals", at: call, variants: [markExpression(call, buggy)] }]
      : [];
  });
}
