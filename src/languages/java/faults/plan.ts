import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Files } from "../../../core/task.js";
import type { Frame } from "../../../execution/faults/contract.js";
import { BranchmarkError } from "../../../support/errors.js";
import { listTree } from "../../../support/tree.js";
import { classOf } from "../build/classes.js";
import { type ClasspathEntry, librariesIn, type SourceSet, setsIn } from "../build/layout.js";
import type { JavaTarget } from "../definition.js";
import type { JavaBuild, Unit } from "../testing/build.js";

/** Where a target's harness is, and what it runs on. */
export interface HarnessPlan {
  name: string;
  /** The files beside `target.yaml` that are not the project's own. */
  files: Files;
  /** The harness's source: one of `files`, or else `unit`'s. */
  path: string;
  /** Left out unless the harness is among the project's own sources. */
  unit?: Unit;
  /** The sets that the harness runs on, each after those that it needs. */
  sets: SourceSet[];
  classpath: (ClasspathEntry & { owner: Frame["owner"] })[];
}

export function planHarness(target: JavaTarget, build: JavaBuild, name: string): HarnessPlan {
  const { layout, units } = build;
  const root = join(target.bundle, "files");
  const files = filesBeside(root, build);
  const internalName = name.replaceAll(".", "/");
  const beside = [...files.keys()].find(
    (path) => path.endsWith(".java") && `${internalName}$`.startsWith(`${classOf(root, path)}$`),
  );
  const unit = beside ? undefined : [...units.values()].find(({ classes }) => classes.includes(internalName));
  const path = beside ?? unit?.path;
  if (!path) {
    throw new BranchmarkError(
      `The harness ${name} of ${target.name} is missing: neither the project nor a file beside target.yaml has that class.`,
    );
  }

  return { name, files, path, unit, ...classpathFor(layout.sets, unit) };
}

/** A harness in a test set runs on that set's classpath. Any other runs on all production sets. */
function classpathFor(allSets: SourceSet[], unit: Unit | undefined): Pick<HarnessPlan, "sets" | "classpath"> {
  const testSet = allSets.find((set) => set.name === unit?.set && set.role === "test");
  let sets = allSets.filter(({ role }) => role === "production");
  // Maven lists the libraries that are needed only at run time with those of the tests.
  let testEntries = allSets.flatMap((set) => set.tests?.classpath ?? []);
  if (testSet) {
    testEntries = [{ set: testSet.name }, ...testSet.classpath, ...(testSet.tests?.classpath ?? [])];
    const needed = setsIn(testEntries);
    sets = allSets.filter((set) => needed.includes(set.name));
  }

  const production = sets.filter(({ role }) => role === "production");
  const productionLibraries = librariesIn(production.flatMap((set) => set.classpath));
  const classpath: HarnessPlan["classpath"] = [];
  for (const { name, role } of sets.toReversed())
    classpath.push({ set: name, owner: role === "test" ? "harness" : "target" });
  for (const library of new Set([...productionLibraries, ...librariesIn(testEntries)]))
    classpath.push({ library, owner: productionLibraries.includes(library) ? "target" : "other" });
  return { sets, classpath };
}

/** Where `target.yaml` lies in a source root, some of the project's own files are beside it. Those are left out. */
function filesBeside(root: string, { layout, units }: JavaBuild): Files {
  const isCopy = (path: string, bytes: Buffer): boolean => {
    const namesakes = [...units.keys()].filter((own) => basename(own) === basename(path));
    return namesakes.some((own) => readFileSync(join(layout.project, own)).equals(bytes));
  };
  const files = new Map<string, Uint8Array>();
  if (!existsSync(root)) return files;
  for (const { path } of listTree(root).filter(({ type }) => type === "file")) {
    const bytes = readFileSync(join(root, path));
    if (!isCopy(path, bytes)) files.set(path, bytes);
  }
  return files;
}
