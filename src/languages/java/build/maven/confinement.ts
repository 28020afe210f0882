import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Context } from "../../../../core/context.js";
import type { Mount } from "../../../../core/sandbox.js";
import { BranchmarkError } from "../../../../support/errors.js";
import { isInside, makeDir, writeReadable } from "../../../../support/files.js";
import type { InstalledJdk } from "../installed.js";
import { copyThroughLinks } from "../jdk.js";
import { jdkMounts, nameServiceMounts, withKeyStores } from "../network.js";
import type { BuildRecord, Element } from "./records.js";
import type { MavenSettings } from "./settings.js";

/** In Maven's sandbox, everything but the project lies under this folder. */
export const MAVEN_FOLDER = "/maven";
/** The paths inside Maven's sandbox. */
export const INSIDE = {
  /** Copies that are made for one run. */
  copies: `${MAVEN_FOLDER}/run`,
  jdk: `${MAVEN_FOLDER}/jdk`,
  extension: `${MAVEN_FOLDER}/extension`,
  /** Where the extension reads its request and writes its answer. */
  exchange: `${MAVEN_FOLDER}/exchange`,
  repository: `${MAVEN_FOLDER}/repository`,
  userRepository: `${MAVEN_FOLDER}/user-repository`,
};

/** These lie under `INSIDE.copies`. The extension removes them all before a pom is read. */
const SETTINGS_FILES = {
  user: "home/.m2/settings.xml",
  security: "home/.m2/settings-security.xml",
  global: "maven/conf/settings.xml",
} as const;
const OPTIONS_FILE = "jvm-options";
/**
 * A run this short is over before the optimising compiler has paid for itself. The quick one makes larger frames, so
 * javac gets a stack that holds whatever it compiles for the user.
 */
const QUICK_START = ["-XX:TieredStopAtLevel=1", "-Xss256m"];

const REPOSITORY = ["maven-repository", "files"] as const;

/** A build writes here and not to the user's repository, whose jars the user's own Maven runs unconfined. */
const ownRepository = ({ cache }: Context): string => join(cache.dir, ...REPOSITORY);

export interface Confinement {
  program: string;
  mounts: Mount[];
  env: Record<string, string>;
}

/** Prepares everything in Maven's sandbox except the project. The copies that this needs go into `scratch`. */
export async function confine(
  context: Context,
  { home, jdk, settings }: { home: string; jdk: InstalledJdk; settings: MavenSettings },
  scratch: string,
): Promise<Confinement> {
  const copies = await makeDir(join(scratch, "run"));
  await makeDir(join(copies, "home"));
  await makeDir(join(copies, "maven"));
  for (const part of ["bin", "boot", "conf/logging", "lib"])
    await copyThroughLinks(join(home, part), join(copies, "maven", part));
  for (const part of ["user", "security", "global"] as const) {
    const text = settings[part];
    if (text !== undefined) await writeReadable(join(copies, SETTINGS_FILES[part]), text);
  }
  const options = await jvmOptions(settings, copies);
  const optionLines = options.map((option) => `${JSON.stringify(option)}\n`);
  await writeReadable(join(copies, OPTIONS_FILE), optionLines.join(""));

  const userFolders = [
    { host: settings.repository, path: INSIDE.userRepository },
    ...settings.folders.map((host) => ({ host, path: resolve(host) })),
  ];
  return {
    program: join(INSIDE.copies, "maven/bin/mvn"),
    mounts: [
      ...userFolders.filter(({ host }) => existsSync(host)),
      { host: copies, path: INSIDE.copies, writable: true },
      { host: await context.cache.folder(...REPOSITORY), path: INSIDE.repository, writable: true },
      ...(await jdkMounts(context, jdk, scratch, INSIDE.jdk)),
      ...(await nameServiceMounts(scratch)),
    ],
    env: {
      PATH: `${INSIDE.jdk}/bin:${INSIDE.copies}/maven/bin:/usr/bin:/bin`,
      JAVA_HOME: INSIDE.jdk,
      MAVEN_OPTS: `@${join(INSIDE.copies, OPTIONS_FILE)}`,
      MAVEN_SKIP_RC: "true",
    },
  };
}

async function jvmOptions(settings: MavenSettings, copies: string): Promise<string[]> {
  const properties = await withKeyStores(settings.properties, { host: copies, path: INSIDE.copies });
  const hidden = [...Object.values(SETTINGS_FILES), OPTIONS_FILE].map((file) => join(INSIDE.copies, file));
  properties.set("user.home", join(INSIDE.copies, "home"));
  properties.set("branchmark.settingsFiles", hidden.join(":"));
  properties.set("branchmark.userRepository", INSIDE.userRepository);
  const definitions = [...properties].map(([name, value]) => `-D${name}=${value}`);
  return [...QUICK_START, ...settings.memoryOptions, ...definitions];
}

/**
 * Translates a classpath that Maven reported to the paths of this machine. An element that Maven itself could not see is
 * dropped, since a pom can name any file.
 */
export function onHost(context: Context, projectDir: string, elements: Element[]): Element[] {
  const repository = realpathSync(ownRepository(context));
  return elements.flatMap((element) => {
    const isFetched = isInside(INSIDE.repository, element.path);
    const path = isFetched ? join(repository, relative(INSIDE.repository, element.path)) : resolve(element.path);
    const real = existsSync(path) ? realpathSync(path) : path;
    const wasVisible = [repository, projectDir, "/usr"].some((folder) => isInside(folder, real));
    return wasVisible ? [{ ...element, path }] : [];
  });
}

/** Translates a record's classpaths with `onHost`. Throws if the build's own files do not all lie in the project. */
export function withHostPaths(context: Context, projectDir: string, record: BuildRecord): BuildRecord {
  const roots = record.type === "compilation" ? Object.entries(record.sources) : [];
  const sources = roots.flatMap(([root, names]) => names.map((name) => join(root, name)));
  const paths = [record.module, record.buildFolder, record.output, ...sources];
  const outside = paths.find((path) => !isInside(projectDir, path));
  if (outside !== undefined)
    throw new BranchmarkError(
      `The build uses ${outside}, which is outside the source. Make the source a folder that holds it.`,
    );
  const classpath = onHost(context, projectDir, record.classpath);
  if (record.type === "tests" || !record.processorPath) return { ...record, classpath };
  return { ...record, classpath, processorPath: onHost(context, projectDir, record.processorPath) };
}
