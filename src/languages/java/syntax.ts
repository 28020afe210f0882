import type { FaultDialect, Syntax } from "../../rewriting/faults/dialect.js";
import { JAVA_GRAMMAR } from "./rewriting/grammar.js";

const SWITCH_CLASS = "branchmark.faults.Switch";

const JAVA: FaultDialect = {
  grammar: {
    ...JAVA_GRAMMAR,
    // No fault goes into a record's compact constructor, and none removes a statement of a constructor's outermost block.
    kinds: {
      ...JAVA_GRAMMAR.kinds,
      Function: ["method_declaration", "constructor_declaration"],
      Block: ["block", "switch_block_statement_group"],
    },
  },
  hasManualMemory: false,
  functionName: (definition) => definition.name,
  canHoldSwitch: () => true,
  asFile: (definition) => `class Around {${definition}}`,
  switchFor: (id) => ({
    on: `${SWITCH_CLASS}.on(${id})`,
    pick: (changed) => [`${SWITCH_CLASS}.pick(${id}, `, `, ${changed})`],
  }),
  // A switch names its class in full, so a file needs no import.
  withPrelude: (source) => source,
};

export const javaSyntax: Syntax = {
  main: JAVA,
  dialectOf: (file) => (file.endsWith(".java") ? JAVA : undefined),
};
