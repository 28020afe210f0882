import { validate } from "../../support/validation.js";
import type { LanguageSupport } from "../parts.js";
import { keepGoForExport } from "./build/installed.js";
import { fetchModules } from "./build/modules.js";
import { cheats } from "./cheats.js";
import { declaresTests, GO_STYLE } from "./code.js";
import { bundle, digests, GoDefinition, GoManifest, sourceRules } from "./definition.js";
import { draft, sourcesAmong } from "./recognise.js";
import { GO_BUG_TYPES } from "./rewriting/bugs/registry.js";
import { goProject } from "./testing/project.js";
import { toolchain } from "./toolchain.js";

export const go: LanguageSupport<GoManifest, GoDefinition> = {
  names: [{ name: "go", title: "Go", code: GO_STYLE }],
  definition: GoDefinition,
  digests,
  manifests: {
    buildFiles: ["go.mod", "go.work"],
    sourcesAmong,
    draft,
    parse: (value, fail) => validate(GoManifest, value, fail),
    takesInputs: () => false,
    sourceRules,
    bundle,
  },
  toolchain,
  async fetchForExport(context, target) {
    const { required } = await fetchModules(context, target);
    await keepGoForExport(context, required);
    return [];
  },
  bugTypes: GO_BUG_TYPES,
  witness: (target) => ({
    project: (context) => goProject(context, target),
    rewriter: async () => (await import("./rewriting/rewriter.js")).goRewriter,
    answerPrompt: "witness/answer-go",
    cheats,
    declaresTests: (_, text) => declaresTests(text),
  }),
};
