// WitnessGym's patches come from `git diff`, which leaves out new files. Those are only in `buggy_repo/`.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Files } from "../../core/task.js";
import { closure, groupBy } from "../../support/collections.js";
import { bytesOf, byteView } from "../../support/text.js";

export const isProductionJava = (path: string): boolean => /(^|\/)src\/main\/java\/(.*\/)?[\w$]+\.java$/.test(path);

const classOf = (path: string): string => posix.parse(path).name;
const wordsOf = (bytes: Uint8Array): Set<string> => new Set(byteView(bytes).match(/[\w$]+/g));

/** Those of `candidates`, which are files under `root`, whose class the buggy files name, directly or through each other. */
export function namedBy(buggy: Files, root: string, candidates: string[]): string[] {
  const byClass = groupBy(candidates, classOf);
  const namedIn = (path: string): string[] => {
    const words = wordsOf(buggy.get(path) ?? readFileSync(join(root, path)));
    return [...words].flatMap((word) => byClass.get(word) ?? []);
  };
  return [...closure(buggy.keys(), namedIn)].filter((path) => !buggy.has(path));
}

/**
 * Without the clean project, a file is taken to be new if only the bug's code leads to it. `paths` are all the files
 * under `root`, and `clean` has the changed ones as they were.
 */
export function addedWithBug(root: string, paths: string[], buggy: Files, clean: Files): string[] {
  const code = paths.filter((path) => path.endsWith(".java"));
  const named = namedBy(buggy, root, code.filter(isProductionJava));
  const byClass = groupBy(named, classOf);
  const others = code.filter((path) => !byClass.get(classOf(path))?.includes(path));
  const usedByClean = closure(others, (path) => {
    const words = wordsOf(clean.get(path) ?? (buggy.has(path) ? new Uint8Array() : readFileSync(join(root, path))));
    return [...words].flatMap((word) => byClass.get(word) ?? []);
  });
  return named.filter((path) => !usedByClean.has(path));
}

/**
 * What the clean project has in the place of a new file. A task can only change files that have a class, and the new
 * one itself may not compile without the rest of the bug.
 */
export function placeholderFor(path: string, bytes: Uint8Array): Uint8Array {
  const [packageLine = ""] = /^[ \t]*package\s+[\w$.]+\s*;/m.exec(byteView(bytes)) ?? [];
  return bytesOf(`${packageLine}\n\ninterface Without${classOf(path)} {}\n`);
}
