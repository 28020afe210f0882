import { basename } from "node:path";
import type { Context } from "../../../core/context.js";
import { BranchmarkError } from "../../../support/errors.js";
import { type FoundSet, jarsOf } from "./found.js";
import type { JarReader } from "./jars.js";
import type { Element } from "./maven/records.js";
import { resolveJars } from "./maven/resolve.js";
import type { MavenProject } from "./maven/run.js";

/** For each part of JUnit, a class whose presence in any jar shows that the part is there. */
const MARKER_CLASSES = {
  junit4: "org/junit/runner/JUnitCore",
  jupiter: "org/junit/jupiter/api/Test",
  jupiterEngine: "org/junit/jupiter/engine/JupiterTestEngine",
  vintageEngine: "org/junit/vintage/engine/VintageTestEngine",
  platform: "org/junit/platform/commons/support/ReflectionSupport",
  engine: "org/junit/platform/engine/TestEngine",
  launcher: "org/junit/platform/launcher/Launcher",
} as const;
type Part = keyof typeof MARKER_CLASSES;

/** The coordinates that a classpath lacks for running its tests, or undefined if it has no JUnit. */
function missingParts(jars: Element[], read: JarReader, alwaysVintage: boolean): string[] | undefined {
  const jarWith = (part: Part): Element | undefined =>
    jars.find((jar) => read(jar.path).classes.has(MARKER_CLASSES[part]));
  const usesPlatform = jarWith("jupiter") || jarWith("engine");
  if (!usesPlatform) return jarWith("junit4") ? [] : undefined;
  const versionOf = (part: Part): string => {
    const name = basename(jarWith(part)?.path ?? "");
    const version = /-(\d+\.\d+\.\d+(?:-\w+)?)\.jar$/.exec(name)?.[1];
    if (version) return version;
    throw new BranchmarkError(
      "The tests' classpath lacks JUnit's engine or launcher, and the names of its jars do not tell which version to add. Add junit-jupiter-engine, junit-platform-launcher and what they need.",
    );
  };
  const missing: string[] = [];
  const addsJupiter = jarWith("jupiter") && !jarWith("jupiterEngine");
  if (addsJupiter) missing.push(`org.junit.jupiter:junit-jupiter-engine:${versionOf("jupiter")}`);
  // Before 3.6, Surefire adds the engine for JUnit 4 tests only where it chooses the engines itself.
  const lacksVintage = jarWith("jupiter") && jarWith("junit4") && !jarWith("vintageEngine");
  if (lacksVintage && (addsJupiter || alwaysVintage))
    missing.push(`org.junit.vintage:junit-vintage-engine:${versionOf("jupiter")}`);
  for (const part of ["engine", "launcher"] as const)
    if (!jarWith(part)) missing.push(`org.junit.platform:junit-platform-${part}:${versionOf("platform")}`);
  return missing;
}

/** Adds the parts of JUnit that a build tool brings along by itself. A set without JUnit is left with no tests. */
export async function addMissingJunitJars(
  context: Context,
  sets: FoundSet[],
  read: JarReader,
  project?: MavenProject,
  addsVintage = !project,
): Promise<void> {
  const tested = sets.flatMap(({ tests }) => (tests && tests.files.length > 0 ? [tests] : []));
  const needs = tested.map((tests) => ({ tests, missing: missingParts(jarsOf(tests.classpath), read, addsVintage) }));
  if (needs.length > 0 && needs.every(({ missing }) => !missing))
    throw new BranchmarkError(
      "The tests' classpath has neither JUnit 4 nor JUnit 5, and no other runner is supported.",
    );
  const coordinates = [...new Set(needs.flatMap(({ missing }) => missing ?? []))];
  const jars = await resolveJars(context, coordinates, { project });
  for (const { tests, missing } of needs) {
    if (missing) tests.classpath.push(...jars.filter((_, index) => missing.includes(coordinates[index] ?? "")));
    else tests.files = [];
  }
}
