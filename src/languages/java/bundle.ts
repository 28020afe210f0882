import { resolve } from "node:path";
import type { BundleJob, ManifestSupport, OwnFields } from "../../core/language.js";
import { bundleHarness, prefixErrors } from "../../targets/bundling.js";
import { obtainSource } from "../../targets/source.js";
import { GRADLE_FILES, withoutOutput } from "./build/project-tree.js";
import type { JavaDefinition } from "./definition.js";
import { type JavaManifest, parseManifest } from "./manifest.js";
import { javaDraft, sourcesAmong } from "./recognise.js";

export const manifests: ManifestSupport<JavaManifest, JavaDefinition> = {
  decidingFiles: ["pom.xml"],
  buildFiles: GRADLE_FILES,
  sourcesAmong,
  draft: async (dir, files) => javaDraft(dir, files),
  withoutOutput,
  parse: parseManifest,
  takesInputs: (manifest) => manifest.harness !== undefined,
  sourceRules: ({ production = [], tests = [], resources = [], testResources = [] }) => ({
    needed: [...production, ...tests, ...resources, ...testResources],
    tests: [...tests, ...testResources],
  }),
  bundle: bundleProject,
};

async function bundleProject(manifest: JavaManifest, job: BundleJob): Promise<OwnFields<JavaDefinition>> {
  const { context, path, dir, bundle, source } = job;
  const { harness, runner } = manifest;
  const forInputs = harness === undefined ? {} : await bundleHarness(manifest, job, /\.java$/);
  const root = await obtainSource(context, { name: manifest.name, source, bundle });
  // A local project's jars often lie in its build folder, which the bundle's copy leaves out.
  const localPath = manifest.source.image ? undefined : manifest.source.path;
  const jarFolders = [localPath ? resolve(dir, localPath) : root, dir];
  const { describeProject } = await import("./build/describe.js");
  const project = await prefixErrors(context, path, () =>
    describeProject(context, manifest, { source: root, jarFolders }, bundle),
  );
  return { ...forInputs, language: "java", runner, project, harness };
}
