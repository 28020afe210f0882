import { normalize } from "node:path";
import type { ManifestSupport } from "../../core/language.js";
import { validate } from "../../support/validation.js";
import { bundleHarness } from "../../targets/bundling.js";
import type { Entry, NativeDefinition } from "./definition.js";
import { NativeManifest } from "./manifest.js";
import { BUILD_FILES, nativeDraft, sourcesAmong } from "./recognise.js";

/** The files beside `target.yaml` that a build gets, unless the manifest lists others. */
const GIVEN_TO_BUILD = /\.(c|cc|cpp|cxx|h|hh|hpp|sh|py|patch|diff|dict|options)$/;

export const manifests: ManifestSupport<NativeManifest, NativeDefinition> = {
  buildFiles: BUILD_FILES,
  sourcesAmong,
  draft: async (dir, files, language) => nativeDraft(dir, files, language),
  parse: (value, fail) => validate(NativeManifest, value, fail),
  takesInputs: () => true,
  sourceRules: () => ({ needed: [], tests: [], keepsManifest: true }),
  bundle: async (manifest, job) => ({
    ...(await bundleHarness(manifest, job, GIVEN_TO_BUILD)),
    language: manifest.language,
    image: manifest.image,
    build: manifest.build,
    entry: entryOf(manifest),
    harnessFiles: manifest.harnessFiles?.map((file) => normalize(file)),
    limits: { cpuSeconds: manifest.limits.time, memoryBytes: manifest.limits.memory },
  }),
};

function entryOf({ harness = "", command }: NativeManifest): Entry {
  if (!command) return { type: "harness", program: normalize(harness) };
  const [program, ...args] = command;
  return { type: "command", program: normalize(program), args };
}
