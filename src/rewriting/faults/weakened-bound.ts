import { child, edited, isKind, operatorOf, replacing } from "../syntax.js";
import type { FaultType } from "./contract.js";
import { conditionsIn, isPure, oneLine, wrapping } from "./shapes.js";

const OFF_BY_ONE: Record<string, string> = { "<": "<=", "<=": "<", ">": ">=", ">=": ">" };

export const weakenedBound: FaultType = {
  name: "weakened-bound",
  grammars: ["c", "cpp", "java"],
  changes: (body) =>
    conditionsIn(body).flatMap((comparison) => {
      const [operator, other] = [child(comparison, "operator"), OFF_BY_ONE[operatorOf(comparison)]];
      if (!operator || !other || !isKind(comparison, "binary_expression") || !isPure(comparison)) return [];
      const splice = replacing(operator, other);
      const changed = oneLine(edited(comparison, splice));
      return [{ at: comparison, splices: [splice], wrappings: [wrapping(comparison, (fault) => fault.pick(changed))] }];
    }),
};
