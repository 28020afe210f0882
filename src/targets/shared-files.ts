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
const MAX_REPORTED_PATHS = 10;

const REASONS = {
  ignored: "what git ignores",
  key: "what looks like a key or a password",
  backup: "backup copies",
};
type Reason = keyof typeof REASONS;

export interface SharingRules {
  /** The folder of `target.yaml`. Where there is no repository, `.gitignore` files count from there down. */
  manifestDir?: string;
  /** A file here is always kept. So is all in a folder here, but for keys and backups. */
  include?: string[];
  /** Folders that the target needs. One that git ignores as a whole counts as included. */
  needed?: string[];
  /** Folders of tests. A key file that git tracks is kept as test data there, and in any folder with a name like `test`. */
  tests?: string[];
}

/** Decides which files of a user's folder may leave the machine, and remembers what it left out. */
export class SharedFiles {
  private readonly leftOut: Record<Reason, string[]> = { ignored: [], key: [], backup: [] };
  /** The folders that hold a file which git lists. */
  private readonly listedFolders: Set<string>;
  private readonly included: string[];
  /** The paths under which git's rules do not count. */
  private readonly keptWhole: string[];

  /** Without a `listing`, every file counts as tracked. */
  private constructor(
    private readonly root: string,
    private readonly listing: GitListing | undefined,
    private readonly rules: SharingRules,
  ) {
    this.listedFolders = new Set([...(listing?.keys() ?? [])].flatMap(foldersAbove));
    this.included = (rules.include ?? []).map(normalised);
    const needed = (rules.needed ?? []).map(normalised);
    const ignoredRoots = needed.filter((path) => path !== "." && !this.listedFolders.has(path));
    this.keptWhole = [...this.included, ...ignoredRoots];
  }

  /**
   * Asks git about a folder that the user named. If the repository ignores the whole folder, as it may a download, only
   * the folder's own `.gitignore` files count.
   */
  static async of(dir: string, rules: SharingRules = {}): Promise<SharedFiles> {
    const root = await realpath(dir);
    // The catalog must be the same for everyone, whatever their own git ignores.
    if (isInside(await realpath(packageFile("catalog")), root)) return SharedFiles.published(root, rules);
    const manifestDir = await realpath(rules.manifestDir ?? root);
    let listing = await listWithGit(root, isInside(manifestDir, root) ? manifestDir : root);
    if (!hasVisibleFile(listing)) listing = await listWithoutRepository(root, root);
    const include = [...(rules.include ?? []), ...(hasVisibleFile(listing) ? [] : ["."])];
    return new SharedFiles(root, listing, { ...rules, include });
  }

  /** Counts every file as tracked. It suits files that were put together to be shared, as in a commit or an image. */
  static published(root: string, rules: SharingRules = {}): SharedFiles {
    return new SharedFiles(root, undefined, rules);
  }

  /** A filter for `listTree`. */
  keeps = (entry: Pick<TreeEntry, "path" | "type">): boolean => {
    const reason = this.reasonToLeave(entry);
    if (reason) this.leftOut[reason].push(entry.type === "dir" ? `${entry.path}/` : entry.path);
    return !reason;
  };

  /** Tells the user what was left out of `what`. `remedy` is a sentence on how to keep a file. */
  report(context: Context, what: string, remedy: string): void {
    for (const reason of Object.keys(REASONS) as Reason[]) {
      const paths = this.leftOut[reason];
      if (paths.length === 0) continue;
      const unnamed = paths.length - MAX_REPORTED_PATHS;
      const more = unnamed > 0 ? ` and ${unnamed} more` : "";
      const list = `${paths.slice(0, MAX_REPORTED_PATHS).join(", ")}${more}`;
      context.progress({ type: "note", text: `Left out of ${what}, as ${REASONS[reason]}: ${list}. ${remedy}` });
    }
  }

  private reasonToLeave({ path, type }: Pick<TreeEntry, "path" | "type">): Reason | undefined {
    if (this.included.some((included) => isInside(path, included))) return undefined;
    // Tests read compiled translations, which git ignores and which say no more than their sources.
    const state = this.stateOf(path) ?? this.stateOf(path.replace(/\.mo$/, ".po"));
    const isWanted = state !== undefined || this.keptWhole.some((folder) => isInside(folder, path));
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
    if (this.listedFolders.has(folder)) return true;
    if (this.keptWhole.some((path) => isInside(folder, path))) return true;
    return readdirSync(join(this.root, folder)).length === 0;
  }

  private isTestData(path: string): boolean {
    return TEST_FOLDER.test(path) || (this.rules.tests ?? []).some((folder) => isInside(folder, path));
  }
}

const normalised = (path: string): string => join(path, ".");

const hasVisibleFile = (listing: GitListing): boolean =>
  [...listing.keys()].some((path) => !basename(path).startsWith("."));

function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === "." ? [] : [parent, ...foldersAbove(parent)];
}
