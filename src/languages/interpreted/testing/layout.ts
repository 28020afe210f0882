import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { closure } from "../../../support/collections.js";
import { escapeRegExp } from "../../../support/text.js";
import { copyTree, listTree } from "../../../support/tree.js";
import { obtainSource } from "../../../targets/source.js";
import type { InterpretedTarget } from "../definition.js";
import { isCache, isWithin } from "../tree.js";
import type { Interpreter } from "./interpreter.js";

export type Role = "production" | "test" | "other";

/** The source as an agent may see it. */
export async function projectTree(context: Context, target: InterpretedTarget): Promise<string> {
  const source = await obtainSource(context, target);
  const files = join(target.bundle, "files");
  return context.cache.entry("projects", target.buildDigest, async (dir) => {
    const added = existsSync(files) ? listTree(files) : [];
    const left = new Set([
      ...target.project.exclude.map((path) => join(path, ".")),
      ...added.flatMap(({ path, type }) => (type === "dir" ? [] : [path])),
    ]);
    await copyTree(
      source,
      dir,
      listTree(source, ({ path }) => !left.has(path) && !isCache(path)),
    );
    await copyTree(files, dir, added);
  });
}

const matches = (pattern: string, path: string): boolean => {
  const parts = pattern.split("*").map(escapeRegExp);
  return new RegExp(`(^|/)${parts.join(".*")}(/|$)`).test(path);
};

/** Which of a project's files are what. */
export class Layout {
  readonly productionFiles: string[];
  readonly testFiles: string[];
  readonly unrunTestFiles: string[];
  readonly testNeeds: Map<string, string[]>;

  constructor(
    root: string,
    private readonly roots: InterpretedTarget["project"],
    private readonly interpreter: Interpreter,
  ) {
    const files = listTree(root).flatMap(({ path, type }) => (type === "file" ? [path] : []));
    const text = (path: string): string => (interpreter.isCode(path) ? readFileSync(join(root, path), "utf8") : "");
    const forTests = new Set(files.filter((path) => this.roleOf(path) === "test"));
    this.testNeeds = new Map([...forTests].map((path) => [path, interpreter.needs(path, text(path), forTests)]));
    const withTests = [...forTests].filter(
      (path) => interpreter.isCode(path) && interpreter.holdsTests(path, text(path)),
    );
    this.testFiles = withTests.filter((path) => !roots.excludeTests.some((pattern) => matches(pattern, path)));
    const run = closure(this.testFiles, (path) => this.testNeeds.get(path) ?? []);
    const strays = files.filter((path) => this.roleOf(path) === "other" && this.isNamedAsTest(path));
    this.unrunTestFiles = [...withTests.filter((path) => !run.has(path)), ...strays];
    this.productionFiles = files.filter((path) => this.roleOf(path) === "production");
  }

  /** The nearer root decides. Where code and tests share one, the file's name does. */
  roleOf(path: string): Role {
    const nearest = (roots: string[]): number =>
      Math.max(-1, ...roots.flatMap((root) => (isWithin(root, path) ? [root === "." ? 0 : root.length] : [])));
    const [production, tests] = [nearest(this.roots.production), nearest(this.roots.tests)];
    if (isCache(path)) return "other";
    const isShared = tests === production || tests === 0;
    const isForTests = this.isNamedAsTest(path) || /(^|\/)(__(tests|snapshots|mocks)__\/|conftest\.py$)/.test(path);
    if (tests >= 0 && (isForTests || (tests > production && !isShared))) return "test";
    return production >= 0 && this.interpreter.isCode(path) && !isForTests ? "production" : "other";
  }

  private isNamedAsTest(path: string): boolean {
    return this.interpreter.isCode(path) && this.interpreter.hasTestName(path);
  }
}
