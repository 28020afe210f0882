// Puts a link to the source in the place of each built file that is imported. Node.js, Vite and Jest all follow a
// link before they load a file, so they get the very module that a test of the source gets, with the bug.
import { lstatSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { makeDir } from "../../../support/files.js";
import { isWithin } from "../../interpreted/tree.js";
import { hasTestName, isCode } from "../code.js";
import { type Entry, entriesOf, expanded, fileAt, isInOutputFolder, sourceOf } from "./entries.js";
import { importsIn, type SourceTree } from "./source-tree.js";
import { packageIn } from "./specs.js";
import type { Member } from "./workspace.js";

/** The files that the code imports by a path, such as `../dist/a.js` or `our-package/lib/a`. */
function importedEntries(source: SourceTree): [Member, Entry][] {
  const { workspace } = source;
  const pathOf = (from: string, specifier: string): string | undefined => {
    if (specifier.startsWith(".")) return posix.join(from, "..", specifier, ".");
    const name = packageIn(specifier) ?? "";
    const member = workspace.named(name);
    if (!member || member.json.exports !== undefined) return undefined;
    return posix.join(member.folder, specifier.slice(name.length), ".");
  };
  const paths = source.ownCode.flatMap((from) =>
    importsIn(source.textOf(from)).flatMap((specifier) => pathOf(from, specifier) ?? []),
  );
  return [...new Set(paths)].flatMap((path): [Member, Entry][] => {
    const member = workspace.ownerOf(path);
    const isInside = path !== member.folder && !isWithin("..", path);
    return isInside ? [[member, { path: posix.relative(member.folder, path) }]] : [];
  });
}

/** The source of each built file, by the built file's path. */
export function builtFiles(source: SourceTree): Map<string, string> {
  const { files } = source;
  const declared = source.needed.flatMap((member) =>
    entriesOf(member)
      .flatMap((entry) => expanded(files, member, entry))
      .map((entry): [Member, Entry] => [member, entry]),
  );
  const built = new Map<string, string>();
  for (const [member, entry] of [...declared, ...importedEntries(source)]) {
    const path = posix.join(member.folder, entry.path);
    const present = fileAt(files, path);
    const isStale = present !== undefined && isCode(present) && isInOutputFolder(entry.path);
    if (present !== undefined && (!isStale || source.isProduction(present))) continue;
    const original = sourceOf(files, member, entry);
    if (!original || hasTestName(original)) continue;
    const place = present ?? fileNameFor(path, entry);
    if (!built.has(place)) built.set(place, original);
  }
  return built;
}

/** An import may leave out the ending, or name a folder such as `dist`. */
function fileNameFor(path: string, entry: Entry): string {
  if (isCode(path)) return path;
  const isFolder = isInOutputFolder(posix.basename(path)) && isInOutputFolder(entry.path);
  return isFolder ? `${path}/index.js` : `${path}.js`;
}

/** Whether a link can be made at `path` with nothing in its way, and with no other link on the way to it. */
function isFree(dir: string, path: string): boolean {
  const steps = path.split("/");
  return steps.every((_, index) => {
    const stats = lstatSync(join(dir, ...steps.slice(0, index + 1)), { throwIfNoEntry: false });
    return !stats || (stats.isDirectory() && index < steps.length - 1);
  });
}

/** `dir` is laid over the source. A file that the user has put there is left alone. */
export async function linkBuiltFiles(source: SourceTree, dir: string): Promise<void> {
  for (const [path, original] of builtFiles(source)) {
    const fitsSource = source.files.has(path) || isFree(source.dir, path);
    if (!fitsSource || !isFree(dir, path)) continue;
    await makeDir(dirname(join(dir, path)));
    await symlink(posix.relative(dirname(path), original), join(dir, path));
  }
}
