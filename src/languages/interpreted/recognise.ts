import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { NODE_RUNNERS } from "../../core/target.js";
import type { Draft } from "../../targets/draft.js";
import { readPackageJson } from "../javascript/npm.js";
import { hasTestName, isWithin, PYTHON_CODE } from "./tree.js";

const TEST_FOLDER = /^(.*?\/)??(tests?|testing|specs?|__tests__)(?=\/)/;
const TOOLING =
  /^(docs?|examples?|bench(marks?)?|scripts|tools|misc|types)\/|^(setup|conftest|noxfile|versioneer|example|bench(mark)?|gulpfile)\.\w+$|^[^/]*\.(config|conf)\.\w+$/;

const unique = (paths: string[]): string[] => [...new Set(paths)];
const topOf = (path: string): string => path.split("/")[0] ?? path;

/** `code` are the project's files in Python, or else in JavaScript and TypeScript. */
export async function interpretedDraft(dir: string, code: string[]): Promise<Draft> {
  const own = code.filter((path) => !TOOLING.test(path));
  const forTests = own.filter((path) => TEST_FOLDER.test(path) || hasTestName(path));
  const sources = own.filter((path) => !forTests.includes(path));
  const roots = unique(
    forTests.map((path) => TEST_FOLDER.exec(path)?.[0] ?? (posix.dirname(path) === "." ? path : topOf(path))),
  );
  const tests = roots.filter((root) => !roots.some((other) => other !== root && isWithin(other, root)));
  const production = unique(sources.map(topOf));
  const todo = [
    ...(production.length === 0 ? ["Name the code's files and folders in production."] : []),
    ...(tests.length === 0 ? ["Name the tests' files and folders in tests."] : []),
  ];
  if (code.some((path) => PYTHON_CODE.test(path)))
    return { language: "python", buildSystem: "pip", fields: { production, tests, runner: "pytest" }, todo };

  const runner = await runnerOf(dir, forTests);
  const typed = sources.filter((path) => /\.[cm]?tsx?$/.test(path));
  return {
    language: typed.length > sources.length / 2 ? "typescript" : "javascript",
    buildSystem: "npm",
    fields: { production, tests, runner },
    todo: runner ? todo : [...todo, "Set runner to node-test, vitest or tape. The tests seem to use none of these."],
  };
}

async function runnerOf(dir: string, tests: string[]): Promise<string | undefined> {
  const texts = tests.map((path) => readFileSync(join(dir, path), "utf8"));
  const users = (runner: string): number => {
    const specifier = new RegExp(`["']${runner.replace("-", ":")}["']`);
    return texts.filter((text) => specifier.test(text)).length;
  };
  const [imported] = NODE_RUNNERS.filter((runner) => users(runner) > 0).sort((a, b) => users(b) - users(a));
  // Vitest's functions can be globals.
  return imported ?? ((await readPackageJson(dir)).devDependencies?.vitest ? "vitest" : undefined);
}
