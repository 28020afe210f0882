import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { activity, type Context } from "../../../core/context.js";
import { BranchmarkError } from "../../../support/errors.js";
import { makeDir, readInside, statIfPresent, writeReadable } from "../../../support/files.js";
import { digestOf, sha256 } from "../../../support/hash.js";
import { packageVersion } from "../../../support/package-files.js";
import { listTree, TREE_LIMITS } from "../../../support/tree.js";
import { obtainSource } from "../../../targets/source.js";
import type { JavaTarget, StoredSet } from "../definition.js";
import { fetchArtifacts, mavenArtifact } from "./artifacts.js";
import { classOf } from "./classes.js";
import { removeCompiled } from "./jars.js";
import { hostJdk, portableJdk } from "./jdk.js";
import type { JavaLayout, SourceSet } from "./layout.js";
import { discoveringProcessors, JDK_WITH_OPT_IN_PROCESSORS } from "./options.js";
import { copyProject } from "./project-tree.js";

/** Lays a target out from its bundle. It may fetch the source and jars, and it runs nothing of the project's. */
export function javaLayout(context: Context, target: JavaTarget): Promise<JavaLayout> {
  return context.shared(`java-layout:${target.buildDigest}`, async () => {
    const wanted = target.project.jdk;
    const jdk = await portableJdk(context, await hostJdk(context, wanted));
    if (jdk.feature !== wanted) {
      const text = `${target.name} was made with JDK ${wanted}, and this machine has JDK ${jdk.feature}. It may not compile, or its tests may behave differently.`;
      context.progress({ type: "note", text });
    }
    const key = `${target.name}-${digestOf([target.buildDigest, packageVersion()]).slice(0, 16)}`;
    const dir = await context.cache.entry("java-layouts", key, (to) =>
      activity(context, `Preparing ${target.name}`, () => layOut(context, target, to)),
    );
    const forThisJdk = ({ resources, ...set }: StoredSet): SourceSet => ({
      ...set,
      resourceRoots: resourceRoots({ ...set, resources }, target.project.sets),
      options: wanted < JDK_WITH_OPT_IN_PROCESSORS ? discoveringProcessors(set.options, jdk.feature) : set.options,
    });
    return {
      jdk,
      project: join(dir, "project"),
      resources: join(dir, "resources"),
      libraries: join(dir, "libraries"),
      sets: target.project.sets.map(forThisJdk),
      leftOut: target.project.leftOut ?? [],
    };
  });
}

function usedResourceRoots({ resources }: Pick<StoredSet, "resources">): string[] {
  return Object.entries(resources).flatMap(([name, file]) =>
    file.endsWith(`/${name}`) ? [file.slice(0, -name.length - 1)] : [],
  );
}

/**
 * The folders that hold a set's resources, and the `resources` folder that Maven and Gradle would read beside each of
 * its roots, unless another set uses that.
 */
function resourceRoots(set: Pick<StoredSet, "roots" | "resources">, all: StoredSet[]): string[] {
  const taken = new Set(all.flatMap(usedResourceRoots));
  const usual = set.roots.map((root) => join(root, "../resources")).filter((folder) => !taken.has(folder));
  return [...new Set([...usedResourceRoots(set), ...usual])];
}

async function layOut(context: Context, target: JavaTarget, dir: string): Promise<void> {
  const { sets } = target.project;
  const project = join(dir, "project");
  const roots = sets.flatMap((set) => set.roots);
  await copyProject(await obtainSource(context, target), project, roots);
  await overlay(join(target.bundle, "generated"), project);
  for (const { name, files, resources } of sets) {
    for (const file of files) {
      if (!(await statIfPresent(join(project, file)))) throw missing(target, file);
    }
    const folder = await makeDir(join(dir, "resources", name));
    for (const [resource, file] of Object.entries(resources))
      await writeReadable(join(folder, resource), await contentOf(target, project, file));
    await overlay(join(target.bundle, "resources", name), folder);
  }
  const production = sets.flatMap(({ role, files }) => (role === "production" ? files : []));
  const classes = new Set(production.map((file) => classOf(project, file)));
  await removeCompiled(project, classes);
  await removeCompiled(await makeDir(join(dir, "resources")), classes);
  await copyLibraries(context, target, await makeDir(join(dir, "libraries")));
}

const missing = ({ name }: JavaTarget, file: string): Error =>
  new BranchmarkError(`The target ${name} names ${file}, which is missing or is a link that leads out of the source.`);

async function contentOf(target: JavaTarget, root: string, file: string): Promise<Buffer> {
  const bytes = await readInside(root, file, TREE_LIMITS.fileBytes);
  if (!bytes) throw missing(target, file);
  return bytes;
}

async function overlay(from: string, to: string): Promise<void> {
  if (!(await statIfPresent(from))) return;
  for (const { path, type } of listTree(from))
    if (type === "file") await writeReadable(join(to, path), await readFile(join(from, path)));
}

async function copyLibraries(context: Context, target: JavaTarget, to: string): Promise<void> {
  const { libraries } = target.project;
  const published = libraries.flatMap(({ coordinate, sha256 }) => (coordinate ? [{ coordinate, sha256 }] : []));
  await fetchArtifacts(context, published);
  for (const { file, coordinate, sha256: pinned } of libraries) {
    const bytes = coordinate
      ? await readFile(await mavenArtifact(context, { coordinate, sha256: pinned }))
      : await contentOf(target, target.bundle, join("libraries", file));
    if (sha256(bytes) !== pinned)
      throw new BranchmarkError(`${file} of ${target.name} is damaged: its sha256 has changed.`);
    await writeReadable(join(to, file), bytes);
  }
}
