import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Context } from "../../../core/context.js";
import { type InstalledJdk, type InstalledMaven, installedMaven, mavenPackages } from "../../../setup/java.js";
import { BranchmarkError } from "../../../support/errors.js";
import { writeAtomic } from "../../../support/files.js";
import { digestOf, sha256 } from "../../../support/hash.js";
import { runOnHost } from "../../../support/host-command.js";
import { packageFile } from "../../../support/package-files.js";
import { lastLines } from "../../../support/text.js";
import { copyTree, digestTree, listTree } from "../../../support/tree.js";

const EXTENSION = packageFile("runtime/maven");

/** A folder with a `pom.xml`, and how the user wants it built. */
export interface MavenProject {
  dir: string;
  jdk: InstalledJdk;
  args: string[];
}

export const extensionDigest = (): string => digestTree(EXTENSION);

export function hostMaven(context: Context, jdk: InstalledJdk): Promise<InstalledMaven> {
  return context.shared("maven", async () => {
    await context.requirePackages(await mavenPackages());
    return installedMaven(jdk);
  });
}

export async function compiledExtension(context: Context, jdk: InstalledJdk): Promise<string> {
  const { version, lib } = await hostMaven(context, jdk);
  return context.cache.entry("maven-extensions", digestOf([extensionDigest(), version]).slice(0, 16), async (dir) => {
    await copyTree(join(EXTENSION, "META-INF"), join(dir, "META-INF"));
    const sources = listTree(EXTENSION).flatMap(({ path }) => (path.endsWith(".java") ? [path] : []));
    // Maven's container reads the class files of its components, and older ones cannot read newer formats.
    const options = ["--release", "8", "-proc:none", "-nowarn", "-cp", join(lib, "*"), "-d", dir];
    const { code, stderr } = await runOnHost([join(jdk.home, "bin/javac"), ...options, ...sources], {
      cwd: EXTENSION,
      signal: context.signal,
    });
    if (code !== 0)
      throw new BranchmarkError(
        `Branchmark's extension does not compile for Maven ${version}:\n${lastLines(stderr, 12)}`,
      );
  });
}

function accountHome(): string | undefined {
  try {
    return userInfo().homedir;
  } catch {
    return undefined;
  }
}

function environment(jdk: InstalledJdk): NodeJS.ProcessEnv {
  const home = homedir();
  // Java takes the home from the account and not from HOME. MAVEN_OPTS cannot carry a path with a space.
  const ownHome = home === accountHome() ? [] : [`-Duser.home="${home}"`];
  // A run this short is over before the optimising compiler has paid for itself.
  const options = ["-XX:TieredStopAtLevel=1", ...ownHome, process.env.JAVA_TOOL_OPTIONS ?? ""];
  return { ...process.env, JAVA_HOME: jdk.home, JAVA_TOOL_OPTIONS: options.join(" ").trim() };
}

const BOILERPLATE =
  /^(Picked up |WARNING: |\[\w+\] *(-*$|Download(ing|ed)|-> \[Help|To see the full|Re-run Maven|For more information|\[Help \d|After correcting| *mvn <|Total time|Finished at))/;

/** Runs the user's Maven, unconfined, with our extension. `failure` starts the message of an error. */
export async function runMaven(
  context: Context,
  project: MavenProject,
  args: string[],
  failure: string,
): Promise<void> {
  const extension = await compiledExtension(context, project.jdk);
  const { code, stdout, stderr } = await runOnHost(
    ["mvn", "--batch-mode", `-Dmaven.ext.class.path=${extension}`, ...project.args, ...args],
    { cwd: project.dir, env: environment(project.jdk), signal: context.signal },
  );
  if (code === 0) return;
  const text = stripVTControlCharacters(stderr + stdout).replaceAll(`${project.dir}/`, "");
  const log = join(context.cache.dir, "logs", `maven-${sha256(text).slice(0, 16)}.log`);
  await writeAtomic(log, text);
  const telling = text.split("\n").filter((line) => !BOILERPLATE.test(line));
  throw new BranchmarkError(`${failure}\n${lastLines(telling.join("\n"), 20)}\nThe whole log: ${log}`);
}
