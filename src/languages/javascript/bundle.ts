import { join } from "node:path";
import type { BundleJob, OwnFields } from "../../core/language.js";
import { obtainSource } from "../../targets/source.js";
import { bundleProject } from "../interpreted/bundle.js";
import type { InterpretedDefinition } from "../interpreted/definition.js";
import type { InterpretedManifest } from "../interpreted/manifest.js";
import { npm } from "./npm.js";
import { linkBuiltFiles } from "./packages/built-files.js";
import { mountPointsOf } from "./packages/mounts.js";
import { isTakenAsPublished } from "./packages/request.js";
import { SourceTree } from "./packages/source-tree.js";
import { testFoldersOf } from "./packages/test-folders.js";
import { runnerNamed } from "./runners/registry.js";

/** Adds what lets a project's packages import each other, and run their tests from their own folders. */
export async function bundleNodeProject(
  manifest: InterpretedManifest,
  job: BundleJob,
): Promise<OwnFields<InterpretedDefinition>> {
  const fields = await bundleProject(manifest, job, npm);
  if (isTakenAsPublished(manifest)) return fields;
  const { context, bundle } = job;
  const root = await obtainSource(context, { name: manifest.name, source: job.source, bundle });
  const source = await SourceTree.read(root, manifest);
  await linkBuiltFiles(source, join(bundle, "files"));
  const testFolders = testFoldersOf(source, runnerNamed(manifest.runner));
  return { ...fields, project: { ...fields.project, testFolders, mountPoints: mountPointsOf(bundle) } };
}
