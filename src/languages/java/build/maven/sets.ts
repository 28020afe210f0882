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

/** Turns the records of a build into source sets, one for each compilation that has files of its own. */
export class MavenSets {
  readonly sets: FoundSet[] = [];
  private readonly byOutput = new Map<string, FoundSet[]>();
  private readonly compiled = new Set<string>();
  private readonly written: Set<string>;

  private constructor(
    private readonly project: MavenProject,
    private readonly source: string,
    private readonly records: BuildRecord[],
  ) {
    const compilations = records.filter((record) => record.type === "compilation");
    this.written = new Set(compilations.flatMap(({ output, written }) => written.map((name) => join(output, name))));
  }

  /** `source` is the project before the build. */
  static async read(project: MavenProject, source: string, records: BuildRecord[]): Promise<FoundSet[]> {
    const reader = new MavenSets(project, source, records);
    for (const record of records) if (record.type === "compilation") await reader.addCompilation(record);
    for (const record of records) if (record.type === "tests") reader.addTests(record);
    return reader.sets;
  }

  private inner(path: string): string {
    return relative(this.project.dir, path) || ".";
  }

  private async addCompilation(record: Compilation): Promise<void> {
    const { roots, files } = await this.newFiles(record);
    if (files.length === 0) return;
    const { source, target, release, encoding = "UTF-8" } = record;
    const levels = release ? ["--release", release] : [source && ["-source", source], target && ["-target", target]];
    const extra = portableJavacOptions([...record.arguments, ...splitLine(record.argumentLine)]);
    const level = /--release[ =](\d+)/.exec(extra.join(" "))?.[1] ?? release ?? source;
    const earlier = this.byOutput.get(record.output) ?? [];
    const set: FoundSet = {
      name: this.freeName(record),
      role: record.role,
      module: this.inner(record.module),
      roots,
      files,
      options: [...levels.flatMap((words) => words || []), "-encoding", encoding, ...extra],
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
      const isWritten = (path: string): boolean =>
        !isInside(record.buildFolder, path) && existsSync(join(this.source, this.inner(path)));
      if (paths.some(isWritten)) roots.push(this.inner(root));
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
    const stem = `${artifact.replace(/^[^A-Za-z0-9]+/, "").slice(0, 80)}-${role === "test" ? "test" : "main"}`;
    let name = stem;
    for (let count = 2; this.sets.some((set) => set.name === name); count++) name = `${stem}-${count}`;
    return name;
  }

  private addResources(set: FoundSet, folder: string): void {
    if (!existsSync(folder)) return;
    for (const { path, type } of listTree(folder)) {
      const file = join(folder, path);
      if (type === "file" && !this.written.has(file) && !set.resources.has(path)) set.resources.set(path, file);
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
    const role = path.endsWith("-tests.jar") ? "test" : "production";
    const maker = this.records.find(
      (record) =>
        record.type === "compilation" &&
        record.role === role &&
        dirname(path) === record.buildFolder &&
        path.endsWith(".jar"),
    );
    return maker && this.byOutput.get(maker.output);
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
      const later = this.sets.slice(this.sets.indexOf(set)).map(({ name }) => name);
      set.tests = {
        classpath: this.entries(set, run.classpath).filter((entry) => !("set" in entry && later.includes(entry.set))),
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

  private command(module: string): string {
    const chosen = this.project.args.filter((arg) => /^-[DP][^/]+$/.test(arg));
    const inReactor = ["-pl", module, "-am", "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"];
    return `${["mvn", "test", ...chosen, ...(module === "." ? [] : inReactor)].map(shellQuote).join(" ")} -Dtest={class}`;
  }
}
