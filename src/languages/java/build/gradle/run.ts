import { rm } from "node:fs/promises";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Context } from "../../../../core/context.js";
import type { Mount } from "../../../../core/sandbox.js";
import { describeEnding, exec, succeeded } from "../../../../sandbox/exec.js";
import { throwIfCancelled } from "../../../../support/errors.js";
import { writeAtomic } from "../../../../support/files.js";
import { sha256 } from "../../../../support/hash.js";
import { MiB } from "../../../../support/units.js";
import { BUILD_LIMITS } from "../network.js";
import { removeStrayLinks } from "../project-tree.js";
import type { Gradle } from "./choose.js";
import { confine } from "./confinement.js";
import { isTransient, whatWentWrong } from "./failure.js";
import { type BuildRecord, readRecords } from "./records.js";
import type { GradleSettings } from "./settings.js";

/** A copy of a project, and how the user wants it built. */
export interface GradleCall {
  dir: string;
  gradle: Gradle;
  settings: GradleSettings;
  args: string[];
  /** Makes the copy a git repository with one commit and a tag, for a build that takes its version from git. */
  withHistory?: boolean;
}

export interface GradleResult {
  records: BuildRecord[];
  /** The folders that the records' classpaths can name, besides the project. */
  libraries: Mount[];
  /** Left out if the whole build succeeded. */
  failure?: { excerpt: string; log: string; isTransient: boolean };
}

const OPTIONS = ["--no-daemon", "--no-scan", "--continue", "--console=plain"];
const COMMIT_ALL = [
  "export GIT_AUTHOR_DATE=2000-01-01T00:00Z GIT_COMMITTER_DATE=2000-01-01T00:00Z",
  "git config --global user.name nobody",
  "git config --global user.email nobody@localhost",
  "git init -q -b main",
  "git add -A",
  "git commit -q -m source",
  "git tag -a -m source v0.0.0",
].join("\n");
/** A shorter password can turn up in any text by chance. */
const MIN_MASKED_LENGTH = 6;

/** Runs Gradle with our init scripts, in a sandbox that has the network. */
export function runGradle(context: Context, call: GradleCall): Promise<GradleResult> {
  const { dir, gradle, settings, args, withHistory } = call;
  return context.cache.withScratch(async (scratch) => {
    const { program, mounts, env, libraries, records } = await confine(context, gradle, settings, scratch);
    // With this file Gradle would look for a JDK to download. The JDK that it asks for has been chosen if it is here.
    await rm(join(dir, "gradle/gradle-daemon-jvm.properties"), { force: true });
    const script = `${withHistory ? COMMIT_ALL : ""}\nexec "$@" 2>&1`;
    const result = await exec(context.sandbox, {
      argv: ["sh", "-c", script, "sh", program, ...OPTIONS, ...args],
      root: "toolchain",
      network: true,
      mounts: [...mounts, { host: dir, path: dir, writable: true }],
      cwd: dir,
      env,
      limits: BUILD_LIMITS,
      outputBytes: 16 * MiB,
      signal: context.signal,
    });
    throwIfCancelled(context.signal);
    // What the build left is read outside the sandbox, where a link would lead to the user's files.
    for (const written of [dir, records]) await removeStrayLinks(written);
    // A build that was cut short has not said which of its tasks it left undone.
    const hasFinished = result.ended === "exited" && /^BUILD (SUCCESSFUL|FAILED)/m.test(result.stdout.text);
    const answer = { records: hasFinished || succeeded(result) ? await readRecords(records, dir) : [], libraries };
    if (succeeded(result)) return answer;

    let text = stripVTControlCharacters(result.stderr.text + result.stdout.text).replaceAll(`${dir}/`, "");
    for (const password of settings.passwords) {
      if (password.length >= MIN_MASKED_LENGTH) text = text.replaceAll(password, "***");
    }
    const log = join(context.cache.dir, "logs", `gradle-${sha256(text).slice(0, 16)}.log`);
    await writeAtomic(log, text);
    const ending = result.ended === "exited" ? "" : `\nGradle ${describeEnding(result)}.`;
    return { ...answer, failure: { excerpt: whatWentWrong(text) + ending, log, isTransient: isTransient(text) } };
  });
}
