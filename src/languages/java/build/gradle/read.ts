import type { Context } from "../../../../core/context.js";
import { BranchmarkError } from "../../../../support/errors.js";
import type { Answer } from "../answers.js";
import { type InstalledJdk, installedJdks, OLDEST_JDK } from "../installed.js";
import { jarReader } from "../jars.js";
import { addMissingJunitJars } from "../junit.js";
import { storeProject } from "../store.js";
import type { GradleResult } from "./run.js";
import { GradleSourceSets } from "./sets.js";
import { addTests } from "./tests.js";

interface Asked {
  source: string;
  /** The copy in which the build ran. */
  built: string;
  args: string[];
  /** The JDK that Gradle ran on. */
  usualJdk: InstalledJdk;
}

/** A layout has one JDK: the oldest one here that is as new as each toolchain of the build. */
async function jdkFor(features: number[], usual: InstalledJdk): Promise<InstalledJdk> {
  const wanted = Math.max(OLDEST_JDK, ...features);
  const fitting = [usual, ...(await installedJdks())].filter(({ feature }) => feature >= wanted);
  const [jdk] = fitting.sort((a, b) => a.feature - b.feature);
  if (!jdk) throw new BranchmarkError(`The build uses JDK ${wanted}. Set JAVA_HOME to it.`);
  return jdk;
}

/** Turns what Gradle recorded into a stored project, whose files go into `bundle`. */
export async function readBuild(
  context: Context,
  { source, built, args, usualJdk }: Asked,
  { records, libraries, failure }: GradleResult,
  bundle: string,
): Promise<Answer> {
  const compilations = records.filter((record) => record.type === "compilation");
  const runs = records.filter((record) => record.type === "tests");
  const build = { source, built, libraries, readJar: jarReader() };
  const reader = new GradleSourceSets(build, runs);
  for (const record of compilations) await reader.add(record);

  const notes: string[] = [];
  const buildFolders = [...compilations, ...runs].map(({ buildFolder }) => buildFolder);
  for (const run of runs) {
    const features = compilations.filter(({ output }) => run.outputs.includes(output)).map(({ jdk }) => jdk);
    const jdk = await jdkFor([run.jdk, ...features], usualJdk);
    await addTests(context, { ...build, sets: reader, jdk, args, buildFolders }, run);
  }
  const needed = reader.needed();
  const sets = needed.map(({ set }) => set);
  const jdk = await jdkFor(
    [...needed, ...runs].map((step) => step.jdk),
    usualJdk,
  );
  await addMissingJunitJars(context, sets, build.readJar, undefined, false);
  const project = await storeProject(context, { source, built, jdk: jdk.feature, sets }, build.readJar, bundle);

  if (reader.foreign.size > 0)
    notes.push(`Only Java is compiled, so the classes in these are left out: ${[...reader.foreign].join(", ")}.`);
  const withoutJunit = runs.filter(({ framework }) => framework === "other");
  for (const { task } of withoutJunit) notes.push(`${task} is left out: it uses TestNG, and only JUnit is supported.`);
  const unfinished = records.filter((record) => record.type === "unfinished");
  const leftOut = [...withoutJunit, ...unfinished].map(({ module }) => reader.sources.inner(module));
  if (leftOut.length > 0) project.leftOut = [...new Set(leftOut)];
  if (failure && unfinished.length > 0) {
    const tasks = unfinished.map(({ task }) => task).join(", ");
    notes.push(`These are left out, since Gradle cannot build them: ${tasks}.\n${failure.excerpt}`);
  }
  return { project, notes, isProvisional: failure?.isTransient ?? false };
}
