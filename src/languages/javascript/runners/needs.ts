import { posix } from "node:path";
import { specifiersIn } from "./test-files.js";

const stem = (file: string): string => file.replace(/(\/index)?\.([cm]?[jt]sx?|json)$|\/$/, "");

/** Every test file is asked about with the same set, which is indexed only once. */
const indexes = new WeakMap<ReadonlySet<string>, Map<string, string[]>>();

function byStem(files: ReadonlySet<string>): Map<string, string[]> {
  const known = indexes.get(files);
  if (known) return known;
  const index = new Map<string, string[]>();
  for (const file of files) index.set(stem(file), [...(index.get(stem(file)) ?? []), file]);
  indexes.set(files, index);
  return index;
}

/**
 * The files that a test file needs: those that it imports, and its snapshot. A snapshot needs its test too, since
 * either would reveal the other if only one were hidden.
 */
export function needs(path: string, text: string, files: ReadonlySet<string>): string[] {
  const { dir, base } = posix.parse(path);
  const relative = specifiersIn(text).filter((specifier) => specifier.startsWith("."));
  const imported = relative.flatMap((specifier) => byStem(files).get(stem(posix.join(dir, specifier))) ?? []);
  const partner = base.endsWith(".snap")
    ? posix.join(dir, "..", base.slice(0, -".snap".length))
    : posix.join(dir, "__snapshots__", `${base}.snap`);
  return [...new Set([...imported, partner])].filter((other) => other !== path && files.has(other)).sort();
}
