// Guesses where one package has its code and its tests.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { closure } from "../../../support/collections.js";
import { decodeText } from "../../../support/text.js";
import { guessLayout } from "../../interpreted/recognise.js";
import { isWithin } from "../../interpreted/tree.js";
import { hasTestName, isCode } from "../code.js";
import { entriesOf, fileAt, isInOutputFolder, sourceOf } from "./entries.js";
import { importsIn } from "./source-tree.js";
import type { Member } from "./workspace.js";

const SOURCE_FOLDER = /^(src|source|lib)$/;
/** Tests that drive a browser, and files that only serve tests. */
const NOT_CODE_OR_UNIT_TESTS = /^(e2e|cypress|playwright|__mocks__|_*fixtures?_*)\//;

/** Paths are from the workspace's root. */
export interface PackageLayout {
  member: Member;
  productionFiles: string[];
  testFiles: string[];
  production: string[];
  tests: string[];
  /** Folders with a committed build of the code. */
  built: string[];
}

const topOf = (path: string): string => path.split("/")[0] ?? path;

/** Folders such as `lib`, where most of their files come from a file in `src`. */
function builtFolders(code: string[], member: Member): string[] {
  const sources = new Set(code.filter((path) => /^(src|source)\//.test(path)));
  const folders = [...new Set(code.map(topOf))].filter(isInOutputFolder);
  return folders.filter((folder) => {
    const inside = code.filter((path) => isWithin(folder, path));
    const withSource = inside.filter((path) => /\.[cm]?js$/.test(path) && sourceOf(sources, member, { path }));
    return withSource.length > inside.length / 2;
  });
}

/** `files` are the member's own, from its folder, which is `dir`. */
export function layoutOf(dir: string, member: Member, files: string[]): PackageLayout {
  const alone = { ...member, folder: "." };
  const built = builtFolders(files.filter(isCode), alone);
  const code = files.filter((path) => isCode(path) && !built.includes(topOf(path)));
  const guessed = guessLayout(
    code.filter((path) => !NOT_CODE_OR_UNIT_TESTS.test(path)),
    hasTestName,
  );

  // Beside a source folder lie build scripts, benchmarks and sites. Only what is shipped or tested counts there.
  const present = new Set(code);
  const importedBy = (path: string): string[] =>
    importsIn(decodeText(readFileSync(join(dir, path))))
      .filter((specifier) => specifier.startsWith("."))
      .flatMap((specifier) => fileAt(present, posix.join(path, "..", specifier, ".")) ?? []);
  const entries = entriesOf(alone).flatMap(({ path }) => fileAt(present, path) ?? []);
  const inSourceFolder = guessed.productionFiles.filter((path) => SOURCE_FOLDER.test(topOf(path)));
  const hasSourceFolder = inSourceFolder.length > 0;
  const reached = hasSourceFolder ? closure([...inSourceFolder, ...entries, ...guessed.testFiles], importedBy) : code;
  const tops = new Set([...reached].map(topOf));

  const fromRoot = (paths: string[]): string[] => paths.map((path) => posix.join(member.folder, path));
  const isKept = (path: string): boolean => tops.has(topOf(path));
  return {
    member,
    productionFiles: fromRoot(guessed.productionFiles.filter(isKept)),
    testFiles: fromRoot(guessed.testFiles),
    production: fromRoot(guessed.production.filter(isKept)),
    tests: fromRoot(guessed.tests),
    built: fromRoot(built),
  };
}
