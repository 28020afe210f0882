// How the code that injects faults reads C and C++, and writes switches into them.
import { readFileSync } from "node:fs";
import type { FaultDialect, Switch, Syntax } from "../../rewriting/faults/dialect.js";
import type { Code } from "../../rewriting/tree/code.js";
import { packageFile } from "../../support/package-files.js";
import { byteView } from "../../support/text.js";
import { CODE } from "./code.js";
import { C_GRAMMAR, CPP_GRAMMAR } from "./grammar.js";

const C: FaultDialect = {
  grammar: C_GRAMMAR,
  hasManualMemory: true,
  functionName: declaredName,
  canHoldSwitch: (definition) => !/\bconst(expr|eval)\b/.test(definition.text),
  asFile: (definition) => definition,
  switchFor,
  withPrelude,
};

const CPP: FaultDialect = { ...C, grammar: CPP_GRAMMAR };

/** Files that both languages include. They are read in the target's own language. */
const SHARED_INCLUDE = /\.(h|inc|def)$/;

export function nativeSyntax(language: "c" | "cpp"): Syntax {
  const main = language === "c" ? C : CPP;
  return {
    main,
    dialectOf(file) {
      if (!CODE.test(file)) return undefined;
      if (SHARED_INCLUDE.test(file)) return main;
      return file.endsWith(".c") ? C : CPP;
    },
  };
}

/** The name lies innermost in its declarators, as in `*name(void)`. */
function declaredName(code: Code): string {
  const inner = code.field("declarator");
  return inner ? declaredName(inner) : code.text;
}

/** `runtime/native/switches_prelude.h` defines what these call. */
function switchFor(id: number): Switch {
  return {
    on: `branchmark_on(${id})`,
    pick: (changed) => [`branchmark_pick(${id}, !!(`, `), ${asZeroOrOne(changed)})`],
  };
}

/** C before 2023 has no `true` or `false` without a header. */
function asZeroOrOne(condition: string): string {
  if (condition === "true") return "1";
  if (condition === "false") return "0";
  return `!!(${condition})`;
}

function withPrelude(source: string): string {
  const prelude = byteView(readFileSync(packageFile("runtime/native/switches_prelude.h")));
  // A compiler accepts a byte order mark only at the very start of a file. Every other byte must stay as it is.
  return prelude + source.replace(/^\xef\xbb\xbf/, "");
}
