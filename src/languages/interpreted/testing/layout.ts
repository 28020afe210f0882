import { existsSync, lstatSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Context } from "../../../core/context.js";
import { closure } from "../../../support/collections.js";
import { BranchmarkError } from "../../../support/errors.js";
import { makeDir } from "../../../support/files.js";
import { escapeRegExp } from "../../../support/text.js";
import { copyTree, listTree, type TreeEntry } from "../../../support/tree.js";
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
    const excluded = target.project.exclude.map((path) => join(path, "."));
    const replaced = added.filter(({ type }) => type !== "dir").map(({ path }) => path);
    const leftOut = new Set([...excluded, ...replaced]);
    // A link in the place of an added folder would have that folder's files written wherever it leads.
    const addedFolders = new Set(added.filter(({ type }) => type === "dir").map(({ path }) => path));
    const isInTheWay = ({ path, type }: TreeEntry): boolean => type !== "dir" && addedFolders.has(path);
    const kept = listTree(source, (entry) => !leftOut.has(entry.path) && !isCache(entry.path) && !isInTheWay(entry));
    await copyTree(source, dir, kept);
    await copyTree(files, dir, added);

    // The sandbox follows links as it mounts, while it can still reach the host.
    const folders = new Set([".", ...kept.filter(({ type }) => type === "dir").map(({ path }) => path)]);
    for (const path of target.project.mountPoints ?? []) {
      if (!folders.has(dirname(path))) throw new BranchmarkError(`${target.name} has no folder ${dirname(path)}.`);
      const present = lstatSync(join(dir, path), { throwIfNoEntry: false });
      if (present?.isDirectory() === false) throw new BranchmarkError(`${target.name} has no folder ${path}.`);
      await makeDir(join(dir, path));
    }
  });
}

/** Files that serve tests wherever they lie, though their names do not mark them as tests. */
const TEST_SUPPORT = /(^|\/)(__(tests|snapshots|mocks)__\/|conftest\.py$)/;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__)\//;

/** Whether a pattern of `excludeTests` matches whole steps of a path. `*` stands for any text. */
function matches(pattern: string, path: string): boolean {
  const parts = pattern.split("*").map(escapeRegExp);
  return new RegExp(`(^|/)${parts.join(".*")}(/|$)`).test(path);
}

/** The length of the longest root that holds a path, where "." has length 0. Undefined if no root holds it. */
function longestRoot(roots: string[], path: string): number | undefined {
  const holding = roots.filter((root) => isWithin(root, path));
  if (holding.length === 0) return undefined;
  return Math.max(...holding.map((root) => (root === "." ? 0 : root.length)));
}

/** Sorts a project's files into production code, tests and the rest. */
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
    const textOf = (path: string): string => (interpreter.isCode(path) ? readFileSync(join(root, path), "utf8") : "");
    this.productionFiles = files.filter((path) => this.roleOf(path) === "production");

    const forTests = new Set(files.filter((path) => this.roleOf(path) === "test"));
    this.testNeeds = new Map([...forTests].map((path) => [path, interpreter.needs(path, textOf(path), forTests)]));
    const holdsTests = (path: string): boolean =>
      interpreter.isCode(path) && interpreter.holdsTests(path, textOf(path));
    const withTests = [...forTests].filter(holdsTests);
    this.testFiles = withTests.filter((path) => !roots.excludeTests.some((pattern) => matches(pattern, path)));

    const executed = closure(this.testFiles, (path) => this.testNeeds.get(path) ?? []);
    // The tests of a workspace's other packages may meet the bug too, and a runner may take them by their folder.
    const isOfOtherPackage = (path: string): boolean =>
      roots.testFolders !== undefined && (path.endsWith(".snap") || (TEST_FOLDER.test(path) && holdsTests(path)));
    const isTest = (path: string): boolean => this.isNamedAsTest(path) || isOfOtherPackage(path);
    const outsideRoots = files.filter((path) => this.roleOf(path) === "other" && isTest(path));
    this.unrunTestFiles = [...withTests.filter((path) => !executed.has(path)), ...outsideRoots];
  }

  /** The nearer root decides. Where code and tests share a root, or the tests' root is ".", the file's name decides. */
  roleOf(path: string): Role {
    if (isCache(path)) return "other";
    const productionRoot = longestRoot(this.roots.production, path);
    const testRoot = longestRoot(this.roots.tests, path);
    const looksLikeTest = this.isNamedAsTest(path) || TEST_SUPPORT.test(path);
    if (looksLikeTest) return testRoot === undefined ? "other" : "test";
    if (testRoot !== undefined && testRoot > (productionRoot ?? 0)) return "test";
    return productionRoot !== undefined && this.interpreter.isCode(path) ? "production" : "other";
  }

  private isNamedAsTest(path: string): boolean {
    return this.interpreter.isCode(path) && this.interpreter.hasTestName(path);
  }
}
