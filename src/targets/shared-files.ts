import { lstatSync, readdirSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Context } from "../core/context.js";
import { isInside } from "../support/files.js";
import { isKeyFile } from "../support/key-files.js";
import { packageFile } from "../support/package-files.js";
import type { TreeEntry } from "../support/tree.js";
import { type GitListing, listWithGit, listWithoutRepository } from "./git-listing.js";

/** What editors and `patch` leave beside a file. It holds a copy of the code, in which an agent would find the fix. */
const BACKUP = /(~|\.(orig|rej|bak|sw[op]))$|(^|\/)(#[^/]*#$|\.history(\/|$)|\.idea\/shelf(\/|$))/;
const TEST_FOLDER = /(^|\/)(_*tests?_*|test[-_]?data|testing|specs?|_*fixtures?_*|fuzz(ing)?|seeds|corpus)\//i;
const MOST_NAMED = 10;

const REASONS = {
  ignored: "what git ignores",
  key: "what looks like a key or a password",
  backup: "backup copies",
};
type Reason = keyof typeof REASONS;

export interface SharingRules {
  /** The folder of `target.yaml`. Where there is no repository, `.gitignore` files count from there down. */
  home?: string;
  /** A file here is always kept. So is all in a folder here, but for keys and backups. */
  include?: string[];
  /** Folders that the target needs. One that git ignores as a whole counts as included. */
  needed?: string[];
  /** A key in one of these is test data if git tracks it, as is one in a folder with a name like `test`. */
  tests?: string[];
}

/** Decides which files of a user's folder may leave the machine, and remembers what it left out. */
export class SharedFiles {
  private readonly left: Record<Reason, string[]> = { ignored: [], key: [], backup: [] };
  private readonly folders = new Set<string>();
  private readonly named: string[];
  private readonly whole: string[];

  /** Without a `listing`, every file counts as tracked. */
  private constructor(
    private readonly root: string,
    private readonly listing: GitListing | undefined,
    private readonly rules: SharingRules,
  ) {
    for (const path of listing?.keys() ?? []) for (const folder of foldersAbove(path)) this.folders.add(folder);
    this.named = (rules.include ?? []).map(plain);
    const ignoredRoots = (rules.needed ?? []).map(plain).filter((path) => path !== "." && !this.folders.has(path));
    this.whole = [...this.named, ...ignoredRoots];
  }

  /** For a folder that the user named. If git ignores all of it, as it may a download, its own rules count instead. */
  static async of(dir: string, rules: SharingRules = {}): Promise<SharedFiles> {
    const root = await realpath(dir);
    // The catalog must be the same for everyone, whatever their own git ignores.
    if (isInside(await realpath(packageFile("catalog")), root)) return SharedFiles.published(root, rules);
    const home = await realpath(rules.home ?? root);
    let listing = await listWithGit(root, isInside(home, root) ? home : root);
    if (!hasVisibleFile(listing)) listing = await listWithoutRepository(root, root);
    const include = [...(rules.include ?? []), ...(hasVisibleFile(listing) ? [] : ["."])];
    return new SharedFiles(root, listing, { ...rules, include });
  }

  /** For files that were put together to be shared, such as those of a commit or an image. */
  static published(root: string, rules: SharingRules = {}): SharedFiles {
    return new SharedFiles(root, undefined, rules);
  }

  /** A filter for `listTree`. */
  keeps = (entry: Pick<TreeEntry, "path" | "type">): boolean => {
    const reason = this.reasonToLeave(entry);
    if (reason) this.left[reason].push(entry.type === "dir" ? `${entry.path}/` : entry.path);
    return !reason;
  };

  /** Tells the user what was left out of `what`. `remedy` is a sentence on how to keep a file. */
  report(context: Context, what: string, remedy: string): void {
    for (const reason of Object.keys(REASONS) as Reason[]) {
      const paths = this.left[reason];
      if (paths.length === 0) continue;
      const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : "";
      const list = `${paths.slice(0, MOST_NAMED).join(", ")}${more}`;
      context.progress({ type: "note", text: `Left out of ${what}, as ${REASONS[reason]}: ${list}. ${remedy}` });
    }
  }

  private reasonToLeave({ path, type }: Pick<TreeEntry, "path" | "type">): Reason | undefined {
    if (this.named.some((named) => isInside(path, named))) return undefined;
    const state = this.stateOf(path);
    const isWanted = state !== undefined || this.whole.some((folder) => isInside(folder, path));
    if (type === "dir") return isWanted || this.holdsWanted(path) ? undefined : "ignored";
    if (!isWanted) return "ignored";
    if (!state?.tracked && BACKUP.test(path)) return "backup";
    if (type === "link" || (state?.tracked && this.isTestData(path))) return undefined;
    return isKeyFile(join(this.root, path), path) ? "key" : undefined;
  }

  /** git lists a link to a folder, and nothing that lies behind it. */
  private stateOf(path: string): { tracked: boolean } | undefined {
    if (!this.listing) return { tracked: true };
    const isListedLink = (above: string): boolean =>
      this.listing?.has(above) === true && lstatSync(join(this.root, above)).isSymbolicLink();
    return foldersAbove(path).some(isListedLink) ? { tracked: false } : this.listing.get(path);
  }

  /** git lists no empty folder, and a build may need one. */
  private holdsWanted(folder: string): boolean {
    if (this.folders.has(folder) || this.whole.some((path) => isInside(folder, path))) return true;
    return readdirSync(join(this.root, folder)).length === 0;
  }

  private isTestData(path: string): boolean {
    return TEST_FOLDER.test(path) || (this.rules.tests ?? []).some((folder) => isInside(folder, path));
  }
}

const plain = (path: string): string => join(path, ".");

const hasVisibleFile = (listing: GitListing): boolean =>
  [...listing.keys()].some((path) => !basename(path).startsWith("."));

function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === "." ? [] : [parent, ...foldersAbove(parent)];
}
