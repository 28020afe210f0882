import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { activity, type Context } from "../../../../core/context.js";
import { BranchmarkError } from "../../../../support/errors.js";
import { removeTree } from "../../../../support/files.js";
import { digestOf } from "../../../../support/hash.js";
import { packageFile, packageVersion } from "../../../../support/package-files.js";
import { digestTree } from "../../../../support/tree.js";
import type { JavaProject } from "../../definition.js";
import type { JavaManifest } from "../../manifest.js";
import { answerInto, type Question } from "../answers.js";
import type { InstalledJdk } from "../installed.js";
import { copyProject } from "../project-tree.js";
import { chooseGradle } from "./choose.js";
import { readBuild } from "./read.js";
import { type GradleCall, type GradleResult, runGradle } from "./run.js";
import { readSettings } from "./settings.js";

const SANDBOX_NOTE =
  "Gradle runs in a sandbox, without your variables, your other files or most of your gradle.properties. gradle.args can set a property.";
const NEEDS_GIT = /\b(gr|j)?git\b/i;

/**
 * Learns how a project is compiled and tested, and puts that into `bundle`. The answer is cached.
 *
 * Gradle builds a copy of the project in a sandbox, with our init scripts from `runtime/gradle/`. For each task that
 * compiles or tests, they write a record of the folders, classpath and options. They let no test run.
 */
export function askGradle(
  context: Context,
  manifest: JavaManifest,
  source: string,
  jdk: InstalledJdk,
  bundle: string,
): Promise<JavaProject> {
  const { args = [], tasks = ["test"] } = manifest.gradle ?? {};
  const scripts = digestTree(packageFile("runtime/gradle"));
  const digest = digestOf([digestTree(source), manifest.name, args, tasks, jdk.id, scripts, packageVersion()]);
  const ask: Question["ask"] = (folder) =>
    context.cache.withScratch(async (scratch) => {
      // Gradle reports paths with their links resolved, and names a project after its folder.
      const dir = join(await realpath(scratch), manifest.name);
      await copyProject(source, dir);
      const settings = await readSettings();
      const gradle = await chooseGradle(context, dir, settings, jdk);
      return activity(context, `Asking Gradle about ${manifest.name}`, async () => {
        const result = await build(context, source, { dir, gradle, settings, args: [...args, ...tasks] });
        const { failure, records } = result;
        const wanted = manifest.harness ? "compilation" : "tests";
        if (failure && !records.some(({ type }) => type === wanted)) {
          const first = `${manifest.name} does not build with Gradle ${gradle.version} on JDK ${gradle.jdk.feature}.`;
          throw new BranchmarkError(`${first}\n${failure.excerpt}\n${SANDBOX_NOTE}\nThe whole log: ${failure.log}`);
        }
        const answer = await readBuild(context, { source, built: dir, args, usualJdk: gradle.jdk }, result, folder);
        return { ...answer, passwords: settings.passwords };
      });
    });
  return answerInto(context, { tool: "Gradle", source, digest, ask }, bundle);
}

/** A source has no history. Most builds that ask git for their version do without it, and the others get one. */
async function build(context: Context, source: string, call: GradleCall): Promise<GradleResult> {
  const result = await runGradle(context, call);
  if (!NEEDS_GIT.test(result.failure?.excerpt ?? "")) return result;
  await removeTree(call.dir);
  await copyProject(source, call.dir);
  return runGradle(context, { ...call, withHistory: true });
}
