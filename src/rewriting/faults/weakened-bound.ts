import type { Code } from "../tree/code.js";
import { type Change, type FaultType, picking } from "./contract.js";
import { binarySign, conditionsIn, isPure, oneLine } from "./shapes.js";

const OFF_BY_ONE: Record<string, string> = { "<": "<=", "<=": "<", ">": ">=", ">=": ">" };

/** A comparison in a condition is off by one. */
export const weakenedBound: FaultType = {
  name: "weakened-bound",
  changes: (body) => conditionsIn(body).flatMap(offByOne),
};

function offByOne(comparison: Code): Change[] {
  const sign = binarySign(comparison);
  const wrongSign = sign && OFF_BY_ONE[sign.text];
  if (!wrongSign || !isPure(comparison)) return [];
  const splice = { ...sign, text: wrongSign };
  const changed = oneLine(comparison.edited(splice));
  return [{ at: comparison, splices: [splice], wrappings: [picking(comparison, changed)] }];
}
