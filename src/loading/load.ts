import { existsSync } from "node:fs";
import { dirname, join, normalize, resolve } from "node:path";
import type { Context } from "../core/context.js";
import {
  type Entry,
  type InterpretedTarget,
  isInterpreted,
  isNative,
  type JavaTarget,
  LANGUAGE_NAMES,
  type NativeTarget,
  type Source,
  type Target,
} from "../core/target.js";
import { pinDependencies } from "../languages/interpreted/dependencies.js";
import { checkRoots } from "../languages/interpreted/tree.js";
import { describeProject } from "../languages/java/build/describe.js";
import { BranchmarkError, messageOf, UsageError } from "../support/errors.js";
import { makeDir, readLimited, statIfPresent, writeReadable } from "../support/files.js";
import { listTree } from "../support/tree.js";
import { MAX_DICTIONARY_BYTES, normalDictionary } from "../targets/dictionary.js";
import { bundleCrash } from "../targets/fixes/bundle.js";
import { bundleSeeds, sharedInputs } from "../targets/inputs.js";
import { bundleFiles, bundleSource, existing } from "../targets/local-files.js";
import {
  type CompiledManifest,
  type InterpretedManifest,
  type JavaManifest,
  MANIFEST,
  type Manifest,
  type NativeManifest,
  readManifest,
  takesInputs,
} from "../targets/manifest.js";
import { obtainSource } from "../targets/source.js";
import { DEFINITION_FILE, definitionFormat, keepBundle } from "./bundle.js";
import { catalogFolder, catalogNames } from "./catalog.js";

/** `name` is a catalog name, a folder that holds `target.yaml`, or that file. */
export async function findManifest(name: string): Promise<string> {
  const catalog = await catalogNames();
  if (catalog.includes(name) && !existsSync(join(name, MANIFEST))) return join(catalogFolder(name), MANIFEST);
  const stats = await statIfPresent(name);
  if (stats?.isFile()) return name;
  if (stats && existsSync(join(name, MANIFEST))) return join(name, MANIFEST);
  throw new BranchmarkError(
    stats
      ? `${name} holds no ${MANIFEST}.`
      : `Unknown target "${name}": it is not a folder, nor in the catalog (${catalog.join(", ")}).`,
  );
}

/** Reads a target and freezes its local files in the cache, so that later edits cannot change work under way. */
export async function loadTarget(
  context: Context,
  name: string,
  amend = (read: Manifest): Manifest => read,
): Promise<Target> {
  const path = await findManifest(name);
  const manifest = amend(await readManifest(path));
  await context.requirePackages(["git"]);
  return context.cache.withScratch(async (scratch) => {
    const bundle = await makeDir(join(scratch, "bundle"));
    const place = { path, dir: resolve(dirname(path)), bundle };
    const source = await blaming(context, `${path}: source`, () =>
      bundleSource(context, manifest, place.dir, join(bundle, "source")),
    );
    const { description, domain, packages } = manifest;
    const particular = isInterpreted(manifest)
      ? await bundleInterpreted(context, manifest, source, place)
      : {
          ...(await bundleHarness(context, manifest, place)),
          ...(isNative(manifest) ? nativePart(manifest) : await bundleJava(context, manifest, source, place)),
        };
    await definitionFormat.write(join(bundle, DEFINITION_FILE), {
      name: manifest.name,
      description,
      domain,
      source,
      packages,
      ...particular,
      executables: listTree(bundle).flatMap((entry) => (entry.executable ? [entry.path] : [])),
    });
    return keepBundle(context, bundle);
  });
}

/** For a command that works on C and C++ alone. It refuses before any other build starts. */
export async function loadNativeTarget(context: Context, name: string, command: string): Promise<NativeTarget> {
  const manifest = await readManifest(await findManifest(name));
  const target = isNative(manifest) ? await loadTarget(context, name) : undefined;
  if (!target || !isNative(target))
    throw new UsageError(`${command} works on C and C++, and ${name} is in ${LANGUAGE_NAMES[manifest.language]}.`);
  return target;
}

