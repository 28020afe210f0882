import { argumentsOf, isKind, operatorOf, parts, replacing } from "../syntax.js";
import type { FaultType } from "./contract.js";
import { bare, calleeOf, descendants, isPure, oneLine, wrapping } from "./shapes.js";

/** The last term of a size is left out: the terminator, the header, the spare slot. */
export const shortAllocation: FaultType = {
  name: "short-allocation",
  grammars: ["c", "cpp", "java"],
  changes: (body) =>
    descendants(body, "call_expression", "new_declarator", "dimensions_expr")
      .flatMap((node) =>
        !isKind(node, "call_expression") ? parts(node) : /alloc/i.test(calleeOf(node)) ? argumentsOf(node) : [],
      )
      .map(bare)
      .flatMap((size) => {
        const [kept] = parts(size);
        if (!kept || !isKind(size, "binary_expression") || operatorOf(size) !== "+" || !isPure(size)) return [];
        const wrappings = [wrapping(size, ({ on }) => [`(${on} ? (${oneLine(kept.text())}) : (`, "))"])];
        return [{ at: size, splices: [replacing(size, kept.text())], wrappings }];
      }),
};
