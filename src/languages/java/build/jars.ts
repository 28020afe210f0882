import { readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { BranchmarkError } from "../../../support/errors.js";
import { sha256 } from "../../../support/hash.js";
import { listTree } from "../../../support/tree.js";
import { namesInZip } from "../../../support/zip.js";
import { isAmong, outerClass } from "./classes.js";

export interface JarFacts {
  sha256: string;
  classes: Set<string>;
}

export type JarReader = (path: string) => JarFacts;

/** Reads each jar once, however many classpaths it is on. */
export function jarReader(): JarReader {
  const known = new Map<string, JarFacts>();
  return (path) => {
    const earlier = known.get(path);
    if (earlier) return earlier;
    const bytes = readFileSync(path);
    const classes = classesInJar(bytes);
    if (!classes) throw new BranchmarkError(`${path} is not a jar.`);
    const facts = { sha256: sha256(bytes), classes };
    known.set(path, facts);
    return facts;
  };
}

const FIRST_ENTRY = "PK\x03\x04";

/** The top-level classes that a jar's directory lists, compiled or not, or undefined if it is no jar. */
export function classesInJar(jar: Buffer): Set<string> | undefined {
  // A launcher script can precede the archive, whose offsets then count either from the script or from the first entry.
  const starts = new Set([0, Math.max(0, jar.indexOf(FIRST_ENTRY))]);
  const listings = [...starts].map((start) => namesInZip(jar.subarray(start))).filter((names) => names !== undefined);
  if (listings.length === 0) return undefined;
  const classFiles = listings.flat().filter((name) => /(?<!-info)\.(class|java)$/.test(name));
  return new Set(classFiles.map(outerClass));
}

/** Removes class files and jars that hold any of `classes`, wherever an IDE or a script left them. */
export async function removeCompiled(root: string, classes: Set<string>): Promise<void> {
  const holdsAny = (path: string): boolean => {
    if (path.endsWith(".class")) return isAmong(classes, outerClass(path));
    if (!/\.[jw]ar$/.test(path)) return false;
    const inJar = classesInJar(readFileSync(join(root, path))) ?? [];
    return [...inJar].some((name) => isAmong(classes, name));
  };
  for (const { path, type } of listTree(root)) {
    if (type === "file" && holdsAny(path)) await rm(join(root, path));
  }
}
