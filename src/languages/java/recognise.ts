import { dirname, join } from "node:path";
import type { Draft } from "../../targets/draft.js";
import { interpretedDraft } from "../interpreted/recognise.js";
import { NODE_CODE, PYTHON_CODE } from "../interpreted/tree.js";
import { CPP, nativeDraft } from "../native/recognise.js";
import { classOf, codeOf } from "./build/classes.js";
import { GRADLE_FILES } from "./build/project-tree.js";

const BAZEL_FILES = ["MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"];

export async function draftFor(dir: string, files: string[]): Promise<Draft | undefined> {
  if (files.includes("pom.xml")) return { language: "java", buildSystem: "maven", fields: {}, todo: [] };
  const java = files.filter((file) => /(?<!module-info)\.java$/.test(file));
  const native = files.filter((file) => file.endsWith(".c") || CPP.test(file));
  const node = files.filter((file) => NODE_CODE.test(file));
  const python = files.filter((file) => PYTHON_CODE.test(file));
  // Projects in other languages have scripts too, so those count only where they are most of the code.
  if (Math.max(node.length, python.length) > Math.max(java.length, native.length))
    return interpretedDraft(dir, python.length > node.length ? python : node);
  if (java.length > native.length) return javaDraft(dir, files, java);
  return native.length > 0 ? nativeDraft(dir, files, native) : undefined;
}

/** The folder that a file's package starts from. */
function rootOf(dir: string, file: string): string {
  const inPackage = `/${classOf(dir, file)}.java`;
  return `/${file}`.endsWith(inPackage) ? file.slice(0, -inPackage.length) || "." : dirname(file);
}

function javaDraft(dir: string, files: string[], sources: string[]): Draft {
  const uses = (names: string[]): boolean => names.some((name) => files.includes(name));
  const buildSystem = uses(GRADLE_FILES) ? "gradle" : uses(BAZEL_FILES) ? "bazel" : "none";
  const own = sources.filter((file) => !/(^|\/)(buildSrc|resources)\//.test(file));
  const rootsOf = (some: string[]): string[] => [...new Set(some.map((file) => rootOf(dir, file)))];
  const withJunit = rootsOf(own.filter((file) => /\bimport\s+(static\s+)?(org\.)?junit\./.test(codeOf(dir, file))));
  const isTest = (root: string): boolean => withJunit.includes(root) || /(^|\/)(java)?test\w*(\/|$)/.test(root);
  const roots = rootsOf(own);
  const production = roots.filter((root) => !isTest(root));
  const tests = roots.filter(isTest);
  const resourcesBeside = (some: string[]): string[] | undefined => {
    const folders = some.map((root) => join(dirname(root), "resources"));
    const found = [...new Set(folders)].filter((folder) => files.some((file) => file.startsWith(`${folder}/`)));
    return found.length > 0 ? found : undefined;
  };
  const lists = { gradle: ", which `gradle dependencies` shows", bazel: ", which the BUILD files name", none: "" };
  return {
    language: "java",
    buildSystem,
    fields: { production, tests, resources: resourcesBeside(production), testResources: resourcesBeside(tests) },
    todo: [
      ...(production.length === 0 ? ["Name the source roots of the code in production."] : []),
      ...(tests.length === 0 ? ["Name the source roots of the JUnit tests in tests."] : []),
      `If the project needs more than JUnit, give its libraries${lists[buildSystem]}: jars, folders of jars or group:artifact:version, in classpath, and JUnit and the tests' others in testClasspath.`,
    ],
  };
}
