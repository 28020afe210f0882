import { existsSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Context } from "../../../core/context.js";
import { BranchmarkError } from "../../../support/errors.js";
import { isInside } from "../../../support/files.js";
import { listTree } from "../../../support/tree.js";
import { COORDINATE, type JavaProject } from "../definition.js";
import type { JavaManifest } from "../manifest.js";
import { mavenArtifact } from "./artifacts.js";
import { codeOf, isConcrete } from "./classes.js";
import type { FoundSet } from "./found.js";
import { jarReader } from "./jars.js";
import { JAZZER_API, JAZZER_API_PACKAGE } from "./jazzer.js";
import { addMissingJunitJars } from "./junit.js";
import type { Element } from "./maven/records.js";
import { resolveJars } from "./maven/resolve.js";
import { discoveringProcessors } from "./options.js";
import { withoutOutput } from "./project-tree.js";
import { storeProject } from "./store.js";

/** A project that names no classpath gets each JUnit that its tests import. */
const DEFAULT_JUNIT: [RegExp, string][] = [
  [/\borg\.junit\.jupiter\./, "org.junit.jupiter:junit-jupiter:5.10.2"],
  [/\b(org\.junit\.(?!jupiter\.|platform\.)|junit\.framework\.)/, "junit:junit:4.13.2"],
];
const HOLDS_TESTS = /@(\w+\.)*(\w*Test|TestFactory|TestTemplate|RunWith)\b|\bextends\s+(\w+\.)*\w*Test(s|Case|Base)?\b/;

export interface Places {
  source: string;
  /** Where a relative path to a jar is looked for, in order. */
  jarFolders: string[];
}

/** Builds the project's description from `target.yaml` alone, without asking Maven. */
export async function declaredProject(
  context: Context,
  manifest: JavaManifest,
  { source, jarFolders }: Places,
  jdk: number,
  bundle: string,
): Promise<JavaProject> {
  const { production = [], tests = [], release, encoding = "UTF-8" } = manifest;
  if (release && release > jdk)
    throw new BranchmarkError(`release: ${release} needs a newer JDK than ${jdk}. Set JAVA_HOME to one.`);
  const jars = (field: string, items: string[] = []): Promise<Element[]> => findJars(context, field, items, jarFolders);
  const mainFiles = sourceFiles(source, "production", production, tests);
  const testFiles = tests.length === 0 ? [] : sourceFiles(source, "tests", tests, production);
  const jazzerApiFor = async (files: string[]): Promise<Element[]> => {
    const usesApi = manifest.harness && files.some((file) => codeOf(source, file).includes(JAZZER_API_PACKAGE));
    if (!usesApi) return [];
    return [{ path: await mavenArtifact(context, JAZZER_API), coordinate: JAZZER_API.coordinate }];
  };
  const classpath = [...(await jars("classpath", manifest.classpath)), ...(await jazzerApiFor(mainFiles))];
  const testLibraries = manifest.testClasspath ?? (manifest.classpath ? [] : importedJunit(source, testFiles));
  const testClasspath = [
    { set: "main" },
    ...classpath,
    ...(await jars("testClasspath", testLibraries)),
    ...(await jazzerApiFor(testFiles)),
  ];
  const options = [...(release ? ["--release", String(release)] : []), "-encoding", encoding, "-g"];
  const shared = {
    options: discoveringProcessors(options, jdk),
    encoding,
    level: release ?? jdk,
    processorPath: manifest.processorPath && (await jars("processorPath", manifest.processorPath)),
  };
  const sets: FoundSet[] = [
    {
      ...shared,
      name: "main",
      module: moduleOf(production),
      role: "production",
      roots: production,
      files: mainFiles,
      classpath,
      resources: resourceFiles(source, "resources", manifest.resources),
    },
    {
      ...shared,
      name: "test",
      module: moduleOf(tests),
      role: "test",
      roots: tests,
      files: testFiles,
      classpath: testClasspath,
      resources: resourceFiles(source, "testResources", manifest.testResources),
      tests: {
        classpath: [...testClasspath],
        jvmOptions: ["-ea"],
        files: testFiles.filter((file) => HOLDS_TESTS.test(codeOf(source, file)) && isConcrete(source, file)),
      },
    },
  ];
  const read = jarReader();
  await addMissingJunitJars(context, sets, read);
  return storeProject(context, { source, built: source, jdk, sets }, read, bundle);
}

/** The folder whose `src` holds all the roots, as in `core/src/test/java`. Otherwise the source's root. */
function moduleOf(roots: string[]): string {
  const [first = ".", ...others] = roots.map((root) => /^(.+?)\/src\/(main|test)\//.exec(`${root}/`)?.[1] ?? ".");
  return others.every((other) => other === first) ? first : ".";
}

function filesUnder(source: string, field: string, folder: string): string[] {
  const path = join(source, folder);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new BranchmarkError(`${field}: the source has no folder ${folder}.`);
  return listTree(path, withoutOutput(path)).flatMap((entry) => (entry.type === "file" ? [entry.path] : []));
}

/** A root of the other role can lie inside one of these, as in `production: [.]` with `tests: [test]`. */
function sourceFiles(source: string, field: string, roots: string[], otherRoots: string[]): string[] {
  const files = roots.flatMap((root) => {
    if (otherRoots.includes(root)) throw new BranchmarkError(`${root} is in both production and tests.`);
    const inner = otherRoots.filter((other) => isInside(root, other));
    return filesUnder(source, field, root)
      .filter((name) => name.endsWith(".java") && basename(name) !== "module-info.java")
      .map((name) => join(root, name))
      .filter((file) => !inner.some((other) => isInside(other, file)));
  });
  if (files.length === 0) throw new BranchmarkError(`${field}: there is no Java file in ${roots.join(", ")}.`);
  return [...new Set(files)];
}

function resourceFiles(source: string, field: string, folders: string[] = []): Map<string, string> {
  const resources = new Map<string, string>();
  for (const folder of folders) {
    const names = filesUnder(source, field, folder).filter((name) => !name.endsWith(".java"));
    for (const name of names) resources.set(name, join(source, folder, name));
  }
  return resources;
}

function importedJunit(source: string, files: string[]): string[] {
  const code = files.map((file) => codeOf(source, file)).join("\n");
  return DEFAULT_JUNIT.flatMap(([imported, coordinate]) => (imported.test(code) ? [coordinate] : []));
}

/** `item` names a jar or a folder of jars, from the first of `folders` that has it. */
function localJars(field: string, item: string, folders: string[]): Element[] {
  const name = item.replace(/\/\*(\.jar)?$/, "");
  const path = folders.map((folder) => resolve(folder, name)).find((candidate) => existsSync(candidate));
  if (!path)
    throw new BranchmarkError(`${field}: ${item} does not exist, and is no coordinate such as group:artifact:1.0.`);
  if (!statSync(path).isDirectory()) return [{ path }];
  const jars = listTree(path).filter((entry) => entry.type !== "dir" && entry.path.endsWith(".jar"));
  if (jars.length === 0) throw new BranchmarkError(`${field}: the folder ${item} holds no jar.`);
  return jars.map((entry) => ({ path: join(path, entry.path) }));
}

async function findJars(context: Context, field: string, items: string[], folders: string[]): Promise<Element[]> {
  const paths = items.filter((item) => !COORDINATE.test(item));
  const local = paths.flatMap((item) => localJars(field, item, folders));
  const coordinates = items.filter((item) => COORDINATE.test(item));
  return [...local, ...(await resolveJars(context, coordinates, { transitive: true }))];
}
