import { readFileSync } from "node:fs";
import { join } from "node:path";
import { closure } from "../../../support/collections.js";
import { decodeText } from "../../../support/text.js";
import { listTree } from "../../../support/tree.js";
import type { InterpretedManifest } from "../../interpreted/manifest.js";
import { isCache, isWithin } from "../../interpreted/tree.js";
import { hasTestName, isCode } from "../code.js";
import { packageIn } from "./specs.js";
import { type Member, Workspace } from "./workspace.js";

const STATEMENT = /(?:^|;)[ \t]*(?:(?:import|export)\b[^"'`;()=]*?\bfrom|import)\s*["']([^"'\n]+)["']/gm;
const CALL = /\b(?:import|require|require\.resolve)\s*\(\s*["']([^"'\n]+)["']/g;
/** The examples in comments often import packages that the code does not. */
const COMMENT_LINE = /^[ \t]*(\/\/|\*).*/gm;
/** Files outside the tests' folders that a runner loads. */
const TEST_SETTINGS = /(^|\/)\.?(vite|vitest|jest|babel|mocha|setup)[^/]*$/;

export function importsIn(text: string): string[] {
  const code = text.replace(COMMENT_LINE, "");
  return [...code.matchAll(STATEMENT), ...code.matchAll(CALL)].map(([, specifier = ""]) => specifier);
}

/** A target's source, as far as it decides which packages are needed. */
export class SourceTree {
  /** The members that hold the target's code or tests, those that they use, and the root. */
  readonly needed: Member[];
  private readonly texts = new Map<string, string>();

  private constructor(
    readonly dir: string,
    readonly workspace: Workspace,
    readonly files: ReadonlySet<string>,
    private readonly manifest: InterpretedManifest,
  ) {
    const roots = [...manifest.production, ...manifest.tests];
    const inRoots = workspace.members.filter(({ folder }) => roots.some((root) => isWithin(root, folder)));
    const imported = [...this.importedBy(this.ownCode)].flatMap((name) => workspace.named(name) ?? []);
    const start = [workspace.root, ...roots.map((root) => workspace.ownerOf(root)), ...inRoots, ...imported];
    const needed = closure(start, (member) => workspace.membersUsedBy(member).values());
    this.needed = workspace.members.filter((member) => needed.has(member));
  }

  static async read(dir: string, manifest: InterpretedManifest): Promise<SourceTree> {
    const excluded = new Set(manifest.source.exclude?.map((path) => join(path, ".")));
    const entries = listTree(dir, ({ path }) => !excluded.has(path) && !isCache(path));
    const files = entries.filter(({ type }) => type === "file").map(({ path }) => path);
    return new SourceTree(dir, await Workspace.read(dir), new Set(files), manifest);
  }

  /** The code and the tests that the manifest names, and the runner's settings. */
  get ownCode(): string[] {
    const { production, tests } = this.manifest;
    const isNamed = (path: string): boolean => [...production, ...tests].some((root) => isWithin(root, path));
    return [...this.files].filter((path) => isCode(path) && (isNamed(path) || this.isSetting(path)));
  }

  isProduction(path: string): boolean {
    const { production, tests } = this.manifest;
    const isInTestFolder = (root: string): boolean =>
      tests.some((other) => other !== root && isWithin(root, other) && isWithin(other, path));
    return !hasTestName(path) && production.some((root) => isWithin(root, path) && !isInTestFolder(root));
  }

  textOf(path: string): string {
    const text = this.texts.get(path) ?? decodeText(readFileSync(join(this.dir, path)));
    this.texts.set(path, text);
    return text;
  }

  /** The names of the packages that these files import. */
  importedBy(paths: string[]): Set<string> {
    const specifiers = paths.flatMap((path) => importsIn(this.textOf(path)));
    return new Set(specifiers.flatMap((specifier) => packageIn(specifier) ?? []));
  }

  private isSetting(path: string): boolean {
    const { folder } = this.workspace.ownerOf(path);
    return TEST_SETTINGS.test(path) && join(path, "..") === folder;
  }
}
