import { realpath } from "node:fs/promises";
import { join, relative } from "node:path";
import { activity, type Context } from "../../../../core/context.js";
import { isInside, makeDir } from "../../../../support/files.js";
import { digestOf } from "../../../../support/hash.js";
import { packageVersion } from "../../../../support/package-files.js";
import { digestTree } from "../../../../support/tree.js";
import type { JavaProject } from "../../definition.js";
import type { JavaManifest } from "../../manifest.js";
import { answerInto, type NewAnswer } from "../answers.js";
import type { InstalledJdk } from "../installed.js";
import { jarReader } from "../jars.js";
import { addMissingJunitJars } from "../junit.js";
import { copyProject } from "../project-tree.js";
import { storeProject } from "../store.js";
import { INSIDE, withHostPaths } from "./confinement.js";
import { type BuildRecord, readRecords, readUnbuilt, type UnbuiltModule } from "./records.js";
import { extensionDigest, MavenFailure, type MavenProject, runMaven, settingsFor } from "./run.js";
import { MavenSourceSets } from "./sets.js";
import { notesOn, ofBuiltModules } from "./unbuilt.js";
import { wrapperHome, wrapperOf } from "./wrapper.js";

const RECENT_MAVEN = "3.9.11";
/** How the Enforcer plugin, and Maven itself on behalf of a plugin, refuse a version of Maven. */
const OTHER_MAVEN_NEEDED = /Detected Maven Version|requires Maven version/;

function mavenArguments({ maven }: JavaManifest): string[] {
  const { args = [], profiles = [], modules = [] } = maven ?? {};
  const words = [...args];
  if (profiles.length > 0) words.push(`-P${profiles.join(",")}`);
  if (modules.length > 0) words.push("--projects", modules.join(","), "--also-make");
  return words;
}

interface Question {
  name: string;
  source: string;
  jdk: InstalledJdk;
  args: string[];
}

/**
 * Learns how a project is compiled and tested, and puts that into `bundle`. The answer is cached.
 *
 * Maven builds a copy of the project in a sandbox, with our extension from `runtime/maven/`. For each step that
 * compiles or tests, the extension writes a record of the folders, classpath and options. It lets no test run.
 */
export function askMaven(
  context: Context,
  manifest: JavaManifest,
  source: string,
  jdk: InstalledJdk,
  bundle: string,
): Promise<JavaProject> {
  const { name } = manifest;
  const args = mavenArguments(manifest);
  const digest = digestOf([digestTree(source), args, jdk.id, extensionDigest(), packageVersion()]);
  const ask = (folder: string): Promise<NewAnswer> =>
    activity(context, `Asking Maven about ${name}`, () =>
      context.cache.withScratch((scratch) => newAnswer(context, { name, source, jdk, args }, scratch, folder)),
    );
  return answerInto(context, { tool: "Maven", source, digest, ask }, bundle);
}

/** The folder of the Maven to ask, where it is not the installed one, and what the user is told of that. */
interface ChosenMaven {
  home?: string;
  notes: string[];
}

type Build = Awaited<ReturnType<typeof recordBuild>> & { maven: MavenProject; notes: string[] };

/** Builds a copy of the project in a new folder `place`. */
async function buildIn(context: Context, question: Question, chosen: ChosenMaven, place: string): Promise<Build> {
  const { name, source, jdk, args } = question;
  const { home, notes } = chosen;
  const exchange = await makeDir(join(place, "records"));
  // Maven reports paths with their links resolved.
  const dir = join(await realpath(place), "project");
  await copyProject(source, dir);
  const maven = { dir, jdk, args, home };
  const failure = [...notes, `${name} does not build with Maven on JDK ${jdk.feature}.`].join("\n");
  return { ...(await recordBuild(context, maven, exchange, failure)), maven, notes };
}

/** A project that refuses the installed Maven for its version is built again with a recent one. */
async function build(context: Context, question: Question, scratch: string): Promise<Build> {
  const chosen = await mavenFor(context, question.source);
  try {
    return await buildIn(context, question, chosen, join(scratch, "first"));
  } catch (error) {
    const refusesVersion = error instanceof MavenFailure && OTHER_MAVEN_NEEDED.test(error.message);
    if (!refusesVersion || chosen.home) throw error;
    const found = await wrapperHome(context, { version: RECENT_MAVEN });
    if (!("home" in found)) throw error;
    const notes = [`The build refuses the installed Maven's version, so Maven ${RECENT_MAVEN} is asked.`];
    return buildIn(context, question, { home: found.home, notes }, join(scratch, "second"));
  }
}

async function newAnswer(context: Context, question: Question, scratch: string, to: string): Promise<NewAnswer> {
  const { source, jdk } = question;
  const { maven, notes, records, unbuilt } = await build(context, question, scratch);
  const { dir } = maven;
  const sets = await MavenSourceSets.read(maven, source, records);
  const readJar = jarReader();
  const addsVintage = records.some((record) => record.type === "tests" && record.addsVintage);
  await addMissingJunitJars(context, sets, readJar, maven, addsVintage);
  const project = await storeProject(context, { source, built: dir, jdk: jdk.feature, sets }, readJar, to);
  const leftOut = unbuilt
    .filter(({ module }) => isInside(dir, module))
    .map(({ module }) => relative(dir, module) || ".");
  const { passwords } = await settingsFor(context, maven);
  return {
    project: leftOut.length > 0 ? { ...project, leftOut } : project,
    notes: [...notes, ...notesOn(unbuilt, dir)],
    isProvisional: unbuilt.some((module) => module.transient),
    passwords,
  };
}

/** The folder of the Maven that the project's `mvnw` names. With none, the installed Maven is asked. */
async function mavenFor(context: Context, source: string): Promise<ChosenMaven> {
  const wrapper = await wrapperOf(source);
  if (!wrapper) return { notes: [] };
  const found = await wrapperHome(context, wrapper);
  if ("home" in found) return { home: found.home, notes: [] };
  return { notes: [`${found.problem}. The installed Maven is asked instead.`] };
}

/** Builds all the modules that can be built. It fails unless one of those has tests, or all were built. */
async function recordBuild(
  context: Context,
  maven: MavenProject,
  exchange: string,
  messageStart: string,
): Promise<{ records: BuildRecord[]; unbuilt: UnbuiltModule[] }> {
  const failure = await runMaven(context, maven, {
    // In the sandbox, the folder that is given as `exchange` lies at `INSIDE.exchange`.
    args: [`-Dbranchmark.records=${INSIDE.exchange}`, "--fail-at-end", "test"],
    exchange,
    failure: messageStart,
  }).catch((error: unknown) => {
    if (error instanceof MavenFailure) return error;
    throw error;
  });
  const unbuilt = await readUnbuilt(exchange);
  if (failure && unbuilt.length === 0) throw failure;
  const records = ofBuiltModules(await readRecords(exchange), unbuilt);
  const hasTests = records.some((record) => record.type === "tests" && record.classes.length > 0);
  if (failure && !hasTests) throw failure;
  return { records: records.map((record) => withHostPaths(context, maven.dir, record)), unbuilt };
}
