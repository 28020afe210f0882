import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { activity, type Context } from "../../../../core/context.js";
import { BranchmarkError } from "../../../../support/errors.js";
import { removeTree } from "../../../../support/files.js";
import { digestOf } from "../../../../support/hash.js";
import { packageFile, packageVersion } from "../../../../support/package-files.js";
import { StoredFormat } from "../../../../support/stored.js";
import { copyTree, digestTree, listTree } from "../../../../support/tree.js";
import { JavaProject } from "../../definition.js";
import type { JavaManifest } from "../../manifest.js";
import type { InstalledJdk } from "../installed.js";
import { refusePasswords } from "../passwords.js";
import { copyProject } from "../project-tree.js";
import { chooseGradle } from "./choose.js";
import { readBuild } from "./read.js";
import { type GradleCall, type GradleResult, runGradle } from "./run.js";
import { readSettings } from "./settings.js";

const ANSWER_FILE = "answer.json";
/** The notes say what was left out, so they are shown each time that the answer is used. */
const answerFormat = new StoredFormat(
  "gradle-answer",
  1,
  z.object({ project: JavaProject, notes: z.array(z.string()) }),
);

const SANDBOX_NOTE =
  "Gradle runs in a sandbox, without your variables, your other files or most of your gradle.properties. gradle.args can set a property.";
const NEEDS_GIT = /\b(gr|j)?git\b/i;

/**
 * Learns how a project is compiled and tested, and puts that into `bundle`. The answer is cached.
 *
 * Gradle builds a copy of the project in a sandbox, with our init scripts from `runtime/gradle/`. For each task that
 * compiles or tests, they write a record of the folders, classpath and options. They let no test run.
 */
export async function askGradle(
  context: Context,
  manifest: JavaManifest,
  source: string,
  jdk: InstalledJdk,
  bundle: string,
): Promise<JavaProject> {
  const { args = [], tasks = ["test"] } = manifest.gradle ?? {};
  const scripts = digestTree(packageFile("runtime/gradle"));
  const key = digestOf([digestTree(source), args, tasks, jdk.id, scripts, packageVersion()]).slice(0, 32);
  const answer = await context.cache.entry("gradle-answers", key, (entryDir) =>
    context.cache.withScratch(async (scratch) => {
      // Gradle reports paths with their links resolved.
      const dir = join(await realpath(scratch), "project");
      await copyProject(source, dir);
      const settings = await readSettings();
      const gradle = await chooseGradle(context, dir, settings, jdk);
      await activity(context, `Asking Gradle about ${manifest.name}`, async () => {
        const result = await build(context, source, { dir, gradle, settings, args: [...args, ...tasks] });
        const { failure, records } = result;
        const wanted = manifest.harness ? "compilation" : "tests";
        if (failure && !records.some(({ type }) => type === wanted)) {
          const first = `${manifest.name} does not build with Gradle ${gradle.version} on JDK ${gradle.jdk.feature}.`;
          throw new BranchmarkError(`${first}\n${failure.excerpt}\n${SANDBOX_NOTE}\nThe whole log: ${failure.log}`);
        }
        const read = await readBuild(context, { source, built: dir, args, usualJdk: gradle.jdk }, result, entryDir);
        await answerFormat.write(join(entryDir, ANSWER_FILE), read);
      });
      // The answer goes into suites, so no password of the user's Gradle settings may have got into it.
      refusePasswords(settings.passwords, { tool: "Gradle", answer: entryDir, source });
    }),
  );
  const files = listTree(answer, ({ path }) => path !== ANSWER_FILE);
  await copyTree(answer, bundle, files);
  const { project, notes } = await answerFormat.read(join(answer, ANSWER_FILE));
  for (const text of notes) context.progress({ type: "note", text });
  return project;
}

/** A source has no history. Most builds that ask git for their version do without it, and the others get one. */
async function build(context: Context, source: string, call: GradleCall): Promise<GradleResult> {
  const result = await runGradle(context, call);
  if (!NEEDS_GIT.test(result.failure?.excerpt ?? "")) return result;
  await removeTree(call.dir);
  await copyProject(source, call.dir);
  return runGradle(context, { ...call, withHistory: true });
}
