import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { shellQuote } from "../../../support/text.js";
import { listTree } from "../../../support/tree.js";
import type { GoPackage, Prepared } from "../build/prepare.js";
import { hasTestName, isCode, isTestData } from "../code.js";

/** Sorts a project's files as the go command does. */
export class Layout {
  readonly productionFiles: string[];
  readonly testFiles: string[];
  readonly unrunTestFiles: string[];
  readonly testNeeds: Map<string, string[]>;
  private readonly packages: Map<string, GoPackage>;
  /** The Go files that are part of a package's build, without tests. */
  private readonly built: Set<string>;

  constructor(private readonly prepared: Prepared) {
    const { packages, tests, needs, unreadable } = prepared.index;
    this.packages = new Map(packages.map((each) => [each.dir, each]));
    this.built = new Set(packages.flatMap(({ files, cgoFiles }) => [...files, ...cgoFiles]));
    // Nobody would fix a bug in a generated file, and a bug in a helper of tests is none of the product's.
    const leftOut = new Set([...unreadable, ...packages.flatMap(({ generated }) => generated)]);
    const own = packages.filter(({ isTestSupport }) => !isTestSupport);
    this.productionFiles = own.flatMap(({ files }) => files).filter((path) => !leftOut.has(path));
    // The files of a package share one program, so they are run one after another.
    const order = (path: string): string => `${posix.dirname(path)}\0${posix.basename(path)}`;
    this.testFiles = Object.keys(tests).sort((a, b) => (order(a) < order(b) ? -1 : 1));
    this.testNeeds = new Map(Object.entries(needs));
    const all = listTree(prepared.setup.modules.root).flatMap(({ path, type }) => (type === "dir" ? [] : path));
    this.unrunTestFiles = all.filter((path) => hasTestName(path) && !isTestData(path) && !this.testNeeds.has(path));
  }

  /** A file that the build leaves out, as by a build tag, is `other`. It can then be hidden if it copies the clean code. */
  roleOf(path: string): "production" | "test" | "other" {
    if (this.built.has(path)) return "production";
    if (hasTestName(path) || isTestData(path)) return "test";
    const isNew = !existsSync(join(this.prepared.setup.modules.root, path));
    return isCode(path) && isNew && this.packageOf(path) ? "production" : "other";
  }

  canHoldTests(path: string): boolean {
    return hasTestName(path) && this.packageOf(path) !== undefined;
  }

  /** The minor version of the `go` line of the file's module. */
  levelOf(path: string): number {
    return Number(/^1\.(\d+)/.exec(this.packageOf(path)?.goVersion ?? "")?.[1] ?? 0);
  }

  describe(testFile: string): { framework: string; testName: string; command: string } {
    const { name = "", module = "." } = this.packageOf(testFile) ?? {};
    const { tags } = this.prepared.setup;
    const folder = posix.relative(module, posix.dirname(testFile));
    const words = [
      ...(module === "." ? [] : ["-C", module]),
      ...(tags.length > 0 ? [`-tags=${tags.join(",")}`] : []),
      folder === "" ? "." : `./${folder}`,
    ];
    return { framework: "go test", testName: name, command: `go test ${words.map(shellQuote).join(" ")}` };
  }

  private packageOf(path: string): GoPackage | undefined {
    return this.packages.get(posix.dirname(path));
  }
}
