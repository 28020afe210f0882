import type { Code } from "../tree/code.js";
import { argumentsOf } from "../tree/expressions.js";
import { type Change, type FaultType, wrapping } from "./contract.js";
import type { FaultDialect } from "./dialect.js";
import { bare, calledWord, hasOperator, isPure, oneLine } from "./shapes.js";

/** The last term of a size is left out: the terminator, the header or the spare slot. */
export const shortAllocation: FaultType = {
  name: "short-allocation",
  changes(body, dialect) {
    const sizes = body.all("Call", "ArraySize").flatMap((code) => sizesOf(code, dialect));
    return sizes.map(bare).flatMap(withoutLastTerm);
  },
};

function sizesOf(code: Code, dialect: FaultDialect): Code[] {
  if (code.is("ArraySize")) return code.parts;
  const allocates = dialect.hasManualMemory && /alloc/i.test(calledWord(code));
  return allocates ? argumentsOf(code) : [];
}

function withoutLastTerm(size: Code): Change[] {
  const kept = size.parts[0]?.text;
  if (kept === undefined || !hasOperator(size, "+") || !isPure(size)) return [];
  const switched = wrapping(size, ({ on }) => [`(${on} ? (${oneLine(kept)}) : (`, "))"]);
  return [{ at: size, splices: [size.replacedBy(kept)], wrappings: [switched] }];
}
