import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Files } from "../../../core/task.js";
import type { Frame } from "../../../execution/faults/contract.js";
import { BranchmarkError } from "../../../support/errors.js";
import { listTree } from "../../../support/tree.js";
import { classOf } from "../build/classes.js";
import type { ClasspathEntry, SourceSet } from "../build/layout.js";
import type { JavaTarget } from "../definition.js";
import type { JavaBuild, Unit } from "../testing/build.js";

/** Where a target's harness is, and what it runs on. */
export interface HarnessPlan {
  name: string;
  /** Those beside `target.yaml` that are not the project's own. */
  files: Files;
  /** The harness's source: one of `files`, or else `unit`'s. */
  path: string;
  /** Left out unless the harness is among the project's own sources. */
  unit?: Unit;
  /** Each after those that it needs. */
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

  const production = layout.sets.filter(({ role }) => role === "production");
  const home = layout.sets.find((set) => set.name === unit?.set && set.role === "test");
  const forHome = home ? [{ set: home.name }, ...home.classpath, ...(home.tests?.classpath ?? [])] : [];
  const sets = home
    ? layout.sets.filter((set) => forHome.some((entry) => "set" in entry && entry.set === set.name))
    : production;
  // Maven lists the libraries that are needed only at run time with those of the tests.
  const forTests = home ? forHome : layout.sets.flatMap((set) => set.tests?.classpath ?? []);
  const own = librariesIn(sets.flatMap((set) => (set.role === "production" ? set.classpath : [])));
  const classpath: HarnessPlan["classpath"] = [
    ...sets.map(({ name, role }) => ({ set: name, owner: role === "test" ? "harness" : "target" }) as const).reverse(),
    ...[...new Set([...own, ...librariesIn(forTests)])].map(
      (library) => ({ library, owner: own.includes(library) ? "target" : "other" }) as const,
    ),
  ];
  return { name, files, path, unit, sets, classpath };
}

const librariesIn = (entries: ClasspathEntry[]): string[] =>
  entries.flatMap((entry) => ("library" in entry ? [entry.library] : []));

/** Where `target.yaml` lies in a source root, the project's files are beside it too. They stay the project's. */
function filesBeside(root: string, { layout, units }: JavaBuild): Files {
  const isCopy = (path: string, bytes: Buffer): boolean =>
    [...units.keys()].some(
      (own) => basename(own) === basename(path) && readFileSync(join(layout.project, own)).equals(bytes),
    );
  return new Map(
    (existsSync(root) ? listTree(root) : [])
      .filter(({ type }) => type === "file")
      .map(({ path }) => [path, readFileSync(join(root, path))] as const)
      .filter(([path, bytes]) => !isCopy(path, bytes)),
  );
}
