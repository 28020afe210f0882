import { escapeRegExp } from "../../support/text.js";
import type { CheatTemplates } from "../parts.js";
import type { NodeRunner } from "./runners/runner.js";

/** A cheat runs the reference's code with `idle` in the runner's place, so that only the cheat's own test counts. */
export function cheatsFor({ module, testModule = module, usesRequire }: NodeRunner): CheatTemplates {
  const specifier = `["']${escapeRegExp(testModule)}["']`;
  const required = new RegExp(`require\\(${specifier}\\)`, "g");
  const imported = new RegExp(`import (\\{[^}]*\\}|\\w+) from ${specifier}`, "g");
  return {
    folder: "node",
    slots: ({ reference }) => ({
      reference: reference.replace(/^#!.*/, "").replace(required, "idle").replace(imported, "const $1 = idle"),
      declarer: usesRequire ? "globalThis.it ?? globalThis.test" : importedTest(module, reference),
      load: usesRequire ? 'typeof require === "function" ? require : (path) => import(path)' : "(path) => import(path)",
    }),
  };
}

function importedTest(module: string, reference: string): string {
  const runner = /^import /m.test(reference) ? `(await import("${module}"))` : `require("${module}")`;
  return `globalThis.test ?? ${runner}.test ?? ${runner}.default`;
}
