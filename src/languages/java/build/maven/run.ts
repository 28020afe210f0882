import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Context } from "../../../../core/context.js";
import { describeEnding, exec, succeeded } from "../../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../../support/errors.js";
import { writeAtomic } from "../../../../support/files.js";
import { digestOf, sha256 } from "../../../../support/hash.js";
import { runOnHost } from "../../../../support/host-command.js";
import { packageFile } from "../../../../support/package-files.js";
import { lastLines } from "../../../../support/text.js";
import { copyTree, digestTree, listTree } from "../../../../support/tree.js";
import { MiB } from "../../../../support/units.js";
import { type InstalledJdk, type InstalledMaven, installedMaven, mavenPackages } from "../installed.js";
import { BUILD_LIMITS } from "../network.js";
import { removeStrayLinks } from "../project-tree.js";
import { confine, INSIDE } from "./confinement.js";
import { whyFailed } from "./failure.js";
import { type MavenSettings, readSettings } from "./settings.js";

const EXTENSION = packageFile("runtime/maven");

/** A folder with a `pom.xml`, and how the user wants it built. */
export interface MavenProject {
  dir: string;
  jdk: InstalledJdk;
  args: string[];
  /** The folder of the Maven to run, where it is not the installed one. */
  home?: string;
}

/** Maven ran, and failed. */
export class MavenFailure extends BranchmarkError {}

export const extensionDigest = (): string => digestTree(EXTENSION);

export function hostMaven(context: Context, jdk: InstalledJdk): Promise<InstalledMaven> {
  return context.shared("maven", async () => {
    await context.requirePackages(await mavenPackages());
    return installedMaven(jdk);
  });
}

/** Compiles the Maven extension in `runtime/maven`, which records a build, against the user's Maven. */
export async function compiledExtension(context: Context, jdk: InstalledJdk): Promise<string> {
  const { version, lib } = await hostMaven(context, jdk);
  const key = digestOf([extensionDigest(), version]).slice(0, 16);
  return context.cache.entry("maven-extensions", key, (dir) =>
    context.cache.withScratch(async (classes) => {
      const sources = listTree(EXTENSION).flatMap(({ path }) => (path.endsWith(".java") ? [path] : []));
      // Maven's container reads the class files of its components, and older ones cannot read newer formats.
      const options = ["--release", "8", "-proc:none", "-nowarn", "-cp", join(lib, "*"), "-d", classes];
      const { code, stderr } = await runOnHost([join(jdk.home, "bin/javac"), ...options, ...sources], {
        cwd: EXTENSION,
        signal: context.signal,
      });
      if (code !== 0)
        throw new BranchmarkError(
          `Branchmark's extension does not compile for Maven ${version}:\n${lastLines(stderr, 12)}`,
        );
      // A copy has plain permissions, so the sandbox's user can read it whatever the umask.
      await copyTree(classes, dir);
      await copyTree(join(EXTENSION, "META-INF"), join(dir, "META-INF"));
    }),
  );
}

const SANDBOX_NOTE =
  "Maven runs in a sandbox, without your variables, your other files or the properties in settings.xml. maven.args can set a property.";

export interface MavenCall {
  args: string[];
  /** The folder that the extension knows as `INSIDE.exchange`. */
  exchange: string;
  /** Starts the message of an error. */
  failure: string;
}

export async function settingsFor(context: Context, { jdk, args }: MavenProject): Promise<MavenSettings> {
  const maven = await hostMaven(context, jdk);
  return readSettings(maven.home, args);
}

/** Runs the user's Maven with our extension, in a sandbox that has the network. */
export async function runMaven(context: Context, project: MavenProject, call: MavenCall): Promise<void> {
  const { dir, jdk } = project;
  const extension = await compiledExtension(context, jdk);
  const home = project.home ?? (await hostMaven(context, jdk)).home;
  const settings = await settingsFor(context, project);
  const result = await context.cache.withScratch(async (scratch) => {
    const { program, mounts, env } = await confine(context, { home, jdk, settings }, scratch);
    const ours = [`-Dmaven.ext.class.path=${INSIDE.extension}`, `-Dmaven.repo.local=${INSIDE.repository}`];
    return exec(context.sandbox, {
      argv: [program, "--batch-mode", ...ours, ...settings.args, ...call.args],
      root: "toolchain",
      network: true,
      mounts: [
        ...mounts,
        { host: extension, path: INSIDE.extension },
        { host: call.exchange, path: INSIDE.exchange, writable: true },
        { host: dir, path: dir, writable: true },
      ],
      cwd: dir,
      env,
      limits: BUILD_LIMITS,
      outputBytes: 16 * MiB,
      signal: context.signal,
    });
  });
  throwIfCancelled(context.signal);
  // What the build left is read outside the sandbox, where a link would lead to the user's files.
  for (const written of [dir, call.exchange]) await removeStrayLinks(written);
  if (succeeded(result)) return;
  const text = stripVTControlCharacters(result.stderr.text + result.stdout.text).replaceAll(`${dir}/`, "");
  const log = join(context.cache.dir, "logs", `maven-${sha256(text).slice(0, 16)}.log`);
  await writeAtomic(log, text);
  const ending = result.ended === "exited" ? [] : [`Maven ${describeEnding(result)}.`];
  throw new MavenFailure([call.failure, whyFailed(text), ...ending, SANDBOX_NOTE, `The whole log: ${log}`].join("\n"));
}
