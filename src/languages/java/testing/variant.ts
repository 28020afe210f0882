import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Files } from "../../../core/task.js";
import type { CompileError, Variant } from "../../../execution/project.js";
import { closure } from "../../../support/collections.js";
import { BranchmarkError } from "../../../support/errors.js";
import { type ClasspathEntry, type SourceSet, setsIn } from "../build/layout.js";
import { type JavaBuild, nameOf, type Unit } from "./build.js";
import type { Classes, Compiler, CompilerOutput } from "./compiler.js";

export interface CompiledClass {
  set: string;
  name: string;
  /** The source file. It is left out where an annotation processor made the class. */
  source?: string;
  bytes: Uint8Array;
}

export interface JavaVariant extends Variant {
  /** All classes of the files that were compiled again. */
  classes: CompiledClass[];
}

/** The classes that a set can see: its own, and those of the sets in `classpath`. */
export function visibleTo(set: SourceSet, classpath: ClasspathEntry[], classes: CompiledClass[]): Classes {
  const sets = new Set([set.name, ...setsIn(classpath)]);
  return new Map(classes.filter((compiled) => sets.has(compiled.set)).map(({ name, bytes }) => [name, bytes]));
}

export function compiledClasses(set: SourceSet, outputs: CompilerOutput[]): CompiledClass[] {
  return outputs.flatMap(({ path, source, bytes }) =>
    path.endsWith(".class") ? [{ set: set.name, name: nameOf(path), source, bytes }] : [],
  );
}

/** Compiles the edited files, and then any that an edit to a signature or a constant would make compile differently. */
export async function buildVariant(
  build: JavaBuild,
  compiler: Compiler,
  edits: Files,
): Promise<JavaVariant | CompileError> {
  const unknown = [...edits.keys()].find((path) => !build.units.has(path));
  if (unknown) throw new BranchmarkError(`${unknown} is not one of the project's compiled source files.`);
  const stale = new Set(edits.keys());
  const variant: JavaVariant = { edits, changesApi: false, classes: [] };
  for (const set of build.layout.sets) {
    const replaced = visibleTo(set, set.classpath, variant.classes);
    let outputs: CompilerOutput[] = [];
    let compiledCount = 0;
    // A compilation can make more files stale. The set is compiled again until none is added.
    while (true) {
      const files = set.files.filter((path) => stale.has(path));
      if (files.length === compiledCount) break;
      compiledCount = files.length;
      const result = await compiler.compile(set, {
        files: files.filter((path) => !edits.has(path)),
        edited: new Map([...edits].filter(([path]) => files.includes(path))),
        replaced,
      });
      if ("diagnostics" in result) return result;
      outputs = result;
      for (const path of touchedBy(build, outputs)) stale.add(path);
      // A processor may gather what it writes from all files, so it must see them all.
      const ranProcessor = outputs.some((output) => !output.source);
      if (set.role === "production" && ranProcessor) {
        for (const path of set.files) stale.add(path);
      }
    }
    variant.changesApi ||= outputs.some(({ changes }) => changes?.some((change) => change.exported));
    variant.classes.push(...compiledClasses(set, outputs));
  }
  return variant;
}

/** The files that name a changed member, and use its class or a subclass. */
function touchedBy(build: JavaBuild, outputs: CompilerOutput[]): string[] {
  const units = [...build.units.values()];
  return outputs.flatMap(({ source, changes = [] }) => {
    const names = changes.filter((change) => change.binds).map(({ name }) => name.replaceAll("$", "\\$"));
    if (!source || names.length === 0) return [];
    const subclassesOf = (path: string): string[] =>
      units.filter((unit) => unit.extends.includes(path)).map((unit) => unit.path);
    const withSubclasses = closure([source], subclassesOf);
    const changedName = new RegExp(`(?<![\\w$])(${names.join("|")})(?![\\w$])`);
    const isTouched = ({ path, uses }: Unit): boolean => {
      if (!uses.some((used) => withSubclasses.has(used))) return false;
      return changedName.test(readFileSync(join(build.layout.project, path), "utf8"));
    };
    return units.filter(isTouched).map(({ path }) => path);
  });
}

/** Gives a twin the classes that only the other has: the clean ones where they still apply, or else the other's. */
export function withMissingClasses(build: JavaBuild, twin: CompiledClass[], other: CompiledClass[]): CompiledClass[] {
  const own = new Set(twin.map(({ set, name }) => `${set} ${name}`));
  const recompiled = new Set(twin.map(({ source }) => source));
  const missing = other.filter(({ set, name }) => !own.has(`${set} ${name}`));
  const added = missing.map((compiled) => {
    const clean = join(build.dir, "classes", compiled.set, `${compiled.name}.class`);
    if (recompiled.has(compiled.source) || !existsSync(clean)) return compiled;
    return { ...compiled, bytes: readFileSync(clean) };
  });
  return [...twin, ...added];
}
