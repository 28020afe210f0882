import { basename, dirname } from "node:path";
import type { Edits } from "../../../execution/faults/contract.js";
import type { CompileError } from "../../../execution/project.js";
import { BuildFailure } from "../../../support/errors.js";
import { isUnder } from "../../../support/files.js";
import type { SourceSet } from "../build/layout.js";
import type { JavaBuild } from "../testing/build.js";
import type { Compiler, CompilerOutput } from "../testing/compiler.js";
import { buildVariant, type CompiledClass, compiledClasses, visibleTo } from "../testing/variant.js";
import type { HarnessPlan } from "./plan.js";

/** How a variant's classes differ from the clean build's. */
export interface Compiled {
  /** The clean classes of the files that were compiled again or removed. */
  gone: { set: string; name: string }[];
  classes: CompiledClass[];
  harness: CompilerOutput[];
}

/** The set that would compile a file which the project does not have yet. */
function setForNewFile(path: string, sets: SourceSet[]): SourceSet | undefined {
  if (!path.endsWith(".java") || basename(path) === "module-info.java") return undefined;
  const withSibling = sets.find(({ files }) => files.some((file) => dirname(file) === dirname(path)));
  if (withSibling) return withSibling;
  const roots = sets.flatMap((set) => set.roots.map((root) => ({ root, set })));
  const holding = roots.filter(({ root }) => isUnder([root], path));
  const [deepest] = holding.sort((a, b) => b.root.length - a.root.length);
  return deepest?.set;
}

/** A set's files once the edits are made. An empty edit removes its file. */
export function filesAfter({ layout, units }: JavaBuild, set: SourceSet, edits: Edits): string[] {
  const added = [...edits.keys()].filter((path) => !units.has(path) && setForNewFile(path, layout.sets) === set);
  return [...set.files, ...added].filter((path) => edits.get(path)?.length !== 0);
}

/** Compiles a variant and its harness. Throws a `BuildFailure` if either does not compile. */
export async function compileSubject(
  build: JavaBuild,
  compiler: Compiler,
  plan: HarnessPlan,
  edits: Edits,
  targetName: string,
): Promise<Compiled> {
  const orFail = <T extends object>(what: string, result: T | CompileError): T => {
    if (!("diagnostics" in result)) return result;
    throw new BuildFailure(`${what} does not compile:\n${result.diagnostics.trimEnd()}`, result.diagnostics);
  };
  const changedOnly = await compileChanged(build, compiler, plan, edits);
  const compiled = changedOnly ?? (await compileAll(build, compiler, plan, edits));
  const classes = orFail(`With its edits, ${targetName}`, compiled);
  const stale = new Set([...edits.keys(), ...classes.map(({ source }) => source)]);
  const gone = [...build.units.values()].flatMap(({ path, set, classes }) =>
    stale.has(path) ? classes.map((name) => ({ set, name })) : [],
  );
  const edited = new Map([...plan.files].filter(([path]) => path.endsWith(".java")));
  const replaced = new Map(classes.map(({ name, bytes }) => [name, bytes]));
  const work = { edited, replaced, without: gone.map(({ name }) => name) };
  const harness = edited.size === 0 ? [] : await compiler.compileDriver(work, plan.classpath);
  return { gone, classes, harness: orFail(`The harness of ${targetName}`, harness) };
}

/**
 * Compiles only what the edits touch. Returns undefined where a file or a class comes or goes, since any other file may
 * then compile differently.
 */
async function compileChanged(
  build: JavaBuild,
  compiler: Compiler,
  { sets }: HarnessPlan,
  edits: Edits,
): Promise<CompiledClass[] | CompileError | undefined> {
  const keepsFiles = (set: SourceSet): boolean => filesAfter(build, set, edits).join("\n") === set.files.join("\n");
  if (!sets.every(keepsFiles)) return undefined;
  const code = new Map([...edits].filter(([path]) => sets.some(({ files }) => files.includes(path))));
  const variant = await buildVariant({ ...build, layout: { ...build.layout, sets } }, compiler, code);
  if ("diagnostics" in variant) return variant;
  const made = new Set(variant.classes.map(({ name }) => name));
  const before = [...code.keys()].flatMap((path) => build.units.get(path)?.classes ?? []);
  // No other file can name an anonymous or a local class, which have a digit after the `$`.
  const keepsClasses = before.every((name) => made.has(name) || /\$\d/.test(name));
  return keepsClasses ? variant.classes : undefined;
}

async function compileAll(
  build: JavaBuild,
  compiler: Compiler,
  { sets }: HarnessPlan,
  edits: Edits,
): Promise<CompiledClass[] | CompileError> {
  const setNames = sets.map(({ name }) => name);
  const units = [...build.units.values()].filter((unit) => setNames.includes(unit.set));
  const without = units.flatMap((unit) => unit.classes);
  const classes: CompiledClass[] = [];
  for (const set of sets) {
    const files = filesAfter(build, set, edits);
    if (files.length === 0) continue;
    const outputs = await compiler.compile(set, {
      files: files.filter((path) => !edits.has(path)),
      edited: new Map([...edits].filter(([path]) => files.includes(path))),
      replaced: visibleTo(set, set.classpath, classes),
      without,
    });
    if ("diagnostics" in outputs) return outputs;
    classes.push(...compiledClasses(set, outputs));
  }
  return classes;
}
