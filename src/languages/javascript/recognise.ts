// Drafts a manifest for a JavaScript or TypeScript project from the files that it has.
import { readFileSync } from "node:fs";
import { extname, join } from "node:path";
import type { Draft } from "../../core/language.js";
import { decodeText, escapeRegExp } from "../../support/text.js";
import { alternatives } from "../../targets/manifest.js";
import { guessLayout } from "../interpreted/recognise.js";
import { hasTestName, isCode, TYPESCRIPT } from "./code.js";
import { readPackageJson } from "./npm.js";
import { NODE_RUNNERS, RUNNER_NAMES } from "./runners/registry.js";
import type { NodeRunner } from "./runners/runner.js";

export async function nodeDraft(dir: string, files: string[], language?: string): Promise<Draft> {
  const { productionFiles, testFiles, production, tests, missing } = guessLayout(files.filter(isCode), hasTestName);
  const runner = mostImported(dir, testFiles) ?? (await declaredRunner(dir));
  if (!runner) missing.push(`Set runner to ${alternatives(RUNNER_NAMES)}. The tests seem to use none of these.`);
  const typed = productionFiles.filter((path) => TYPESCRIPT.extensions.includes(extname(path)));
  const guessed = typed.length > productionFiles.length / 2 ? "typescript" : "javascript";
  return {
    language: language ?? guessed,
    buildSystem: "npm",
    fields: { production, tests, runner: runner?.name },
    missing,
    toCheck: [],
  };
}

function mostImported(dir: string, testFiles: string[]): NodeRunner | undefined {
  const texts = testFiles.map((path) => decodeText(readFileSync(join(dir, path))));
  const counts = NODE_RUNNERS.map((runner) => {
    const specifier = new RegExp(`["']${escapeRegExp(runner.module)}["']`);
    return texts.filter((text) => specifier.test(text)).length;
  });
  const most = Math.max(...counts);
  return most > 0 ? NODE_RUNNERS[counts.indexOf(most)] : undefined;
}

async function declaredRunner(dir: string): Promise<NodeRunner | undefined> {
  const { devDependencies = {} } = await readPackageJson(dir);
  return NODE_RUNNERS.find((runner) => runner.hasGlobals && devDependencies[runner.module]);
}
