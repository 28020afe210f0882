// A dependency can hold a clean copy of the project: under another name in the index, or among what it vendors.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { makeDir, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { listTree } from "../../../support/tree.js";

const VENDOR_FOLDER = /^_*(vendor\w*|extern(als?)?|third_?party|bundled|packages|deps)$/;
/** Several packages share a folder whose `__init__.py` has one of these, or that has no such file. */
const SHARES_ITS_FOLDER = /extend_path|declare_namespace/;

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
const namesIn = (path: string): string[] => (isFolder(path) ? readdirSync(path) : []);

function isNamespace(folder: string): boolean {
  const start = join(folder, "__init__.py");
  return existsSync(start) ? SHARES_ITS_FOLDER.test(readFileSync(start, "utf8")) : isFolder(folder);
}

/** What stands for the module `name` in the folder `place` of the packages. `own` are the project's folders for it. */
function copiesOf(packages: string, place: string, name: string, own: string[]): string[] {
  const folder = join(place, name);
  const ownFolders = own.map((parent) => join(parent, name)).filter(isFolder);
  if (ownFolders.length > 0 && ownFolders.every(isNamespace)) {
    if (!isFolder(join(packages, folder))) return [];
    const inner = new Set(ownFolders.flatMap(namesIn).map((each) => each.replace(/\.py$/, "")));
    inner.delete("__init__");
    return [...inner].flatMap((each) => copiesOf(packages, folder, each, ownFolders));
  }
  const isForm = (file: string): boolean => file === name || (file.startsWith(`${name}.`) && /\.(pyc?|so)$/.test(file));
  return [place, join(place, "__pycache__")].flatMap((parent) =>
    namesIn(join(packages, parent))
      .filter(isForm)
      .map((file) => join(parent, file)),
  );
}

/** The folders at any depth in which packages keep copies of others. Looking takes long, so the list is cached. */
async function vendorFolders(context: Context, packages: string): Promise<string[]> {
  const key = `vendors-${digestOf([basename(packages), VENDOR_FOLDER.source])}`;
  const dir = await context.cache.entry("runtimes", key, async (dir) => {
    const folders = listTree(packages, ({ type }) => type === "dir").map(({ path }) => path);
    const vendors = folders.filter((path) => VENDOR_FOLDER.test(basename(path)));
    await writeReadable(join(dir, "paths"), vendors.join("\n"));
  });
  return (await readFile(join(dir, "paths"), "utf8")).split("\n").filter(Boolean);
}

/** The paths among the installed `packages` of each copy of `modules`, which lie in the host's folders `own`. */
export async function findCopies(
  context: Context,
  packages: string,
  { modules, own }: { modules: string[]; own: string[] },
): Promise<string[]> {
  const atTop = modules.flatMap((name) => copiesOf(packages, ".", name, own));
  const vendoredNames = modules.flatMap((name) => [name, `_${name}`]);
  const vendors = await vendorFolders(context, packages);
  const vendored = vendors.flatMap((place) => vendoredNames.flatMap((name) => copiesOf(packages, place, name, own)));
  const all = [...atTop, ...vendored];
  return all.filter((path) => !all.some((outer) => path.startsWith(`${outer}/`)));
}

/** Mounts that lay an empty file or folder over each copy. */
export async function coversFor(context: Context, packages: Mount, copies: string[]): Promise<Mount[]> {
  if (copies.length === 0) return [];
  const empty = await context.cache.entry("runtimes", "empty", async (dir) => {
    await makeDir(join(dir, "folder"));
    await writeReadable(join(dir, "file"), "");
  });
  return copies.map((path) => ({
    host: join(empty, isFolder(join(packages.host, path)) ? "folder" : "file"),
    path: join(packages.path, path),
  }));
}

/** The host's folders that make up the packages without the copies. A file beside the way to a copy is not among them. */
export function foldersWithout(packages: string, copies: string[], folder = ""): string[] {
  if (!copies.some((copy) => join("/", copy).startsWith(join("/", folder, "/")))) return [join(packages, folder)];
  const inner = namesIn(join(packages, folder)).map((name) => join(folder, name));
  const kept = inner.filter((path) => !copies.includes(path) && isFolder(join(packages, path)));
  return kept.flatMap((path) => foldersWithout(packages, copies, path));
}
