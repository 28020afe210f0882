import { posix } from "node:path";
import { groupBy } from "../../support/collections.js";
import { isCode } from "./code.js";

const IMPORT_STATEMENT = /^[ \t]*(from[ \t]+\S+[ \t]+)?import[ \t]*(\([^)]*|(.|\\\r?\n)*)/gm;
/** Such as `from . import helper`. */
const IMPORT_FROM_OWN_PACKAGE = /^\s*from\s+\.+\s+import\b/m;

/** `needs` is called with the same set for every test file, so each set is grouped by module name once. */
const groupings = new WeakMap<ReadonlySet<string>, Map<string, string[]>>();

function moduleNameOf(path: string): string {
  const { dir, name } = posix.parse(path);
  return name === "__init__" ? posix.basename(dir) : name;
}

function packagesAround(path: string): string[] {
  const dir = posix.dirname(path);
  return dir === "." ? [] : [`${dir}/__init__.py`, ...packagesAround(dir)];
}

/** Every word of a file's import statements. */
export function importedNames(text: string): string[] {
  const imports = text.match(IMPORT_STATEMENT) ?? [];
  return imports.join(" ").match(/\w+/g) ?? [];
}

/**
 * Those of `files` that a file imports. Only a module's last name is compared, since pytest's import modes give one
 * file several full names.
 */
export function needs(path: string, text: string, files: ReadonlySet<string>): string[] {
  const byName = groupings.get(files) ?? groupBy([...files].filter(isCode), moduleNameOf);
  groupings.set(files, byName);
  const named = importedNames(text).flatMap((name) => byName.get(name) ?? []);
  const ownPackages = IMPORT_FROM_OWN_PACKAGE.test(text) ? packagesAround(path) : [];
  return [...new Set([...named, ...ownPackages])].filter((other) => other !== path && files.has(other)).sort();
}
