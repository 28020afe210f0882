import { type BugType, isNullFailure } from "./bug-type.js";
import { inChains, inFallbacks, inTernaries } from "./nulls/expressions.js";
import { inGuards, inLoops } from "./nulls/guards.js";

export const nullDereference: BugType = {
  name: "null-dereference",
  title: "Intra-function null dereference",
  category: "value-flow",
  likelyForms: [
    "dropped-guard",
    "unguarded",
    "dropped-operand",
    "dropped-choice",
    "dropped-fallback",
    "optional-chain",
  ],
  weight: 3,
  description:
    "On some path through a function, a value that can be null or missing is used without the check that it needs.",
  fits: isNullFailure,
  mutations: (dialect) => [inChains, inTernaries, inFallbacks, inGuards, inLoops].flatMap((find) => find(dialect)),
};
