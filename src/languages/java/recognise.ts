import { dirname, join } from "node:path";
import type { Draft } from "../../core/language.js";
import { classOf, codeOf } from "./build/classes.js";
import { GRADLE_FILES } from "./build/project-tree.js";

/** Branchmark cannot ask these build systems about a project. The hint says where a user finds its libraries. */
const OTHER_BUILD_SYSTEMS = [
  { name: "gradle", files: GRADLE_FILES, hint: ", which `gradle dependencies` shows" },
  { name: "bazel", files: ["MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"], hint: ", which the BUILD files name" },
];
const JUNIT_IMPORT = /\bimport\s+(static\s+)?(org\.)?junit\./;
const TEST_FOLDER = /(^|\/)(java)?test\w*(\/|$)/;

export const sourcesAmong = (files: string[]): string[] => files.filter((file) => /(?<!module-info)\.java$/.test(file));

/** Maven is asked for a project's layout. That of any other project is guessed from its files. */
export function javaDraft(dir: string, files: string[]): Draft {
  if (files.includes("pom.xml"))
    return { language: "java", buildSystem: "maven", fields: {}, missing: [], toCheck: [] };
  const system = OTHER_BUILD_SYSTEMS.find((known) => known.files.some((name) => files.includes(name)));
  const sources = sourcesAmong(files).filter((file) => !/(^|\/)(buildSrc|resources)\//.test(file));
  const rootsOf = (some: string[]): string[] => [...new Set(some.map((file) => rootOf(dir, file)))];
  const withJunit = rootsOf(sources.filter((file) => JUNIT_IMPORT.test(codeOf(dir, file))));
  const isTest = (root: string): boolean => withJunit.includes(root) || TEST_FOLDER.test(root);
  const roots = rootsOf(sources);
  const production = roots.filter((root) => !isTest(root));
  const tests = roots.filter(isTest);

  const missing: string[] = [];
  if (production.length === 0) missing.push("Name the source roots of the code in production.");
  if (tests.length === 0) missing.push("Name the source roots of the JUnit tests in tests.");
  const toCheck = [
    `If the project needs more than JUnit, give its libraries${system?.hint ?? ""}: jars, folders of jars or group:artifact:version, in classpath, and JUnit and the tests' others in testClasspath.`,
  ];
  const resources = resourcesBeside(production, files);
  const testResources = resourcesBeside(tests, files);
  const fields = { production, tests, resources, testResources };
  return { language: "java", buildSystem: system?.name ?? "none", fields, missing, toCheck };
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
