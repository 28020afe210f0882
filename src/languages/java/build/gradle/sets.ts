import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Mount } from "../../../../core/sandbox.js";
import { closure, distinctBy } from "../../../../support/collections.js";
import { isInside } from "../../../../support/files.js";
import { listTree } from "../../../../support/tree.js";
import { BuiltSources, freeSetName, levelOptions } from "../built-sources.js";
import { classOf } from "../classes.js";
import type { FoundEntry, FoundSet } from "../found.js";
import type { JarReader } from "../jars.js";
import { featureOf, portableJavacOptions } from "../options.js";
import { onHost } from "./confinement.js";
import type { Compilation, TestRun } from "./records.js";

/** Where a build ran, and what it could see. */
export interface Build {
  /** The project before the build. */
  source: string;
  built: string;
  libraries: Mount[];
  readJar: JarReader;
}

interface Compiled {
  set: FoundSet;
  record: Compilation;
  /** Its classes, as a jar spells them. */
  classes: string[];
}

const IN_GRADLE_CACHE = /\/files-2\.1\/([^/]+)\/([^/]+)\/([^/]+)\/\w+\/([^/]+)\.jar$/;

/** The coordinate by which any machine can fetch a jar of Gradle's cache. */
function coordinateOf(jar: string, central: string[]): string | undefined {
  const [, group, name, version = "", file = ""] = IN_GRADLE_CACHE.exec(jar) ?? [];
  const module = `${group}:${name}:${version}`;
  if (!central.includes(module) || version.endsWith("SNAPSHOT")) return undefined;
  const stem = `${name}-${version}`;
  if (file === stem) return module;
  return file.startsWith(`${stem}-`) ? `${module}:${file.slice(stem.length + 1)}` : undefined;
}

/** Turns the records of a build into source sets, one for each compilation that has files of its own. */
export class GradleSourceSets {
  readonly sources: BuiltSources;
  /** The folders of classes that the project needs and that javac did not compile. */
  readonly foreign = new Set<string>();
  private readonly compiled: Compiled[] = [];

  constructor(
    private readonly build: Build,
    private readonly runs: TestRun[],
  ) {
    this.sources = new BuiltSources(build.source, build.built);
  }

  async add(record: Compilation): Promise<void> {
    const { roots, files } = await this.sources.take(record);
    if (files.length === 0) return;
    const { sourceSet, source, release, encoding = "UTF-8" } = record;
    const extra = portableJavacOptions(record.arguments);
    const ownRelease = /--release[ =](\d+)/.exec(extra.join(" "))?.[1];
    const level = ownRelease ?? release ?? source;
    const isRun = this.runs.some(({ outputs }) => outputs.includes(record.output));
    const isTest = sourceSet !== "main" && (isRun || /test/i.test(sourceSet));
    const names = this.compiled.map(({ set }) => set);
    const set: FoundSet = {
      name: freeSetName(names, record.project, sourceSet),
      role: isTest ? "test" : "production",
      module: this.sources.inner(record.module),
      roots,
      files,
      options: [...(ownRelease ? [] : levelOptions(record)), "-encoding", encoding, ...extra],
      encoding,
      level: level ? featureOf(level) : record.jdk,
      classpath: [],
      resources: new Map(),
    };
    for (const folder of record.resources) this.addResources(set, folder);
    set.classpath = this.entries(set, record.classpath, record.central);
    // Gradle never looks for annotation processors on the classpath.
    if (record.processorPath.length > 0) set.processorPath = this.entries(set, record.processorPath, record.central);
    else if (!extra.includes("-proc:none")) set.options.push("-proc:none");
    this.compiled.push({ set, record, classes: files.map((file) => classOf(this.build.built, file)) });
  }

  /** The sets of tests that were compiled into any of these folders. */
  testSetsIn(outputs: string[]): FoundSet[] {
    const inOutputs = this.compiled.filter(({ record }) => outputs.includes(record.output));
    return inOutputs.map(({ set }) => set).filter(({ role }) => role === "test");
  }

