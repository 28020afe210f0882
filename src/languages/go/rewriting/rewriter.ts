import type { Rewriter } from "../../../rewriting/contract.js";
import { rewriterFor } from "../../../rewriting/rewriter.js";
import { lengthsForCapacities, prependings, sharedMemory, unmadeMaps } from "./bugs/collections.js";
import { defaultOrders, plainEqualities, zeroForMissing } from "./bugs/comparisons.js";
import { uncheckedPointers } from "./bugs/ignored-error.js";
import { GO_BUG_TYPES } from "./bugs/registry.js";
import { simplerGoCalls } from "./bugs/simpler-calls.js";
import { readGo } from "./dialect.js";
import { type Neighbours, NO_NEIGHBOURS, neighboursOf } from "./package.js";

function rewriterBeside(neighbours: Neighbours): Rewriter {
  const rewriter = rewriterFor({
    read: (text) => readGo(text, neighbours),
    lacks: ["equals-typo", "hashcode-typo", "missing-hashcode", "inconsistent-hashcode", "missing-await"],
    ownBugTypes: GO_BUG_TYPES,
    extraForms: {
      "simpler-call": simplerGoCalls,
      "null-dereference": (dialect) => [...uncheckedPointers(dialect), ...unmadeMaps(dialect)],
      "null-element": lengthsForCapacities,
      "misrouted-element": prependings,
      "falsy-check": zeroForMissing,
      "wrong-equality": plainEqualities,
      "missing-comparator": defaultOrders,
      "aliased-copy": sharedMemory,
    },
    onlyExtraForms: ["falsy-check", "wrong-equality", "missing-comparator", "aliased-copy"],
  });
  return { ...rewriter, beside: (texts) => rewriterBeside(neighboursOf(texts)) };
}

export const goRewriter: Rewriter = rewriterBeside(NO_NEIGHBOURS);
