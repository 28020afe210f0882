import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { type SourceSet, setsIn } from "../build/layout.js";
import type { JavaBuild } from "./build.js";
import type { Classes, Compiler } from "./compiler.js";
import type { TestSet } from "./runner.js";

/** The production sets on the classpath of a set's tests. */
function productionSets({ layout }: JavaBuild, { tests }: TestSet): SourceSet[] {
  const used = new Set(setsIn(tests.classpath));
  return layout.sets.filter(({ name, role }) => role === "production" && used.has(name));
}

/** All the clean production classes that a set's tests can use, in their watched form. */
export function watchedCleanClasses(
  context: Context,
  build: JavaBuild,
  compiler: Compiler,
  set: TestSet,
): Promise<Classes> {
  return context.shared(`watched classes ${build.id} ${set.name}`, () => {
    const classes = new Map<string, Uint8Array>();
    for (const { name: setName, files } of productionSets(build, set)) {
      for (const name of files.flatMap((path) => build.units.get(path)?.classes ?? []))
        classes.set(name, readFileSync(join(build.dir, "classes", setName, `${name}.class`)));
    }
    return compiler.watch(classes);
  });
}

/** A twin's classes in their watched form. Any test classes that it recompiled stay as they are. */
export async function watchedTwin(build: JavaBuild, compiler: Compiler, classes: Classes): Promise<Classes> {
  const testSets = build.layout.sets.filter(({ role }) => role === "test").map(({ name }) => name);
  const testUnits = [...build.units.values()].filter((unit) => testSets.includes(unit.set));
  const testClasses = new Set(testUnits.flatMap((unit) => unit.classes));
  const production = new Map([...classes].filter(([name]) => !testClasses.has(name)));
  return new Map([...classes, ...(await compiler.watch(production))]);
}
