import { join, posix } from "node:path";
import type { Draft } from "../../core/language.js";
import { isAuxiliary } from "../../targets/auxiliary.js";
import { hasTestName, isCode } from "./code.js";
import { readModuleFile, usedFolders } from "./module-files.js";

/** The go command looks for no package in these. */
const SKIPPED_FOLDER = /(^|\/)(vendor|testdata|_[^/]*)\//;

export const sourcesAmong = (files: string[]): string[] =>
  files.filter((path) => isCode(path) && !SKIPPED_FOLDER.test(path));

/** The modules that `go test` would take at the project's root. Where the root is in none, all of them. */
function modulesOf(dir: string, files: string[]): string[] {
  if (files.includes("go.work")) {
    const used = usedFolders(readModuleFile(join(dir, "go.work")));
    return used.map((folder) => posix.dirname(posix.join(folder, "go.mod")));
  }
  if (files.includes("go.mod")) return ["."];
  const isOwn = (path: string): boolean => !SKIPPED_FOLDER.test(path) && !isAuxiliary(path);
  return files.filter((path) => path.endsWith("/go.mod") && isOwn(path)).map(posix.dirname);
}

export async function draft(dir: string, files: string[]): Promise<Draft> {
  const modules = modulesOf(dir, files);
  const missing: string[] = [];
  if (modules.length === 0) missing.push("The project has no go.mod. Run `go mod init` and `go mod tidy` in it.");
  const outside = modules.find((module) => /^(\.\.(\/|$)|\/)/.test(module));
  if (outside)
    missing.push(`go.work uses ${outside}, which is outside the project. Start from a folder that holds it.`);
  if (!sourcesAmong(files).some(hasTestName)) missing.push("The project has no _test.go file. Add tests.");
  const fields = modules.length > 0 ? { modules } : {};
  return { language: "go", buildSystem: "go", fields, missing, toCheck: [] };
}
