import { readFile } from "node:fs/promises";
import { normalize } from "node:path";
import type { ManifestSupport } from "../../core/language.js";
import { packageFile } from "../../support/package-files.js";
import { validate } from "../../support/validation.js";
import { bundleHarness, bundleMoreSources } from "../../targets/bundling.js";
import { LLVM_BIN } from "./build/llvm.js";
import type { Entry, NativeDefinition } from "./definition.js";
import { offerHarnesses } from "./harnesses.js";
import { NativeManifest } from "./manifest.js";
import { isOssFuzzFolder } from "./oss-fuzz/project.js";
import { BUILD_FILES, nativeDraft, sourcesAmong } from "./recognise.js";

/** The files beside `target.yaml` that a build gets, unless the manifest lists others. */
const GIVEN_TO_BUILD = /\.(c|cc|cpp|cxx|h|hh|hpp|sh|py|patch|diff|dict|options)$/;

export const manifests: ManifestSupport<NativeManifest, NativeDefinition> = {
  buildFiles: BUILD_FILES,
  sourcesAmong,
  draft: async (dir, files, language) => nativeDraft(dir, files, language),
  recipes: {
    title: "OSS-Fuzz",
    recognises: isOssFuzzFolder,
    // Only `init` needs the parsers of Dockerfiles and shell scripts.
    draft: async (context, request) => (await import("./oss-fuzz/draft.js")).draftFromOssFuzz(context, request),
  },
  parse: (value, fail) => validate(NativeManifest, value, fail),
  takesInputs: () => true,
  sourceRules: () => ({ needed: [], tests: [], keepsManifest: true }),
  async bundle(manifest, job) {
    const forInputs = await bundleHarness(manifest, job, GIVEN_TO_BUILD);
    await bundleMoreSources(manifest, manifests, job);
    return {
      ...forInputs,
      language: manifest.language,
      image: manifest.image,
      build: await scriptOf(manifest),
      entry: entryOf(manifest),
      harnessFiles: manifest.harnessFiles?.map((file) => normalize(file)),
      limits: { cpuSeconds: manifest.limits.time, memoryBytes: manifest.limits.memory },
      sourceFolder: manifest.sourceFolder ?? (manifest.harnesses && manifest.name),
      environment: manifest.environment,
    };
  },
  several: { areIn: ({ harnesses }) => harnesses !== undefined, offer: offerHarnesses },
};

/** The environment's own script is stored with the target, so a later release builds it in the same way. */
async function scriptOf({ environment, build }: NativeManifest): Promise<string> {
  if (!environment) return build;
  const start = await readFile(packageFile(`runtime/shell/${environment}.sh`), "utf8");
  return `LLVM_BIN=${LLVM_BIN}\n${start}\n${build}`;
}

function entryOf({ harness = "", command }: NativeManifest): Entry {
  if (!command) return { type: "harness", program: normalize(harness) };
  const [program, ...args] = command;
  return { type: "command", program: normalize(program), args };
}
