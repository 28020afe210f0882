import { existsSync, statSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { isInside, makeDir } from "../../../../support/files.js";
import { shellQuote } from "../../../../support/text.js";
import { listTree } from "../../../../support/tree.js";
import { splitLine } from "../../../../targets/manifest.js";
import { classOf, isConcrete } from "../classes.js";
import type { FoundEntry, FoundSet } from "../found.js";
import { featureOf, portableJavacOptions, portableJvmOptions } from "../options.js";
import { MAVEN_FOLDER } from "./confinement.js";
import type { BuildRecord, Compilation, Element, TestRun } from "./records.js";
import type { MavenProject } from "./run.js";

const MAX_STEM_LENGTH = 80;

function levelOptions({ source, target, release }: Compilation): string[] {
  if (release) return ["--release", release];
  const options: string[] = [];
  if (source) options.push("-source", source);
  if (target) options.push("-target", target);
  return options;
}

/** Turns the records of a build into source sets, one for each compilation that has files of its own. */
export class MavenSourceSets {
  readonly sets: FoundSet[] = [];
  /** The sets that were compiled into each output folder. */
  private readonly byOutput = new Map<string, FoundSet[]>();
  /** The source files that already belong to a set. */
  private readonly compiled = new Set<string>();
  /** The files that javac wrote. Any other file in an output folder is a resource. */
  private readonly javacOutput: Set<string>;

  private constructor(
    private readonly project: MavenProject,
    private readonly source: string,
    private readonly records: BuildRecord[],
  ) {
    const compilations = records.filter((record) => record.type === "compilation");
    const outputs = compilations.flatMap(({ output, written }) => written.map((name) => join(output, name)));
    this.javacOutput = new Set(outputs);
  }

  /** `source` is the project before the build. */
  static async read(project: MavenProject, source: string, records: BuildRecord[]): Promise<FoundSet[]> {
    const reader = new MavenSourceSets(project, source, records);
    for (const record of records) if (record.type === "compilation") await reader.addCompilation(record);
    for (const record of records) if (record.type === "tests") reader.addTests(record);
    return reader.sets;
  }

  /** The path from the project's root. */
  private inner(path: string): string {
    return relative(this.project.dir, path) || ".";
  }

  private async addCompilation(record: Compilation): Promise<void> {
    const { roots, files } = await this.newFiles(record);
    if (files.length === 0) return;
    const { source, release, encoding = "UTF-8" } = record;
    const extra = portableJavacOptions([...record.arguments, ...splitLine(record.argumentLine)]);
    const level = /--release[ =](\d+)/.exec(extra.join(" "))?.[1] ?? release ?? source;
    const earlier = this.byOutput.get(record.output) ?? [];
    const set: FoundSet = {
      name: this.freeName(record),
      role: record.role,
      module: this.inner(record.module),
      roots,
      files,
      options: [...levelOptions(record), "-encoding", encoding, ...extra],
      encoding,
      level: level ? featureOf(level) : this.project.jdk.feature,
      classpath: [],
      resources: new Map(),
    };
    if (earlier.length === 0) this.addResources(set, record.output);
    set.classpath = this.entries(set, record.classpath);
    set.processorPath = record.processorPath && this.entries(set, record.processorPath);
    this.byOutput.set(record.output, [...earlier, set]);
    this.sets.push(set);
  }

  private async newFiles(record: Compilation): Promise<{ roots: string[]; files: string[] }> {
    const roots: string[] = [];
    const files: string[] = [];
    for (const [root, names] of Object.entries(record.sources)) {
      const paths = names
        .map((name) => join(root, name))
        .filter((path) => path.endsWith(".java") && basename(path) !== "module-info.java" && !this.compiled.has(path));
      for (const path of paths) {
        this.compiled.add(path);
        files.push(await this.outOfBuildFolder(record, path));
      }
      const isHandWritten = (path: string): boolean =>
        !isInside(record.buildFolder, path) && existsSync(join(this.source, this.inner(path)));
      if (paths.some(isHandWritten)) roots.push(this.inner(root));
    }
    return { roots, files };
  }

  /** A layout has no build folder, so a source that a plugin generated there moves up beside it. */
  private async outOfBuildFolder({ buildFolder, module }: Compilation, path: string): Promise<string> {
    if (!isInside(buildFolder, path)) return this.inner(path);
    const name = relative(buildFolder, path);
    const moved = join(module, name.startsWith("generated-") ? name : join("generated-sources", name));
    const file = this.inner(moved);
    await makeDir(dirname(moved));
    await copyFile(path, moved);
    return file;
  }

  private freeName({ artifact, role }: Compilation): string {
    const artifactName = artifact.replace(/^[^A-Za-z0-9]+/, "").slice(0, MAX_STEM_LENGTH);
    const stem = `${artifactName}-${role === "test" ? "test" : "main"}`;
    let name = stem;
    for (let count = 2; this.sets.some((set) => set.name === name); count++) name = `${stem}-${count}`;
    return name;
  }

  private addResources(set: FoundSet, folder: string): void {
    if (!existsSync(folder)) return;
    for (const { path, type } of listTree(folder)) {
      const file = join(folder, path);
      const isResource = type === "file" && !this.javacOutput.has(file);
      if (isResource && !set.resources.has(path)) set.resources.set(path, file);
    }
  }

  /** A folder that no set was compiled into, such as a module of resources alone, joins the resources of `set`. */
  private entries(set: FoundSet, elements: Element[]): FoundEntry[] {
    return elements.flatMap((element): FoundEntry[] => {
      const sets = this.byOutput.get(element.path) ?? this.setsPackagedAs(element.path);
      if (sets) return sets.filter((other) => other !== set).map(({ name }) => ({ set: name }));
      const stats = statSync(element.path, { throwIfNoEntry: false });
      if (stats?.isDirectory() && isInside(this.project.dir, element.path)) this.addResources(set, element.path);
      return stats?.isFile() && /\.(jar|zip)$/.test(element.path) ? [element] : [];
    });
  }

  /** A module that makes its jar early is on later classpaths as that jar, which holds the clean code. */
  private setsPackagedAs(path: string): FoundSet[] | undefined {
    if (!path.endsWith(".jar")) return undefined;
    const role = path.endsWith("-tests.jar") ? "test" : "production";
    const compilation = this.records.find(
      (record) => record.type === "compilation" && record.role === role && record.buildFolder === dirname(path),
    );
    return compilation && this.byOutput.get(compilation.output);
  }

  /** Where Surefire runs several times, each set is run as the first execution that selects any of its classes. */
  private addTests(run: TestRun): void {
    const selected = new Set(run.classes.map((name) => name.replaceAll(".", "/").replace(/\$.*/, "")));
    const { dir } = this.project;
    for (const set of this.byOutput.get(run.output) ?? []) {
      if (set.role !== "test") continue;
      const files = set.files.filter((file) => selected.has(classOf(dir, file)) && isConcrete(dir, file));
      if (set.tests?.files.length) {
        set.tests.files = [...new Set([...set.tests.files, ...files])];
        continue;
      }
      const thisAndLater = this.sets.slice(this.sets.indexOf(set)).map(({ name }) => name);
      const isBuiltBefore = (entry: FoundEntry): boolean => !("set" in entry) || !thisAndLater.includes(entry.set);
      set.tests = {
        classpath: this.entries(set, run.classpath).filter(isBuiltBefore),
        jvmOptions: this.jvmOptions(run),
        files,
        command: this.command(set.module),
      };
    }
  }

  private jvmOptions(run: TestRun): string[] {
    const { dir } = this.project;
    const properties = Object.entries({ basedir: run.module, ...run.properties });
    const words = [
      ...(run.assertions ? ["-ea"] : []),
      ...splitLine(run.argumentLine),
      ...properties.map(([name, value]) => `-D${name}=${value}`),
    ];
    const buildFolders = this.records.map(({ buildFolder }) => buildFolder);
    return portableJvmOptions(words, dir, [...buildFolders, MAVEN_FOLDER]);
  }

  /** The Maven command that runs one test class of a module. */
  private command(module: string): string {
    const propertiesAndProfiles = this.project.args.filter((arg) => /^-[DP][^/]+$/.test(arg));
    const words = ["mvn", "test", ...propertiesAndProfiles];
    if (module !== ".")
      words.push("-pl", module, "-am", "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false");
    return `${words.map(shellQuote).join(" ")} -Dtest={class}`;
  }
}
