import { readFile, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { distinctBy } from "../../../support/collections.js";
import { BranchmarkError } from "../../../support/errors.js";
import { listIfPresent, statIfPresent, unlessMissing } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { findProgram, isExecutable, runOnHost } from "../../../support/host-command.js";
import { lastLines } from "../../../support/text.js";

export const OLDEST_JDK = 11;
const SYSTEM_JDKS = "/usr/lib/jvm";
/** Where SDKMAN, asdf, mise and IntelliJ put JDKs, from the user's home. */
const USER_JDKS = [".sdkman/candidates/java", ".asdf/installs/java", ".local/share/mise/installs/java", ".jdks"];

export interface InstalledJdk {
  home: string;
  /** The feature version, such as 17. */
  feature: number;
  /** Changes when the JDK is updated. */
  id: string;
}

export interface InstalledMaven {
  version: string;
  home: string;
  /** The folder with Maven's own jars. */
  lib: string;
}

/** A JDK or Maven that the user installed another way is as good as Debian's. */
export async function jdkPackages(): Promise<string[]> {
  if (process.env.JAVA_HOME || (await findProgram("javac"))) return [];
  return ["default-jdk-headless"];
}

export async function mavenPackages(): Promise<string[]> {
  return (await findProgram("mvn")) ? [] : ["maven"];
}

async function versionLine(javac: string): Promise<string> {
  const { stdout, stderr } = await runOnHost([javac, "-version"]);
  return /^javac .*/m.exec(stdout + stderr)?.[0] ?? "";
}

export async function readJdk(path: string): Promise<InstalledJdk | undefined> {
  const javac = join(path, "bin/javac");
  if (!(await isExecutable(javac))) return undefined;
  // Some distributions ship no release file, and asking javac takes half a second.
  const release = (await unlessMissing(readFile(join(path, "release"), "utf8"))) ?? (await versionLine(javac));
  const feature = /^(?:JAVA_VERSION="|javac )(?:1\.)?(\d+)/m.exec(release)?.[1];
  if (!feature) return undefined;
  const home = await realpath(path);
  const modules = await statIfPresent(join(home, "lib/modules"));
  const launcher = await stat(javac);
  const id = digestOf([release, modules?.size, launcher.mtimeMs]).slice(0, 16);
  return { home, feature: Number(feature), id };
}

/** The JDK that the user's own builds get: that of `JAVA_HOME`, or else the one on `PATH`. */
export async function defaultJdk(): Promise<InstalledJdk> {
  const chosen = process.env.JAVA_HOME;
  const jdk = chosen ? await readJdk(chosen) : await jdkOnPath();
  if (!jdk) {
    throw new BranchmarkError(
      chosen
        ? `JAVA_HOME is ${chosen}, which is not a JDK: it has no bin/javac that runs.`
        : "No JDK was found on PATH. Set JAVA_HOME, or run: branchmark doctor --java",
    );
  }
  if (jdk.feature < OLDEST_JDK) {
    throw new BranchmarkError(
      `${jdk.home} is JDK ${jdk.feature}, and Branchmark needs ${OLDEST_JDK} or later. Set JAVA_HOME to a newer one.`,
    );
  }
  return jdk;
}

async function jdkOnPath(): Promise<InstalledJdk | undefined> {
  const javac = await findProgram("javac");
  if (!javac) return undefined;
  const direct = await readJdk(dirname(dirname(await realpath(javac))));
  if (direct) return direct;
  // A version manager puts a script on PATH, and only the JVM that it starts knows its home.
  const { stderr } = await runOnHost([javac, "-J-XshowSettings:properties", "-version"]);
  const home = /^\s*java\.home = (.*)$/m.exec(stderr)?.[1];
  return home === undefined ? undefined : readJdk(home);
}

export const gradleUserHome = (): string => resolve(process.env.GRADLE_USER_HOME || join(homedir(), ".gradle"));

/** What lies in each of the folders, by its whole path. */
export async function foldersIn(parents: string[]): Promise<string[]> {
  const listed = await Promise.all(
    parents.map(async (parent) => {
      if (!(await statIfPresent(parent))?.isDirectory()) return [];
      return (await listIfPresent(parent)).map((name) => join(parent, name));
    }),
  );
  return listed.flat();
}

/** The JDKs in the usual places, with the default one first. */
export async function installedJdks(): Promise<InstalledJdk[]> {
  const usual = await defaultJdk().catch(() => undefined);
  const fromGradle = await foldersIn([join(gradleUserHome(), "jdks")]);
  // Before version 8.8, Gradle unpacks a JDK one folder deeper.
  const homes = await foldersIn([SYSTEM_JDKS, ...USER_JDKS.map((path) => join(homedir(), path)), ...fromGradle]);
  const others = await Promise.all([...homes, ...fromGradle].map(readJdk));
  const jdks = [usual, ...others].filter((jdk) => jdk !== undefined);
  return distinctBy(jdks, ({ home }) => home);
}

/** Finds a JDK with this feature version, and prefers the default one. If none has it, returns the default. */
export async function closestJdk(feature: number): Promise<InstalledJdk> {
  const usual = await defaultJdk().catch(() => undefined);
  if (usual?.feature === feature) return usual;
  return (await installedJdks()).find((jdk) => jdk.feature === feature) ?? defaultJdk();
}

export async function installedMaven(jdk: InstalledJdk): Promise<InstalledMaven> {
  const { stdout, stderr } = await runOnHost(["mvn", "--batch-mode", "--version"], {
    cwd: "/",
    env: { ...process.env, JAVA_HOME: jdk.home },
  });
  const version = /Apache Maven (\d[\w.-]*)/.exec(stdout)?.[1];
  const home = /^Maven home: (.*)$/m.exec(stdout)?.[1];
  if (!version || !home) throw new BranchmarkError(`mvn does not run:\n${lastLines(stdout + stderr, 8)}`);
  return { version, home, lib: join(home, "lib") };
}
