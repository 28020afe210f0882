import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Draft } from "../../core/language.js";
import { closure, groupBy } from "../../support/collections.js";
import { guessLayout } from "../interpreted/recognise.js";
import { hasTestName, isCode } from "./code.js";
import { importedNames } from "./imports.js";
import { DEFAULT_RUNNER } from "./runners/registry.js";

/** In order. The first that a project has names its tool. */
const TOOLS = { "uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", Pipfile: "pipenv" };
const PACKAGE_FILE = /(^|\/)(pyproject\.toml|setup\.py)$/;
const TOOLING = /(^|\/)(setup|conftest|noxfile|hatch_build)\.py$/;
/** Such as "shop.apps" in a list of plug-ins, or "shop" after `-m`. */
const QUOTED_MODULE = /(?<=["'])\w+(?=["']|\.\w)/g;

/** The file or folder that `production` would name for a file: what lies at the top of the nearest package's folder. */
function unitOf(path: string, packageFolders: Set<string>): string {
  const steps = path.split("/");
  const starts = steps.map((_, index) => steps.slice(0, index + 1).join("/"));
  return starts.findLast((start) => packageFolders.has(posix.dirname(start))) ?? path;
}

/** Leaves out what no test leads to, such as benchmarks and samples for a type checker. */
function usedUnits(dir: string, units: Map<string, string[]>, testFiles: string[]): string[] {
  const textOf = (path: string): string =>
    statSync(join(dir, path), { throwIfNoEntry: false })?.isFile() ? readFileSync(join(dir, path), "utf8") : "";
  const mentionedIn = (files: string[]): string[] => {
    const texts = files.map(textOf);
    const imported = new Set(texts.flatMap(importedNames));
    const quoted = new Set(texts.flatMap((text) => text.match(QUOTED_MODULE) ?? []));
    const isMentioned = ([unit, members]: [string, string[]]): boolean => {
      const { name } = posix.parse(unit);
      if (imported.has(name)) return true;
      if (isCode(unit) || members.includes(`${unit}/__init__.py`)) return quoted.has(name);
      // A folder that is no package, as `lib` is, may be the one from which its modules are imported.
      return members.some((path) => imported.has(posix.parse(posix.relative(unit, path).split("/")[0] ?? "").name));
    };
    return [...units].filter(isMentioned).map(([unit]) => unit);
  };
  const sourceFolders = [...units.keys()].filter((unit) => posix.basename(unit) === "src");
  const used = closure([...sourceFolders, ...mentionedIn(testFiles)], (unit) => mentionedIn(units.get(unit) ?? []));
  return [...units.keys()].filter((unit) => used.size === 0 || used.has(unit));
}

export function pythonDraft(dir: string, files: string[]): Draft {
  const { productionFiles, testFiles, tests, missing } = guessLayout(files.filter(isCode), hasTestName);
  const all = new Set(files);
  const packageFolders = files.filter((path) => PACKAGE_FILE.test(path)).map((path) => posix.dirname(path));
  // A module may be named setup.py too.
  const folders = new Set([".", ...packageFolders.filter((folder) => !all.has(`${folder}/__init__.py`))]);
  const isTooling = (path: string): boolean => TOOLING.test(path) && folders.has(posix.dirname(path));
  const code = productionFiles.filter((path) => !isTooling(path));
  const units = groupBy(code, (path) => unitOf(path, folders));
  const [, buildSystem = "pip"] = Object.entries(TOOLS).find(([file]) => all.has(file)) ?? [];
  return {
    language: "python",
    buildSystem,
    fields: { production: usedUnits(dir, units, testFiles), tests, runner: DEFAULT_RUNNER },
    missing,
    toCheck: [],
  };
}