  /** The sets that tasks can be made from, and those that they need. Each comes after those that it is compiled against. */
  needed(): { set: FoundSet; jdk: number }[] {
    const byName = new Map(this.compiled.map(({ set }) => [set.name, set]));
    const setsOf = ({ classpath, processorPath = [], tests }: FoundSet): FoundSet[] =>
      [...classpath, ...processorPath, ...(tests?.classpath ?? [])].flatMap((entry) =>
        "set" in entry ? (byName.get(entry.set) ?? []) : [],
      );
    const wanted = this.compiled.filter(({ set, record }) => set.tests || record.sourceSet === "main");
    const needed = closure(
      wanted.map(({ set }) => set),
      setsOf,
    );
    // A set's tests can need one that Gradle compiled later, and nothing is compiled against a set that nothing names.
    const named = new Set([...needed].flatMap(setsOf));
    const kept = this.compiled.filter(({ set }) => needed.has(set));
    const ordered = [...kept.filter(({ set }) => named.has(set)), ...kept.filter(({ set }) => !named.has(set))];
    return ordered.map(({ set, record }) => ({ set, jdk: record.jdk }));
  }

  /** A folder that no set was compiled into, such as a project of resources alone, joins the resources of `set`. */
  entries(set: FoundSet, classpath: string[], central: string[]): FoundEntry[] {
    const { built, libraries } = this.build;
    const entries = classpath.flatMap((reported): FoundEntry[] => {
      const path = onHost(reported, built, libraries);
      if (!path) return [];
      const isFile = statSync(path).isFile();
      if (isFile && !/\.(jar|zip)$/.test(path)) return [];
      const owners = isFile ? this.packagedIn(path) : this.compiledInto(path);
      if (owners.length > 0) return owners.flatMap((owner) => (owner.set === set ? [] : [{ set: owner.set.name }]));
      if (isFile) return [{ path, coordinate: coordinateOf(reported, central) }];
      if (!isInside(built, path)) return [];
      const names = this.addResources(set, path);
      const isBuilt = !existsSync(join(this.build.source, this.sources.inner(path)));
      if (isBuilt && names.some((name) => /(?<!-info)\.class$/.test(name))) this.foreign.add(this.sources.inner(path));
      return [];
    });
    return distinctBy(entries, (entry) => ("set" in entry ? entry.set : entry.path));
  }

  private compiledInto(folder: string): Compiled[] {
    return this.compiled.filter(({ record }) => record.output === folder || record.resources.includes(folder));
  }

  /** One project is on another's classpath as its jar, which holds the clean code. */
  private packagedIn(jar: string): Compiled[] {
    if (!isInside(this.build.built, jar) || existsSync(join(this.build.source, this.sources.inner(jar)))) return [];
    const inJar = this.build.readJar(jar).classes;
    const ofProject = this.compiled.filter(({ record }) => isInside(record.buildFolder, jar));
    const isInJar = ({ classes }: Compiled): boolean => classes.some((name) => inJar.has(name));
    const holding = [...ofProject, ...this.compiled].filter(isInJar);
    // A later set with the same classes is another project's, or a later version in a multi-release jar.
    const owners = holding.filter(({ classes }, index) =>
      holding.slice(0, index).every((earlier) => !classes.some((name) => earlier.classes.includes(name))),
    );
    if (owners.length > 0 || inJar.size === 0) return owners;
    // The jar's classes were renamed, as by shading.
    return ofProject.filter(({ record }) => record.sourceSet === "main");
  }

  /** Returns the names of the folder's files. */
  private addResources(set: FoundSet, folder: string): string[] {
    if (!existsSync(folder)) return [];
    const names = listTree(folder).flatMap(({ path, type }) => (type === "file" ? [path] : []));
    for (const name of names) {
      if (!set.resources.has(name)) set.resources.set(name, join(folder, name));
    }
    return names;
  }
}
