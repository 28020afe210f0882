import type { Draft } from "../../core/language.js";
import { validate } from "../../support/validation.js";
import { PIP_PACKAGES } from "../../targets/registries/pypi.js";
import { bundleProject, sourceRules } from "../interpreted/bundle.js";
import { definitionSchema, digests, type InterpretedDefinition } from "../interpreted/definition.js";
import { installDependencies } from "../interpreted/dependencies.js";
import { type InterpretedManifest, manifestSchema } from "../interpreted/manifest.js";
import { guessLayout } from "../interpreted/recognise.js";
import { interpretedProject } from "../interpreted/testing/project.js";
import { withoutGenerated } from "../interpreted/tree.js";
import type { LanguageSupport } from "../parts.js";
import { hasTestName, isCode, PYTHON_STYLE } from "./code.js";
import { pythonInterpreter } from "./interpreter.js";
import { pip } from "./pip.js";
import { PYTHON_BUG_TYPES } from "./rewriting/bugs/registry.js";
import { DEFAULT_RUNNER, RUNNER_NAMES } from "./runners/registry.js";

const PythonManifest = manifestSchema(RUNNER_NAMES, DEFAULT_RUNNER);

export const python: LanguageSupport<InterpretedManifest, InterpretedDefinition> = {
  names: [{ name: "python", title: "Python", code: PYTHON_STYLE }],
  definition: definitionSchema(["python"], RUNNER_NAMES),
  digests,
  manifests: {
    buildFiles: ["pyproject.toml", "setup.py", "setup.cfg"],
    sourcesAmong: (files) => files.filter(isCode),
    draft: async (_, files) => pythonDraft(files),
    withoutOutput: withoutGenerated,
    parse: (value, fail) => validate(PythonManifest, value, fail),
    takesInputs: () => false,
    sourceRules,
    bundle: (manifest, job) => bundleProject(manifest, job, pip),
  },
  toolchain: {
    packages: async (_, manifests) => [...PIP_PACKAGES, ...manifests.flatMap((manifest) => manifest.packages)],
  },
  async fetchForExport(context, target) {
    await installDependencies(context, pip, target);
    return [];
  },
  bugTypes: PYTHON_BUG_TYPES,
  witness: (target) => ({
    project: (context) => interpretedProject(context, target, pythonInterpreter),
    rewriter: async () => (await import("./rewriting/rewriter.js")).pythonRewriter,
    answerPrompt: "witness/answer-interpreted",
    cheats: { folder: "python", slots: ({ reference }) => ({ reference }) },
  }),
};

function pythonDraft(files: string[]): Draft {
  const { production, tests, missing } = guessLayout(files.filter(isCode), hasTestName);
  return {
    language: "python",
    buildSystem: "pip",
    fields: { production, tests, runner: DEFAULT_RUNNER },
    missing,
    toCheck: [],
  };
}
