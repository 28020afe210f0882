import { existsSync, realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import type { Context } from "../../../../core/context.js";
import type { Mount } from "../../../../core/sandbox.js";
import { distinctBy } from "../../../../support/collections.js";
import { isInside, listIfPresent, makeDir, writeReadable } from "../../../../support/files.js";
import { packageFile } from "../../../../support/package-files.js";
import { type InstalledJdk, installedJdks, readJdk } from "../installed.js";
import { jdkMounts, nameServiceMounts, withKeyStores } from "../network.js";
import type { Gradle } from "./choose.js";
import { formatProperties } from "./properties.js";
import type { GradleSettings } from "./settings.js";

/** In Gradle's sandbox, everything but the project and its toolchains lies under this folder. */
export const GRADLE_FOLDER = "/gradle";
const INSIDE = {
  distribution: `${GRADLE_FOLDER}/distribution`,
  jdk: `${GRADLE_FOLDER}/jdk`,
  /** It is new for each run, so no build can leave a script there for the next. */
  home: `${GRADLE_FOLDER}/home`,
  userHome: `${GRADLE_FOLDER}/home/.gradle`,
  userCache: `${GRADLE_FOLDER}/user-cache`,
  records: `${GRADLE_FOLDER}/records`,
};
const DOWNLOADS = "caches/modules-2";
const INIT_SCRIPTS = packageFile("runtime/gradle/init");

/** These win over the project's own `gradle.properties`. Each task must really run, in this process and in order. */
const FIXED_PROPERTIES = {
  "org.gradle.caching": "false",
  "org.gradle.configuration-cache": "false",
  "org.gradle.unsafe.configuration-cache": "false",
  "org.gradle.unsafe.isolated-projects": "false",
  "org.gradle.parallel": "false",
  "org.gradle.vfs.watch": "false",
  // Our own scripts, or a newer Gradle than the wrapper's, could set off a warning that the project makes an error.
  "org.gradle.warning.mode": "none",
  "org.gradle.java.home": INSIDE.jdk,
  "org.gradle.java.installations.auto-detect": "false",
  "org.gradle.java.installations.auto-download": "false",
};

export interface Confinement {
  program: string;
  mounts: Mount[];
  env: Record<string, string>;
  /** The folders that a classpath can name, besides the project. */
  libraries: Mount[];
  /** The folder that the build writes its records into. */
  records: string;
}

/** Prepares everything in Gradle's sandbox except the project. The copies that this needs go into `scratch`. */
export async function confine(
  context: Context,
  gradle: Gradle,
  settings: GradleSettings,
  scratch: string,
): Promise<Confinement> {
  const home = await makeDir(join(scratch, "home"));
  const records = await makeDir(join(scratch, "records"));
  const toolchains = await otherJdks(gradle, settings);
  await fillUserHome({ host: join(home, ".gradle"), path: INSIDE.userHome }, gradle, settings, toolchains);

  // A build writes to a cache of ours and not to the user's, whose jars the user's own Gradle runs unconfined.
  const ownCache = await context.cache.folder("gradle-repository", "files");
  const userCache = { host: join(settings.home, DOWNLOADS), path: join(INSIDE.userCache, basename(DOWNLOADS)) };
  const libraries = [
    { host: ownCache, path: join(INSIDE.userHome, DOWNLOADS), writable: true },
    userCache,
    { host: join(homedir(), ".m2/repository"), path: join(INSIDE.home, ".m2/repository") },
    ...[...new Set(settings.folders)].map((path) => ({ host: path, path })),
    { host: gradle.home, path: INSIDE.distribution },
  ].filter(({ host }) => existsSync(host));
  // Gradle takes many seconds to make the jars of its own API, which buildSrc and Kotlin scripts need.
  const generated = {
    host: await context.cache.folder("gradle-repository", `generated-${gradle.version}`),
    path: join(INSIDE.userHome, "caches", gradle.version, "generated-gradle-jars"),
    writable: true,
  };
  libraries.push(generated);
  for (const { path } of libraries) {
    if (isInside(INSIDE.home, path)) await makeDir(join(home, relative(INSIDE.home, path)));
  }
  return {
    program: join(INSIDE.distribution, "bin/gradle"),
    mounts: [
      { host: home, path: INSIDE.home, writable: true },
      { host: records, path: INSIDE.records, writable: true },
      ...libraries,
      ...toolchainMounts(toolchains),
      ...(await jdkMounts(context, gradle.jdk, scratch, INSIDE.jdk)),
      ...(await nameServiceMounts(scratch)),
    ],
    env: {
      ...Object.fromEntries(settings.visible.variables),
      ...(libraries.includes(userCache) ? { GRADLE_RO_DEP_CACHE: INSIDE.userCache } : {}),
      PATH: `${INSIDE.jdk}/bin:/usr/bin:/bin`,
      HOME: INSIDE.home,
      JAVA_HOME: INSIDE.jdk,
      // A run this short is over before the optimising compiler has paid for itself. Without it javac needs more stack.
      JAVA_TOOL_OPTIONS: `-XX:TieredStopAtLevel=1 -Xss16m -Duser.home=${INSIDE.home}`,
    },
    libraries,
    records,
  };
}

async function fillUserHome(
  folder: Mount,
  gradle: Gradle,
  settings: GradleSettings,
  toolchains: InstalledJdk[],
): Promise<void> {
  const { visible, initScripts, jvmOptions } = settings;
  const system = new Map([...visible.systemProperties, ...(await withKeyStores(settings.network, folder))]);
  system.set("branchmark.records", INSIDE.records);
  system.set("branchmark.jdks", [gradle.jdk, ...toolchains].map(({ feature }) => feature).join(","));
  const properties = new Map([...visible.properties, ...Object.entries(FIXED_PROPERTIES)]);
  for (const [name, value] of system) properties.set(`systemProp.${name}`, value);
  properties.set("org.gradle.java.installations.paths", [INSIDE.jdk, ...toolchains.map(({ home }) => home)].join(","));
  if (jvmOptions.length > 0) properties.set("org.gradle.jvmargs", jvmOptions.join(" "));

  const userFiles = [...initScripts, { name: "gradle.properties", text: formatProperties(properties) }];
  const files = [...userFiles.map(({ name }) => name), "private.json"].map((name) => join(folder.path, name));
  const hidden = { name: "private.json", text: JSON.stringify({ values: Object.fromEntries(settings.hidden), files }) };
  for (const { name, text } of [...userFiles, hidden]) await writeReadable(join(folder.host, name), text);
  // Gradle runs init scripts in the order of their names, and ours come after the user's.
  for (const name of await listIfPresent(INIT_SCRIPTS))
    await writeReadable(join(folder.host, "init.d", `~branchmark-${name}`), await readFile(join(INIT_SCRIPTS, name)));
}

/** One JDK of each version other than the one that Gradle runs on. */
async function otherJdks({ jdk }: Gradle, settings: GradleSettings): Promise<InstalledJdk[]> {
  const named = await Promise.all(settings.toolchains.map((path) => readJdk(path.trim())));
  const jdks = [...named.filter((found) => found !== undefined), ...(await installedJdks())];
  const others = jdks.filter(({ feature }) => feature !== jdk.feature);
  return distinctBy(others, ({ feature }) => feature);
}

/** The sandbox has `/usr` already. Debian keeps a JDK's configuration in `/etc`. */
function toolchainMounts(jdks: InstalledJdk[]): Mount[] {
  const paths = jdks.map(({ home, feature }) => (isInside("/usr", home) ? `/etc/java-${feature}-openjdk` : home));
  return paths.filter((path) => existsSync(path)).map((path) => ({ host: path, path }));
}

/**
 * Translates a path that Gradle reported to this machine's. It is undefined for a file that is missing or that Gradle
 * itself could not see, since a script can name any file.
 */
export function onHost(reported: string, projectDir: string, libraries: Mount[]): string | undefined {
  const visible = [...[projectDir, "/usr"].map((path) => ({ host: path, path })), ...libraries];
  const mount = visible.find(({ path }) => isInside(path, resolve(projectDir, reported)));
  if (!mount) return undefined;
  const path = join(mount.host, relative(mount.path, resolve(projectDir, reported)));
  return existsSync(path) && isInside(realpathSync(mount.host), realpathSync(path)) ? path : undefined;
}
