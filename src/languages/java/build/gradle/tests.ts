import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../../../core/context.js";
import { isInside } from "../../../../support/files.js";
import { shellQuote } from "../../../../support/text.js";
import { classOf } from "../classes.js";
import { discoverTests } from "../discovery.js";
import type { FoundSet } from "../found.js";
import type { InstalledJdk } from "../installed.js";
import { PROJECT, portableJvmOptions, portableVariables } from "../options.js";
import { GRADLE_FOLDER, onHost } from "./confinement.js";
import type { TestRun } from "./records.js";
import { selectTests } from "./selection.js";
import type { Build, GradleSourceSets } from "./sets.js";

export interface TestedBuild extends Build {
  sets: GradleSourceSets;
  jdk: InstalledJdk;
  /** The arguments that the user gives Gradle. */
  args: string[];
  /** The folders that a layout does not have. */
  buildFolders: string[];
}

/** Gives the sets that a test task runs their tests. Where several tasks run one set, the first has the say. */
export async function addTests(context: Context, build: TestedBuild, run: TestRun): Promise<void> {
  const { built, sets, jdk } = build;
  const tested = sets.testSetsIn(run.outputs).filter(({ tests }) => !tests);
  if (run.framework === "other" || tested.length === 0) return;
  const absent = [...build.buildFolders, GRADLE_FOLDER];
  // Gradle hands on its own JVM's country even where it has none.
  const ownOptions = run.jvmOptions.filter((option) => option !== "-Duser.country");
  const jvmOptions = portableJvmOptions(ownOptions, built, absent);
  const environment = portableVariables(run.environment, built, absent);
  const folder = workingFolder(build, run);
  const found = await discoverTests(context, {
    jdk,
    built,
    folder: join(built, folder),
    framework: run.framework,
    classpath: run.classpath.flatMap((path) => onHost(path, built, build.libraries) ?? []),
    classes: run.classes.filter((name) => !/\$\d|-info$/.test(name)),
    filters: run.filters,
    jvmOptions: jvmOptions.map((option) => option.replace(`=${PROJECT}`, () => `=${built}`)),
  });
  const { classes, skipped } = selectTests(found, run);
  for (const set of tested) {
    const files = set.files.filter((file) => classes.has(classOf(built, file)));
    if (files.length === 0) continue;
    const tests: FoundSet["tests"] = {
      classpath: sets.entries(set, run.classpath, run.central),
      jvmOptions,
      files,
      command: commandFor(build, run),
      runsNested: true,
    };
    if (Object.keys(environment).length > 0) tests.environment = environment;
    if (folder !== set.module) tests.folder = folder;
    if (skipped.length > 0) tests.skipped = skipped;
    set.tests = tests;
  }
}

/** A folder that only the build makes is not in a layout, so the tests then run in their project's. */
function workingFolder({ built, source, sets }: TestedBuild, { folder, module }: TestRun): string {
  const isInSource = isInside(built, folder) && existsSync(join(source, sets.sources.inner(folder)));
  return sets.sources.inner(isInSource && existsSync(folder) ? folder : module);
}

/** The Gradle command that runs one test class of a task. */
function commandFor({ source, args }: TestedBuild, { task }: TestRun): string {
  const program = existsSync(join(source, "gradlew")) ? "./gradlew" : "gradle";
  const properties = args.filter((arg) => /^-[DP][^/]+$/.test(arg));
  return `${[program, task, ...properties].map(shellQuote).join(" ")} --tests {class}`;
}
