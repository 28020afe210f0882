import { dirname, join } from "node:path";
import type { Draft } from "../../core/language.js";
import { classOf, codeOf } from "./build/classes.js";
import { GRADLE_FILES } from "./build/project-tree.js";

const BAZEL_FILES = ["MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"];
const JUNIT_IMPORT = /\bimport\s+(static\s+)?(org\.)?junit\./;
const TEST_FOLDER = /(^|\/)(java)?test\w*(\/|$)/;

export const sourcesAmong = (files: string[]): string[] => files.filter((file) => /(?<!module-info)\.java$/.test(file));

/** Maven and Gradle are asked for a project's layout. That of any other project is guessed from its files. */
export function javaDraft(dir: string, files: string[]): Draft {
  const hasAny = (names: string[]): boolean => names.some((name) => files.includes(name));
  const asked = { language: "java", fields: {}, missing: [], toCheck: [] };
  if (hasAny(["pom.xml"])) return { ...asked, buildSystem: "maven" };
  if (hasAny(GRADLE_FILES)) return { ...asked, buildSystem: "gradle" };
  const isBazel = hasAny(BAZEL_FILES);
  const sources = sourcesAmong(files).filter((file) => !/(^|\/)resources\//.test(file));
  const rootsOf = (some: string[]): string[] => [...new Set(some.map((file) => rootOf(dir, file)))];
  const withJunit = rootsOf(sources.filter((file) => JUNIT_IMPORT.test(codeOf(dir, file))));
  const isTest = (root: string): boolean => withJunit.includes(root) || TEST_FOLDER.test(root);
  const roots = rootsOf(sources);
  const production = roots.filter((root) => !isTest(root));
  const tests = roots.filter(isTest);

  const missing: string[] = [];
  if (production.length === 0) missing.push("Name the source roots of the code in production.");
  if (tests.length === 0) missing.push("Name the source roots of the JUnit tests in tests.");
  const hint = isBazel ? ", which the BUILD files name" : "";
  const toCheck = [
    `If the project needs more than JUnit, give its libraries${hint}: jars, folders of jars or group:artifact:version, in classpath, and JUnit and the tests' others in testClasspath.`,
  ];
  const resources = resourcesBeside(production, files);
  const testResources = resourcesBeside(tests, files);
  const fields = { production, tests, resources, testResources };
  return { language: "java", buildSystem: isBazel ? "bazel" : "none", fields, missing, toCheck };
}

/** The folder that a file's package starts from. */
function rootOf(dir: string, file: string): string {
  const inPackage = `/${classOf(dir, file)}.java`;
  if (!`/${file}`.endsWith(inPackage)) return dirname(file);
  return file.slice(0, -inPackage.length) || ".";
}

function resourcesBeside(roots: string[], files: string[]): string[] | undefined {
  const folders = new Set(roots.map((root) => join(dirname(root), "resources")));
  const found = [...folders].filter((folder) => files.some((file) => file.startsWith(`${folder}/`)));
  return found.length > 0 ? found : undefined;
}
