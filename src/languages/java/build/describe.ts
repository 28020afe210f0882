import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { BranchmarkError } from "../../../support/errors.js";
import type { JavaProject } from "../definition.js";
import type { JavaManifest } from "../manifest.js";
import { adjusted, narrowed } from "./adjust.js";
import { declaredProject, type Places } from "./declared.js";
import { askGradle } from "./gradle/ask.js";
import { hostJdk } from "./jdk.js";
import { askMaven } from "./maven/ask.js";
import { GRADLE_FILES } from "./project-tree.js";

const TOOLS = {
  maven: { title: "Maven", buildFile: "pom.xml", files: ["pom.xml"], ask: askMaven },
  gradle: { title: "Gradle", buildFile: "Gradle script", files: GRADLE_FILES, ask: askGradle },
};
type Tool = keyof typeof TOOLS;

const DECIDED_BY_BUILD = ["resources", "testResources", "processorPath", "release", "encoding"] as const;

/** Works out how the project is compiled and tested, and writes the files of that answer into `bundle`. */
export async function describeProject(
  context: Context,
  manifest: JavaManifest,
  places: Places,
  bundle: string,
): Promise<JavaProject> {
  const tool = toolFor(manifest, places.source);
  checkFields(manifest, tool, places.source);
  await context.requirePackages(manifest.packages);
  const jdk = await hostJdk(context);
  if (!tool) return adjusted(await declaredProject(context, manifest, places, jdk.feature, bundle), manifest);
  const project = await TOOLS[tool].ask(context, manifest, places.source, jdk, bundle);
  return adjusted(narrowed(project, manifest), manifest);
}

const hasFilesOf = (tool: Tool, source: string): boolean =>
  TOOLS[tool].files.some((file) => existsSync(join(source, file)));

const neededRoots = ({ harness }: JavaManifest): ("production" | "tests")[] =>
  harness ? ["production"] : ["production", "tests"];

/** The build tool to ask, or none where `target.yaml` describes the project by itself. */
function toolFor(manifest: JavaManifest, source: string): Tool | undefined {
  if (manifest.classpath || manifest.testClasspath) return undefined;
  if (manifest.gradle) return hasFilesOf("gradle", source) ? "gradle" : undefined;
  if (hasFilesOf("maven", source)) return "maven";
  const namesRoots = neededRoots(manifest).every((field) => manifest[field]);
  return hasFilesOf("gradle", source) && !namesRoots ? "gradle" : undefined;
}

function checkFields(manifest: JavaManifest, tool: Tool | undefined, source: string): void {
  if (manifest.maven && manifest.gradle) throw new BranchmarkError("maven and gradle: give only one of them.");
  const whyNot = (other: Tool): string => {
    const { title, buildFile } = TOOLS[other];
    if (!hasFilesOf(other, source)) return `the source has no ${buildFile} at its root`;
    return `${title} is not asked when a classpath is given`;
  };
  for (const other of ["maven", "gradle"] as const) {
    if (manifest[other] && tool !== other) throw new BranchmarkError(`${other}: ${whyNot(other)}.`);
  }
  if (tool) {
    const { title, buildFile } = TOOLS[tool];
    const field = DECIDED_BY_BUILD.find((name) => manifest[name] !== undefined);
    if (!field) return;
    throw new BranchmarkError(`${field}: the ${buildFile} decides this. To do without ${title}, give a classpath.`);
  }
  const needed = neededRoots(manifest);
  if (needed.every((field) => manifest[field])) return;
  const present = (["maven", "gradle"] as const).find((other) => hasFilesOf(other, source));
  const reason = present ? whyNot(present) : "the source has no pom.xml or Gradle script at its root";
  throw new BranchmarkError(`${needed.join(" and ")} must name the source roots, since ${reason}.`);
}
