import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isInside } from "../../../../support/files.js";
import { shellQuote } from "../../../../support/text.js";
import { listTree } from "../../../../support/tree.js";
import { splitLine } from "../../../../targets/manifest.js";
import { BuiltSources, freeSetName, levelOptions } from "../built-sources.js";
import { classOf, isConcrete } from "../classes.js";
import type { FoundEntry, FoundSet } from "../found.js";
import type { TestSettings } from "../layout.js";
import { featureOf, portableJavacOptions, portableJvmOptions, portableVariables } from "../options.js";
import { MAVEN_FOLDER } from "./confinement.js";
import type { BuildRecord, Compilation, Element, TestRun } from "./records.js";
import type { MavenProject } from "./run.js";

/** Turns the records of a build into source sets, one for each compilation that has files of its own. */
export class MavenSourceSets {
  readonly sets: FoundSet[] = [];
  /** The sets that were compiled into each output folder. */
  private readonly byOutput = new Map<string, FoundSet[]>();
  private readonly sources: BuiltSources;
  /** The files that javac wrote. Any other file in an output folder is a resource. */
  private readonly javacOutput: Set<string>;

  private constructor(
    private readonly project: MavenProject,
    source: string,
    private readonly records: BuildRecord[],
  ) {
    this.sources = new BuiltSources(source, project.dir);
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

  private async addCompilation(record: Compilation): Promise<void> {
    const { roots, files } = await this.sources.take(record);
    if (files.length === 0) return;
    const { source, release, encoding = "UTF-8" } = record;
    const extra = portableJavacOptions([...record.arguments, ...splitLine(record.argumentLine)]);
    const level = /--release[ =](\d+)/.exec(extra.join(" "))?.[1] ?? release ?? source;
    const earlier = this.byOutput.get(record.output) ?? [];
    const set: FoundSet = {
      name: freeSetName(this.sets, record.artifact, record.role === "test" ? "test" : "main"),
      role: record.role,
      module: this.sources.inner(record.module),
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
        ...this.surroundings(run),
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
    return portableJvmOptions(words, dir, this.absentFolders());
  }

  /** The folders of this build that a test's sandbox lacks. */
  private absentFolders(): string[] {
    return [...this.records.map(({ buildFolder }) => buildFolder), MAVEN_FOLDER];
  }

  /** The tests' variables and working folder. Each is left out where it is the usual one. */
  private surroundings({ variables, folder, module }: TestRun): Pick<TestSettings, "environment" | "folder"> {
    const { dir } = this.project;
    const environment = portableVariables(variables, dir, this.absentFolders());
    const hasOwnFolder = folder !== undefined && resolve(folder) !== module && isInside(dir, folder);
    return {
      ...(Object.keys(environment).length > 0 && { environment }),
      ...(hasOwnFolder && { folder: this.sources.inner(folder) }),
    };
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
