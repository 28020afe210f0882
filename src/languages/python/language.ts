import { PIP_PACKAGES } from "../../targets/registries/pypi.js";
import { sourceRules } from "../interpreted/bundle.js";
import { definitionSchema, digests, type InterpretedDefinition } from "../interpreted/definition.js";
import { interpretedProject } from "../interpreted/testing/project.js";
import { withoutGenerated } from "../interpreted/tree.js";
import type { LanguageSupport } from "../parts.js";
import { bundlePython } from "./bundle.js";
import { declaresTests, isCode, PYTHON_STYLE } from "./code.js";
import { installEnvironment } from "./environment/environment.js";
import { SETTINGS_FILE } from "./environment/settings.js";
import { pythonInterpreter } from "./interpreter.js";
import { type PythonManifest, parseManifest } from "./manifest.js";
import { pythonDraft } from "./recognise.js";
import { PYTHON_BUG_TYPES } from "./rewriting/bugs/registry.js";
import { RUNNER_NAMES } from "./runners/registry.js";

export const python: LanguageSupport<PythonManifest, InterpretedDefinition> = {
  names: [{ name: "python", title: "Python", code: PYTHON_STYLE }],
  definition: definitionSchema(["python"], RUNNER_NAMES),
  digests: (definition, digestUnder) => digests(definition, (...names) => digestUnder(...names, SETTINGS_FILE)),
  manifests: {
    buildFiles: ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"],
    sourcesAmong: (files) => files.filter(isCode),
    draft: async (dir, files) => pythonDraft(dir, files),
    withoutOutput: withoutGenerated,
    parse: parseManifest,
    takesInputs: () => false,
    sourceRules,
    bundle: bundlePython,
  },
  toolchain: {
    packages: async (_, manifests) => [
      ...PIP_PACKAGES,
      "tzdata",
      ...manifests.flatMap((manifest) => manifest.packages),
    ],
  },
  async fetchForExport(context, target) {
    await installEnvironment(context, target);
    return [];
  },
  bugTypes: PYTHON_BUG_TYPES,
  witness: (target) => ({
    project: (context) => interpretedProject(context, target, pythonInterpreter),
    rewriter: async () => (await import("./rewriting/rewriter.js")).pythonRewriter,
    answerPrompt: "witness/answer-interpreted",
    cheats: { folder: "python", slots: ({ reference }) => ({ reference }) },
    declaresTests,
  }),
};