interface Place {
  /** Of `target.yaml`, as the user gave it. */
  path: string;
  dir: string;
  bundle: string;
}

type Particular<T extends Target> = Omit<T, Exclude<keyof Target, "language">>;

function blaming<T>(context: Context, culprit: string, work: () => Promise<T>): Promise<T> {
  return work().catch((error: unknown) => {
    throw context.signal.aborted ? error : new BranchmarkError(`${culprit}: ${messageOf(error)}`);
  });
}

async function bundleHarness(
  context: Context,
  manifest: CompiledManifest,
  place: Place,
): Promise<Pick<Target, "inputFormat" | "crash">> {
  const { path, dir, bundle } = place;
  if (takesInputs(manifest)) await bundleInputs(context, manifest, place);
  const crash = await blaming(context, `${path}: crash`, () => bundleCrash(context, manifest, dir, bundle));
  return { inputFormat: manifest.inputFormat, crash };
}

async function bundleInputs(context: Context, manifest: CompiledManifest, { path, dir, bundle }: Place): Promise<void> {
  await blaming(context, `${path}: files`, () => bundleFiles(context, manifest, dir, join(bundle, "files")));
  await blaming(context, `${path}: seeds`, async () =>
    bundleSeeds(await sharedInputs(context, "seeds", manifest.seeds, dir), join(bundle, "seeds")),
  );
  const { dictionary } = manifest;
  if (!dictionary) return;
  const text = await blaming(context, `${path}: dictionary`, async () => {
    const file = await existing(resolve(dir, dictionary));
    return normalDictionary(await readLimited(file, MAX_DICTIONARY_BYTES), file);
  });
  await writeReadable(join(bundle, "dictionary"), text);
}

function nativePart(manifest: NativeManifest): Particular<NativeTarget> {
  return {
    language: manifest.language,
    image: manifest.image,
    build: manifest.build,
    entry: entryOf(manifest),
    harnessFiles: manifest.harnessFiles?.map((file) => normalize(file)),
    limits: { cpuSeconds: manifest.limits.time, memoryBytes: manifest.limits.memory },
  };
}

async function bundleJava(
  context: Context,
  manifest: JavaManifest,
  source: Source,
  { path, dir, bundle }: Place,
): Promise<Particular<JavaTarget>> {
  const root = await obtainSource(context, { name: manifest.name, source, bundle });
  // A local project's jars often lie in its build folder, which the bundle's copy leaves out.
  const jarFolders = [manifest.source.path && !manifest.source.image ? resolve(dir, manifest.source.path) : root, dir];
  const project = await blaming(context, path, () =>
    describeProject(context, manifest, { source: root, jarFolders }, bundle),
  );
  return { language: "java", runner: manifest.runner, project, harness: manifest.harness };
}

async function bundleInterpreted(
  context: Context,
  manifest: InterpretedManifest,
  source: Source,
  { path, dir, bundle }: Place,
): Promise<Particular<InterpretedTarget>> {
  const { name, language, runner, production, tests, excludeTests, runnerOptions } = manifest;
  const root = await obtainSource(context, { name, source, bundle });
  const files = join(bundle, "files");
  if (manifest.files) await blaming(context, `${path}: files`, () => bundleFiles(context, manifest, dir, files));
  await blaming(context, path, () => checkRoots(manifest, [root, files]));
  await blaming(context, `${path}: dependencies`, () => pinDependencies(context, manifest, { root, dir }, bundle));
  const exclude = source.type === "bundled" && !manifest.source.git ? [] : (manifest.source.exclude ?? []);
  return { language, runner, project: { production, tests, exclude, excludeTests, runnerOptions } };
}

function entryOf({ harness = "", command }: NativeManifest): Entry {
  if (!command) return { type: "harness", program: normalize(harness) };
  const [program, ...args] = command;
  return { type: "command", program: normalize(program), args };
}
