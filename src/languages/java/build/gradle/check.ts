import { realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../../core/context.js";
import { BranchmarkError } from "../../../../support/errors.js";
import { writeReadable } from "../../../../support/files.js";
import { hostJdk } from "../jdk.js";
import { chooseGradle } from "./choose.js";
import { runGradle } from "./run.js";
import { readSettings } from "./settings.js";

/** Has the Gradle of a project with no wrapper compile one class in the sandbox, with the user's settings. */
export function checkGradle(context: Context): Promise<string> {
  return context.cache.withScratch(async (scratch) => {
    const dir = join(await realpath(scratch), "project");
    await writeReadable(join(dir, "build.gradle"), "apply plugin: 'java'\n");
    await writeReadable(join(dir, "src/main/java/C.java"), "class C {}\n");
    const settings = await readSettings();
    const gradle = await chooseGradle(context, dir, settings, await hostJdk(context));
    const title = `Gradle ${gradle.version} on JDK ${gradle.jdk.feature}, from ${gradle.home}`;
    const { failure } = await runGradle(context, { dir, gradle, settings, args: ["compileJava"] });
    if (failure) throw new BranchmarkError(`${title}, does not run in the sandbox:\n${failure.excerpt}`);
    return title;
  });
}
