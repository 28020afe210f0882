// Chooses the file that an agent writes. Nothing here knows more of the bug than the brief tells.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Project } from "../../../execution/project.js";
import { compareText, groupBy } from "../../../support/collections.js";

/** What marks a name as a test's, before and after the words that say what it tests. */
const PREFIX = /^((tests?|spec|check)[-_]|Test(?=[A-Z]))/;
const SUFFIX = /([-_](tests?|spec)|Tests?|TestCase|Spec|IT)?\..*$/;

const stepsTo = (folder: string): string[] => folder.split("/").filter((step) => step !== ".");

/**
 * The test files by folder, with the folder that is nearest to a production file first. That is one in the same module
 * whose path mirrors the file's. Without a file, it is the folder with the most tests.
 */
export function foldersNear(file: string | undefined, testFiles: string[]): string[][] {
  const own = file === undefined ? undefined : stepsTo(posix.dirname(file));
  const ranked = [...groupBy(testFiles.toSorted(), posix.dirname)].map(([folder, files]) => {
    if (!own) return { folder, files, shared: 0, differing: 0 };
    const steps = stepsTo(folder);
    let shared = 0;
    while (shared < steps.length && steps[shared] === own[shared]) shared++;
    const differing = [...steps, ...own].filter((step) => !steps.includes(step) || !own.includes(step)).length;
    return { folder, files, shared, differing };
  });
  ranked.sort(
    (a, b) =>
      b.shared - a.shared ||
      a.differing - b.differing ||
      b.files.length - a.files.length ||
      compareText(a.folder, b.folder),
  );
  return ranked.map(({ files }) => files);
}

/** The name of a test of `word`, in the style of another test file's. */
function nameLike(path: string, word: string): string {
  const name = posix.basename(path);
  const prefix = PREFIX.exec(name)?.[0] ?? "";
  const suffix = SUFFIX.exec(name)?.[0] ?? "";
  const isCapitalised = /^[A-Z]/.test(name);
  const spelt = isCapitalised ? word.replace(/^./, (letter) => letter.toUpperCase()) : word;
  // A file such as `tests.py` has nothing but the mark.
  if (/^(tests?|spec)\.\w+$/.test(name)) return `${spelt}_test${posix.extname(name)}`;
  return prefix + spelt + suffix;
}

/**
 * A new file beside these test files of one folder, named as most of them are: `BugTest.java` or `test_bug.py`. Where a
 * target names its test files one by one, a new file would be no test, so the first of them stands for it.
 */
export function newTestBeside(project: Project, siblings: string[]): string {
  for (let number = 1; ; number++) {
    const word = number === 1 ? "bug" : `bug${number}`;
    const paths = siblings.map((path) => posix.join(posix.dirname(path), nameLike(path, word)));
    const [commonest] = [...groupBy(paths, (path) => path)].sort(([, a], [, b]) => b.length - a.length);
    const [first] = siblings;
    if (!commonest || !first) throw new Error("A new test needs a test file to stand beside.");
    const [path] = commonest;
    if (existsSync(join(project.root, path))) continue;
    return project.roleOf(path) === "test" ? path : first;
  }
}
