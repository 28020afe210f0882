import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Edits } from "../../../execution/faults/contract.js";
import { compareText } from "../../../support/collections.js";
import { makeDir, writeReadable } from "../../../support/files.js";
import { copyTree, linkTree, listTree } from "../../../support/tree.js";
import type { JavaTarget } from "../definition.js";
import type { JavaBuild } from "../testing/build.js";
import type { Compiled } from "./compile.js";
import type { HarnessPlan } from "./plan.js";

/** Writes `classes/SET` and `harness`. */
export async function layOutClasses(
  target: JavaTarget,
  build: JavaBuild,
  plan: HarnessPlan,
  edits: Edits,
  { gone, classes, harness }: Compiled,
  dir: string,
): Promise<void> {
  for (const { name: set } of plan.sets) {
    // A path with no bytes, or with empty ones, is removed.
    const changed = new Map<string, Uint8Array | undefined>();
    for (const { name } of gone.filter((old) => old.set === set)) changed.set(`${name}.class`, undefined);
    for (const { name, bytes } of classes.filter((made) => made.set === set)) changed.set(`${name}.class`, bytes);
    const resources = target.project.sets.find(({ name }) => name === set)?.resources ?? {};
    for (const [name, file] of Object.entries(resources)) {
      if (edits.has(file)) changed.set(name, edits.get(file));
    }

    const folder = await makeDir(join(dir, "classes", set));
    linkTree(join(build.dir, "classes", set), folder, (path) => !changed.has(path));
    for (const [path, bytes] of changed) {
      if (bytes?.length) await writeReadable(join(folder, path), bytes);
    }
  }
  const folder = await makeDir(join(dir, "harness"));
  for (const [path, bytes] of plan.files) {
    if (!path.endsWith(".java")) await writeReadable(join(folder, path), bytes);
  }
  for (const { path, bytes } of harness) await writeReadable(join(folder, path), bytes);
}

/**
 * Writes a variant's source for an agent to read. Every file is written anew and in name order, so that no time or
 * count of links shows which were edited.
 */
export async function layOutSource(
  target: JavaTarget,
  { layout }: JavaBuild,
  plan: HarnessPlan,
  edits: Edits,
  src: string,
): Promise<void> {
  const project = join(src, target.name);
  const entries = listTree(layout.project);
  const files = new Map(entries.filter(({ type }) => type === "file").map((entry) => [entry.path, entry]));
  const foldersAndLinks = entries.filter(({ type, path }) => type !== "file" && !edits.has(path));
  await copyTree(layout.project, project, foldersAndLinks);
  const paths = new Set([...files.keys(), ...edits.keys()]);
  for (const path of [...paths].sort(compareText)) {
    if (edits.get(path)?.length === 0) continue;
    const bytes = edits.get(path) ?? readFileSync(join(layout.project, path));
    await writeReadable(join(project, path), bytes, files.get(path)?.executable ? 0o755 : 0o644);
  }
  for (const [path, bytes] of plan.files) await writeReadable(join(src, path), bytes);
}
