import { existsSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { isInside, makeDir } from "../../../support/files.js";

/** What a build tool gave to one call of javac. */
export interface Compiled {
  module: string;
  buildFolder: string;
  /** Each root's files. */
  sources: Record<string, string[]>;
}

const MAX_STEM_LENGTH = 80;

/** Sorts the files that a build compiled into those that people wrote and those that it generated. */
export class BuiltSources {
  /** The source files that already belong to a set. */
  private readonly taken = new Set<string>();

  /** `source` is the project before the build, and `built` the copy in which the build ran. */
  constructor(
    private readonly source: string,
    private readonly built: string,
  ) {}

  /** The path from the project's root. */
  inner(path: string): string {
    return relative(this.built, path) || ".";
  }

  /** The files that no earlier compilation had, and those of their roots that people write. */
  async take(compiled: Compiled): Promise<{ roots: string[]; files: string[] }> {
    const roots: string[] = [];
    const files: string[] = [];
    for (const [root, names] of Object.entries(compiled.sources)) {
      const paths = names
        .map((name) => join(root, name))
        .filter((path) => path.endsWith(".java") && basename(path) !== "module-info.java" && !this.taken.has(path));
      for (const path of paths) {
        this.taken.add(path);
        files.push(await this.outOfBuildFolder(compiled, path));
      }
      const isHandWritten = (path: string): boolean =>
        !isInside(compiled.buildFolder, path) && existsSync(join(this.source, this.inner(path)));
      if (paths.some(isHandWritten)) roots.push(this.inner(root));
    }
    return { roots, files };
  }

  /** A layout has no build folder, so a source that a plugin generated there moves up beside it. */
  private async outOfBuildFolder({ buildFolder, module }: Compiled, path: string): Promise<string> {
    if (!isInside(buildFolder, path)) return this.inner(path);
    const name = relative(buildFolder, path);
    const moved = join(module, name.startsWith("generated-") ? name : join("generated-sources", name));
    await makeDir(dirname(moved));
    await copyFile(path, moved);
    return this.inner(moved);
  }
}

/** A name such as `core-main` that none of `sets` has. */
export function freeSetName(sets: { name: string }[], module: string, part: string): string {
  const words = [module.slice(0, MAX_STEM_LENGTH), part].join("-");
  const stem = words.replace(/[^\w.+-]/g, "-").replace(/^[^A-Za-z0-9]+/, "");
  let name = stem;
  for (let count = 2; sets.some((set) => set.name === name); count++) name = `${stem}-${count}`;
  return name;
}

export function levelOptions({
  source,
  target,
  release,
}: Partial<Record<"source" | "target" | "release", string>>): string[] {
  if (release) return ["--release", release];
  const options: string[] = [];
  if (source) options.push("-source", source);
  if (target) options.push("-target", target);
  return options;
}
