// Most of a short run is spent on loading JUnit. So what a JVM loads of JUnit, the JDK and our runner is archived once.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { describeEnding, exec, piped, succeeded } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { makeDir, readInside, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { decodeText, lastLines } from "../../../support/text.js";
import { MiB } from "../../../support/units.js";
import type { JavaBuild } from "./build.js";
import { JVM_LIMITS, withJdk } from "./jvm.js";
import type { KeptJunit } from "./kept-junit.js";
import { AGENT } from "./launcher.js";
import { RUNNER_JARS } from "./runtime.js";

const LIFTED = "lifted.jar";
const CLASS_LIST = "classes.txt";
const ARCHIVE = "classes.jsa";
const MAX_OUTPUT_BYTES = 200 * MiB;

/** How a JVM gets our runner and the part of JUnit that stays. */
export interface Framework {
  mount: Mount;
  options: string[];
  /** The start of the JVM's classpath. */
  classpath: string[];
}

/** Runs a sample test in a JVM that has these options and mounts. */
export type Rehearsal = (framework: Framework, mounts: Mount[]) => Promise<void>;

function frameworkIn(dir: string, { jars }: KeptJunit, options: string[] = []): Framework {
  const names = jars.length > 0 ? [LIFTED, ...jars.map((_, index) => `${index}.jar`)] : [];
  return {
    mount: { host: dir, path: "/framework" },
    options: [`-Xbootclasspath/a:${AGENT}`, ...options],
    classpath: [...RUNNER_JARS, ...names.map((name) => `/framework/${name}`)],
  };
}

/** The archive holds no class of a project, and serves all projects that have the same JUnit. */
export async function preparedFramework(
  context: Context,
  build: JavaBuild,
  junit: KeptJunit,
  rehearse: Rehearsal,
): Promise<Framework> {
  const key = digestOf([build.runtime.id, junit.jars.map(({ sha256 }) => sha256)]).slice(0, 24);
  const dir = await context.cache.entry("java-frameworks", key, async (dir) => {
    await copyJunit(context, build, junit, dir);
    const listing = frameworkIn(dir, junit, [`-XX:DumpLoadedClassList=/out/${CLASS_LIST}`]);
    const classList = await outputOf(context, CLASS_LIST, (out) => rehearse(listing, [out]));
    const archive = classList && (await archived(context, build, frameworkIn(dir, junit), classList));
    // A JVM that cannot make an archive only starts more slowly.
    if (archive) await writeReadable(join(dir, ARCHIVE), archive);
  });
  const hasArchive = existsSync(join(dir, ARCHIVE));
  return frameworkIn(dir, junit, hasArchive ? [`-XX:SharedArchiveFile=/framework/${ARCHIVE}`, "-Xshare:auto"] : []);
}

/** The file `name`, as `work` leaves it in a new folder that a sandbox sees at `/out`. */
function outputOf(context: Context, name: string, work: (out: Mount) => Promise<void>): Promise<Buffer | undefined> {
  return context.cache.withScratch(async (scratch) => {
    const host = await makeDir(join(scratch, "out"));
    await work({ host, path: "/out", writable: true });
    return readInside(host, name, MAX_OUTPUT_BYTES);
  });
}

/** The JVM uses an archive only with jars of the same path, size and time, so they are kept beside it. */
async function copyJunit(context: Context, build: JavaBuild, junit: KeptJunit, dir: string): Promise<void> {
  if (junit.jars.length === 0) return;
  for (const [index, { library }] of junit.jars.entries())
    await writeReadable(join(dir, `${index}.jar`), await readFile(join(build.layout.libraries, library)));
  const lifted = await outputOf(context, LIFTED, async (out) => {
    const args = ["branchmark.runner.TimeLimits", `/out/${LIFTED}`];
    const result = await runJava(context, build, frameworkIn(dir, junit), out, args);
    if (!succeeded(result))
      throw new BranchmarkError(`Preparing JUnit ${describeEnding(result)}:\n${lastLines(result.stdout.text, 15)}`);
  });
  if (lifted) await writeReadable(join(dir, LIFTED), lifted);
}

/** Archives the listed classes. Nothing of the project is in the sandbox where that is done. */
async function archived(
  context: Context,
  build: JavaBuild,
  framework: Framework,
  classList: Buffer,
): Promise<Buffer | undefined> {
  // Newer JDKs also list what the project's loader read, each with its source.
  const lines = decodeText(classList).split("\n");
  const ours = lines.filter((line) => !line.includes(" source: "));
  let isWhole = false;
  const archive = await outputOf(context, ARCHIVE, async (out) => {
    await writeReadable(join(out.host, CLASS_LIST), ours.join("\n"));
    const args = [
      "-Xshare:dump",
      `-XX:SharedClassListFile=/out/${CLASS_LIST}`,
      `-XX:SharedArchiveFile=/out/${ARCHIVE}`,
    ];
    isWhole = succeeded(await runJava(context, build, framework, out, args));
  });
  return isWhole ? archive : undefined;
}

async function runJava(
  context: Context,
  build: JavaBuild,
  { mount, options, classpath }: Framework,
  out: Mount,
  args: string[],
): ReturnType<typeof exec> {
  const result = await exec(context.sandbox, {
    ...withJdk(build.layout.jdk, [{ host: build.runtime.dir, path: "/runtime" }, mount, out]),
    argv: piped(["/jdk/bin/java", "-Xmx1g", ...options, "-cp", classpath.join(":"), ...args]),
    limits: { ...JVM_LIMITS, wallSeconds: 600 },
    signal: context.signal,
  });
  throwIfCancelled(context.signal);
  return result;
}
