import type { Rewriter } from "../../../rewriting/contract.js";
import { depthCheck } from "../../../rewriting/depth.js";
import { BUG_TYPES } from "./bugs/registry.js";
import { OPERATORS } from "./operators/registry.js";
import { findKinds, parseJava } from "./syntax.js";
import { twins } from "./twins.js";

const isTooDeep = depthCheck(parseJava);

export const javaRewriter: Rewriter = {
  bugTypes: BUG_TYPES.map(({ name, sites }) => ({ name, sites: (text) => (isTooDeep(text) ? [] : sites(text)) })),
  operators: OPERATORS,
  twins,
  unreadable: (text) => findKinds(parseJava(text), "ERROR").length,
  isTooDeep,
};
