import { validate } from "../../support/validation.js";
import { sourceRules } from "../interpreted/bundle.js";
import { definitionSchema, digests, type InterpretedDefinition } from "../interpreted/definition.js";
import { installDependencies } from "../interpreted/dependencies.js";
import { type InterpretedManifest, manifestSchema } from "../interpreted/manifest.js";
import { interpretedProject } from "../interpreted/testing/project.js";
import { withoutGenerated } from "../interpreted/tree.js";
import type { LanguageSupport } from "../parts.js";
import { bundleNodeProject } from "./bundle.js";
import { cheatsFor } from "./cheats.js";
import { isCode, JAVASCRIPT, TYPESCRIPT } from "./code.js";
import { nodeInterpreter } from "./interpreter.js";
import { npm } from "./npm.js";
import { nodeDraft } from "./recognise.js";
import { JAVASCRIPT_BUG_TYPES } from "./rewriting/bugs/registry.js";
import { RUNNER_NAMES, runnerNamed } from "./runners/registry.js";
import { declaresTests } from "./runners/test-files.js";
import { toolchain } from "./toolchain.js";

const NodeManifest = manifestSchema(RUNNER_NAMES);

export const javascript: LanguageSupport<InterpretedManifest, InterpretedDefinition> = {
  names: [
    { name: "javascript", title: "JavaScript", code: JAVASCRIPT },
    { name: "typescript", title: "TypeScript", code: TYPESCRIPT },
  ],
  definition: definitionSchema(["javascript", "typescript"], RUNNER_NAMES),
  digests,
  manifests: {
    buildFiles: ["package.json"],
    sourcesAmong: (files) => files.filter(isCode),
    draft: nodeDraft,
    withoutOutput: withoutGenerated,
    parse: (value, fail) => validate(NodeManifest, value, fail),
    takesInputs: () => false,
    sourceRules,
    bundle: bundleNodeProject,
  },
  toolchain,
  async fetchForExport(context, target) {
    await installDependencies(context, npm, target);
    return [];
  },
  bugTypes: JAVASCRIPT_BUG_TYPES,
  witness: (target) => ({
    project: (context) => interpretedProject(context, target, nodeInterpreter),
    async rewriter() {
      const { javascriptRewriter, typescriptRewriter } = await import("./rewriting/rewriter.js");
      return target.language === "typescript" ? typescriptRewriter : javascriptRewriter;
    },
    answerPrompt: "witness/answer-interpreted",
    cheats: cheatsFor(runnerNamed(target.runner)),
    declaresTests: (_, text) => declaresTests(text),
  }),
};
