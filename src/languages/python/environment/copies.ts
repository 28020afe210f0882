// A dependency can hold a clean copy of the project: under another name in the index, or among what it vendors.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { makeDir, writeReadable } from "../../../support/files.js";

const VENDOR_FOLDERS = ["_vendor", "vendor", "_vendored", "vendored", "extern", "externals", "third_party"];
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

/** Mounts that lay an empty file or folder over each copy of `modules`, which lie in the host's folders `own`. */
export async function coversForCopies(
  context: Context,
  packages: Mount,
  { modules, own }: { modules: string[]; own: string[] },
): Promise<Mount[]> {
  const vendors = namesIn(packages.host).flatMap((name) => VENDOR_FOLDERS.map((folder) => join(name, folder)));
  const places = [".", ...vendors.filter((place) => isFolder(join(packages.host, place)))];
  const copies = places.flatMap((place) => modules.flatMap((name) => copiesOf(packages.host, place, name, own)));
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
