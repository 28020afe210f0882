import { existsSync, statSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Context } from "../core/context.js";
import type { Manifest, ManifestSupport, TreeFilter } from "../core/language.js";
import type { Source } from "../core/target.js";
import { engineOf } from "../sandbox/container/engine.js";
import { BranchmarkError } from "../support/errors.js";
import { statIfPresent } from "../support/files.js";
import { OUTPUT_MARK } from "../support/output-folder.js";
import { copyTree, listTree, type TreeEntry } from "../support/tree.js";
import { checkOut, isRemote, localRepository } from "./git.js";
import { withoutLogin } from "./logins.js";
import { MANIFEST } from "./manifest.js";
import { SharedFiles } from "./shared-files.js";
import { obtainSource } from "./source.js";

const HISTORY_FOLDERS = new Set([".git", ".hg", ".svn"]);

/** The real path of a file or folder that the user named. Throws if there is none. */
export async function existing(path: string): Promise<string> {
  if (!(await statIfPresent(path))) throw new BranchmarkError(`${path} does not exist.`);
  return realpath(path);
}

/** Copies a local source into the bundle, at `to`. A published one is only pinned. `dir` is the folder of `target.yaml`. */
export async function bundleSource(
  context: Context,
  manifest: Manifest,
  support: ManifestSupport,
  dir: string,
  to: string,
): Promise<Source> {
  const { source } = manifest;
  const { sha256, debian, npm, pypi, url: urls = [], git, commit, publicSubmodules, image, path = "." } = source;
  if (sha256) return pinned(context, manifest, { type: "archive", sha256, debian, npm, pypi, urls });
  if (git && commit && isRemote(git))
    return pinned(context, manifest, { type: "git", url: git, commit, ...(publicSubmodules && { publicSubmodules }) });
  const { needed, tests } = support.sourceRules(manifest);
  const rules = { manifestDir: dir, include: source.include, needed, tests: belowRoot(tests) };
  const copy = async (root: string, shared: SharedFiles, isSource: TreeFilter): Promise<void> => {
    for (const named of rules.include ?? []) await existing(join(root, named));
    const entries = listTree(root, (entry) => isSource(entry) && shared.keeps(entry));
    await copyTree(root, to, entries);
    shared.report(context, `the source of ${manifest.name}`, "To keep a file, name it in source.include.");
  };
  await context.cache.withScratch(async (scratch) => {
    if (git && commit) {
      await checkOut(context, { url: localRepository(git, dir), commit, publicSubmodules }, scratch);
      return copy(scratch, SharedFiles.published(scratch, rules), () => true);
    }
    if (image) {
      const engine = await engineOf(context);
      const hasFolder = await engine.copyOut(image, path, scratch);
      if (!hasFolder) throw new BranchmarkError(`The image ${image} has no folder ${path}.`);
      const isSource = await folderFilter(context, manifest, support, dir, scratch);
      return copy(scratch, SharedFiles.published(scratch, rules), isSource);
    }
    const root = await existing(resolve(dir, path));
    if (!(await statIfPresent(root))?.isDirectory()) throw new BranchmarkError(`${root} is not a folder.`);
    const shared = await SharedFiles.of(root, rules);
    return copy(root, shared, await folderFilter(context, manifest, support, dir, root));
  });
  return { type: "bundled" };
}

/** A login in an address must stay out of the suite. Such a source is fetched at once, and stored without the login. */
async function pinned(
  context: Context,
  { name }: Manifest,
  source: Exclude<Source, { type: "bundled" }>,
): Promise<Source> {
  const urls = source.type === "git" ? [source.url] : source.urls;
  if (urls.every((url) => withoutLogin(url) === url)) return source;
  await obtainSource(context, { name, source, bundle: "" });
  if (source.type === "git") return { ...source, url: withoutLogin(source.url) };
  return { ...source, urls: urls.map(withoutLogin) };
}

const belowRoot = (folders: string[]): string[] => folders.filter((folder) => folder !== ".");

/** Keeps the entries under `root` that are source: neither excluded, nor a by-product, nor a build's output. */
async function folderFilter(
  context: Context,
  manifest: Manifest,
  support: ManifestSupport,
  dir: string,
  root: string,
): Promise<TreeFilter> {
  const { needed, keepsManifest } = support.sourceRules(manifest);
  const { exclude = [], include = [] } = manifest.source;
  const manifestFile = keepsManifest ? [] : [join(await realpath(dir), MANIFEST)];
  const isKept = await withoutByproducts(context, root, [...exclude, ...manifestFile]);
  const included = belowRoot(include.map((path) => join(path, ".")));
  const isSource = support.withoutOutput?.(root, [...needed, ...included]);
  return isSource ? (entry) => isKept(entry) && isSource(entry) : isKept;
}

/** History, suites and runs hold answers that an agent must not see, and the cache holds the copy being made. */
async function withoutByproducts(context: Context, root: string, exclude: string[] = []): Promise<TreeFilter> {
  const cacheDir = await realpath(context.cache.dir);
  const excluded = new Set([...exclude, cacheDir].map((path) => relative(root, resolve(root, path))));
  return ({ path, type }) => {
    if (HISTORY_FOLDERS.has(basename(path)) || excluded.has(path)) return false;
    const isSuiteOrRun = type === "dir" && existsSync(join(root, path, OUTPUT_MARK));
    return !isSuiteOrRun;
  };
}

/** Whether an entry is the named file or folder, lies in it, or is a folder on the way to it. */
function leadsTo(named: string, { path }: TreeEntry): boolean {
  return named === "" || `${path}/`.startsWith(`${named}/`) || named.startsWith(`${path}/`);
}

const isOutside = (file: string): boolean => `${file}/`.startsWith("../");

/**
 * Copies the manifest's `files`, or else the files in `dir` that match `defaultFiles`. A file from outside the target's
 * folder, such as one that two targets share, keeps only its own name.
 */
export async function bundleFiles(
  context: Context,
  { name, files }: { name: string; files?: string[] },
  dir: string,
  to: string,
  defaultFiles?: RegExp,
): Promise<void> {
  const wanted = files?.map((file) => relative(dir, resolve(dir, file)));
  for (const file of wanted ?? []) await existing(join(dir, file));
  const copy = async (from: string, named: string[], isWanted: TreeFilter): Promise<void> => {
    const isKept = await withoutByproducts(context, await realpath(from));
    const include = named.filter((path) => !statSync(join(from, path)).isDirectory());
    const shared = await SharedFiles.of(from, { manifestDir: dir, include, needed: named });
    const entries = listTree(from, (entry) => isWanted(entry) && isKept(entry) && shared.keeps(entry));
    await copyTree(from, to, entries);
    shared.report(context, `the files of ${name}`, "To keep a file, name it in files.");
  };
  const isListed = (entry: TreeEntry): boolean => {
    if (wanted) return wanted.some((file) => leadsTo(file, entry));
    return entry.type === "file" && defaultFiles?.test(entry.path) === true;
  };
  const inside = wanted?.filter((file) => !isOutside(file)) ?? [];
  const outside = wanted?.filter(isOutside) ?? [];
  await copy(dir, inside, isListed);
  for (const file of outside) {
    const path = resolve(dir, file);
    const fileName = basename(path);
    if (existsSync(join(to, fileName)))
      throw new BranchmarkError(`${file} and another file would both be $SRC/${fileName}. Rename one.`);
    await copy(dirname(path), [fileName], (entry) => leadsTo(fileName, entry));
  }
}
