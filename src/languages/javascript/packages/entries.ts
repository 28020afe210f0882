// Finds the source from which a package's built files come. Nothing is built, so the source stands in for them.
import { posix } from "node:path";
import { isRecord } from "../../../support/collections.js";
import { isCode } from "../code.js";
import type { Member } from "./workspace.js";

const EXTENSIONS = [".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"];
const SOURCE_FOLDERS = ["src", "source", "lib", "."];
/** The first step of a built file's path. */
const OUTPUT_FOLDER = /^(dist([-_.].*)?|build|out|output|lib([-_.].*)?|es|esm\d*|cjs|umd|commonjs|module|compiled)$/;
/** A later step, which only says in which form the file is. */
const FORMAT_FOLDER = /^(src|lib|es\d*|esm\d*|cjs|mjs|umd|commonjs|module|node|import|require|production|development)$/;
/** As in `a.js`, `a.min` or `a.cjs.production.min.js`. */
const BUILT_ENDING = /(\.(min|esm?|cjs|umd|common|module|modern|node|prod(uction)?|dev(elopment)?))*(\.[cm]?jsx?)?$/;

/** A path in a `package.json`. `subpath` is what follows the package's name in an import of it, or "." for nothing. */
export interface Entry {
  path: string;
  subpath?: string;
}

function leavesOf(value: unknown, subpath: string | undefined): Entry[] {
  if (typeof value === "string") return [{ path: posix.join(value, "."), subpath }];
  if (Array.isArray(value)) return value.flatMap((part) => leavesOf(part, subpath));
  if (!isRecord(value)) return [];
  const parts = Object.entries(value).filter(([key]) => key !== "types");
  return parts.flatMap(([key, part]) => leavesOf(part, key.startsWith(".") ? posix.join(key, ".") : subpath));
}

/** The files of code through which a package is imported or run, from its folder. */
export function entriesOf({ json }: Member): Entry[] {
  const main = json.main ?? (json.exports === undefined ? "index.js" : undefined);
  const all = [...leavesOf([json.exports, main, json.module], "."), ...leavesOf([json.imports, json.bin], undefined)];
  const mayBeCode = (path: string): boolean => isCode(path) || posix.extname(path) === "";
  return all.filter(({ path }) => mayBeCode(path) && !/^(\/|\.\.(\/|$))/.test(path));
}

/** The file that an import of `path` gets, by the rules of Node.js and of TypeScript. */
export function fileAt(files: ReadonlySet<string>, path: string): string | undefined {
  const stem = path.replace(/\.[cm]?jsx?$/, "");
  const stems = [path, stem, posix.join(path, "index")];
  const candidates = [path, `${path}.json`, ...stems.flatMap((each) => EXTENSIONS.map((ending) => each + ending))];
  return candidates.find((candidate) => files.has(candidate));
}

export const isInOutputFolder = (path: string): boolean => OUTPUT_FOLDER.test(path.split("/")[0] ?? "");

/** The paths that a built file may have had among the sources, likeliest first. */
function stemsOf(built: string): string[] {
  let steps = built.replace(BUILT_ENDING, "").split("/");
  const stems = [steps.join("/")];
  let isAdded = isInOutputFolder(built);
  while (isAdded) {
    steps = steps.slice(1);
    if (steps.length > 0) stems.push(steps.join("/"));
    isAdded = FORMAT_FOLDER.test(steps[0] ?? "");
  }
  return stems;
}

/** The source of an entry, from the workspace's root. The entry's own file is not one. */
export function sourceOf(files: ReadonlySet<string>, { folder, json }: Member, entry: Entry): string | undefined {
  const shortName = posix.basename(json.name ?? "index");
  const stems = stemsOf(entry.path);
  const isMain = entry.subpath === "." || stems.some((stem) => stem === shortName || stem === "index");
  if (entry.subpath && entry.subpath !== ".") stems.push(entry.subpath.replace(BUILT_ENDING, ""));
  if (isMain) stems.push("index", shortName, "main");

  const ownTop = entry.path.split("/")[0];
  const folders = SOURCE_FOLDERS.filter((name) => name !== ownTop);
  const named = isMain && json.source ? [json.source] : [];
  const candidates = [...named, ...folders.flatMap((name) => stems.map((stem) => posix.join(name, stem)))];
  const isBuilt = (path: string): boolean => `${path}/`.startsWith(`${posix.join(folder, ownTop ?? "")}/`);
  return candidates
    .flatMap((candidate) => fileAt(files, posix.join(folder, candidate)) ?? [])
    .find((path) => isCode(path) && (ownTop === "src" || !isBuilt(path)));
}

/** An entry such as `dist/*.js` as one entry for each source that it may stand for. Any other is returned alone. */
export function expanded(files: ReadonlySet<string>, { folder }: Member, entry: Entry): Entry[] {
  const [before = "", after] = entry.path.split("*");
  if (after === undefined) return [entry];
  if (!isInOutputFolder(before)) return [];
  const start = stemsOf(`${before}*`).at(-1)?.slice(0, -1) ?? "";
  const prefix = posix.join(folder, "src/") + start;
  const ending = after.replace(BUILT_ENDING, "");
  return [...files].flatMap((path) => {
    const stem = path.replace(/\.\w+$/, "");
    if (!isCode(path) || !stem.startsWith(prefix) || !stem.endsWith(ending)) return [];
    return [{ path: before + stem.slice(prefix.length, stem.length - ending.length) + after }];
  });
}

/** The file that an import of the package gets, or the source that stands in for it. */
export function mainFileOf(files: ReadonlySet<string>, member: Member): string | undefined {
  const entries = entriesOf(member).filter(({ subpath }) => subpath === ".");
  const found = entries.flatMap(
    (entry) => fileAt(files, posix.join(member.folder, entry.path)) ?? sourceOf(files, member, entry) ?? [],
  );
  return found[0];
}
