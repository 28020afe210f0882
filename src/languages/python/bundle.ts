import { join, resolve } from "node:path";
import type { Context } from "../../core/context.js";
import type { BundleJob, OwnFields } from "../../core/language.js";
import { BranchmarkError } from "../../support/errors.js";
import { writeReadable } from "../../support/files.js";
import { copyTree } from "../../support/tree.js";
import { prefixErrors } from "../../targets/bundling.js";
import { versionTagOf } from "../../targets/git-listing.js";
import { bundleFiles } from "../../targets/local-files.js";
import { normalName } from "../../targets/registries/pypi.js";
import { obtainSource } from "../../targets/source.js";
import { bundleProject } from "../interpreted/bundle.js";
import type { InterpretedDefinition } from "../interpreted/definition.js";
import { isWithin } from "../interpreted/tree.js";
import type { Declared } from "./declared.js";
import { SETTINGS_FILE, type Settings, settingsFormat } from "./environment/settings.js";
import type { PythonManifest } from "./manifest.js";
import type { Request } from "./packages/resolve.js";
import { isInIndex, nameIn } from "./packages/wheels.js";
import { pipFor } from "./pip.js";
import { type Plan, planFor } from "./plan.js";
import { applicableOptions, ignoredPaths } from "./runners/addopts.js";
import { runnerNamed } from "./runners/registry.js";

const NO_VERSION = "0.0.0";

function requestOf(context: Context, { dependencies, runner }: PythonManifest, declared: Declared): Request {
  const required = dependencies ?? declared.required;
  const invalid = required.find((requirement) => !isInIndex(requirement));
  if (invalid !== undefined)
    throw new BranchmarkError(
      `"${invalid}" is not a package in the index. List what the tests need in dependencies, each as NAME==VERSION.`,
    );
  const { optional, locked } = dependencies ? { optional: [], locked: [] } : declared;
  for (const requirement of optional.filter((each) => !isInIndex(each))) {
    const name = nameIn(requirement) || requirement;
    context.progress({ type: "note", text: `The tests must do without ${name}, which is not taken from the index.` });
  }
  const project = normalName(declared.name);
  const named = new Set((dependencies ?? []).map(nameIn));
  const forRunner = runnerNamed(runner).packages.filter((requirement) => !named.has(nameIn(requirement)));
  return {
    project,
    required: [...required, ...forRunner],
    optional: optional.filter(isInIndex),
    locked: locked.filter((pin) => isInIndex(pin) && nameIn(pin) !== project),
  };
}

function settingsOf({ declared, pythons, build }: Plan): Settings {
  const { importRoots, testPatterns } = declared;
  const asBuilt = build && { metadata: build.metadata, entryPoints: build.entryPoints };
  const distributions = declared.distributions.map((each, index) => (index === 0 ? { ...each, ...asBuilt } : each));
  const addopts = applicableOptions(declared.addopts);
  return { pythons, distributions, importRoots, addopts, testPatterns, usesUnittest: !declared.usesPytest };
}

/** Only a folder of the user's has a history to ask. */
async function tagOf({ source }: PythonManifest, job: BundleJob): Promise<string> {
  const isFolder = job.source.type === "bundled" && !source.git && !source.image;
  const tag = isFolder ? await versionTagOf(resolve(job.dir, source.path ?? ".")) : undefined;
  return tag ?? NO_VERSION;
}

async function planOf(manifest: PythonManifest, job: BundleJob): Promise<Plan> {
  const { context, path, dir, bundle, source } = job;
  const root = await obtainSource(context, { name: manifest.name, source, bundle });
  const tag = await tagOf(manifest, job);
  return context.cache.withScratch(async (files) => {
    if (manifest.files) await prefixErrors(context, `${path}: files`, () => bundleFiles(context, manifest, dir, files));
    return prefixErrors(context, path, () => planFor(context, manifest, { root, files, tag }));
  });
}

/** Bundles the pins, the project's settings, and the files that its build writes. */
export async function bundlePython(
  manifest: PythonManifest,
  job: BundleJob,
): Promise<OwnFields<InterpretedDefinition>> {
  const { context, path, bundle } = job;
  const plan = await planOf(manifest, job);
  const { declared, python, build } = plan;
  const request = await prefixErrors(context, `${path}: dependencies`, async () =>
    requestOf(context, manifest, declared),
  );
  const fields = await bundleProject(manifest, job, pipFor(python, request));
  if (!manifest.readSettings) return fields;

  await writeReadable(join(bundle, SETTINGS_FILE), settingsFormat.stringify(settingsOf(plan)));
  if (build) await copyTree(build.generated, join(bundle, "files"));
  const isAmongTests = (ignored: string): boolean => manifest.tests.some((root) => isWithin(root, ignored));
  const excludeTests = [...manifest.excludeTests, ...ignoredPaths(declared.addopts).filter(isAmongTests)];
  return { ...fields, project: { ...fields.project, excludeTests } };
}
