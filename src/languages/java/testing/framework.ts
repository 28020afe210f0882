// Most of a short run is spent on loading JUnit. So what a JVM loads of JUnit, the JDK and our runner is archived once.
import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { z } from "zod";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { describeEnding, exec, piped, succeeded } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { makeDir, readInside, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { lastLines } from "../../../support/text.js";
import { MiB } from "../../../support/units.js";
import type { JarReader } from "../build/jars.js";
import { type JavaLayout, librariesIn, type TestSettings } from "../build/layout.js";
import type { JavaBuild } from "./build.js";
import { JVM_LIMITS, withJdk } from "./jvm.js";
import { AGENT } from "./launcher.js";
import { RUNNER_JARS } from "./runtime.js";

const PLATFORM = /^org\/(junit\/(platform|jupiter)|opentest4j|apiguardian)\//;
const NEEDS_JUNIT_4 = /^org\/junit\/(vintage|jupiter\/migrationsupport|platform\/runner)\//;
const LIFTED = "lifted.jar";
const ARCHIVE = "classes.jsa";
const MAX_ARCHIVE_BYTES = 200 * MiB;

/** The part of JUnit that stays loaded between a set's runs. It is empty where JUnit must be loaded with the project. */
export const KeptJunit = z.object({
  jars: z.array(z.object({ library: z.string(), sha256: z.string() })),
  packages: z.array(z.string()),
});
export type KeptJunit = z.infer<typeof KeptJunit>;

/** `ownClasses` are the project's. */
export function keptJunit(layout: JavaLayout, tests: TestSettings, ownClasses: string[], read: JarReader): KeptJunit {
  const all = librariesIn(tests.classpath).map((library) => {
    const { sha256, classes } = read(join(layout.libraries, library));
    return { library, sha256, classes: [...classes].filter((name) => !name.startsWith("META-INF/")) };
  });
  const jars = all.filter(({ classes }) => classes.some((name) => PLATFORM.test(name)));
  const classes = jars.flatMap((jar) => jar.classes);
  const isMixed = classes.some((name) => !PLATFORM.test(name)) || ownClasses.some((name) => PLATFORM.test(name));
  const needsJunit4 = all.some((jar) => jar.classes.some((name) => NEEDS_JUNIT_4.test(name)));
  if (isMixed || needsJunit4) return { jars: [], packages: [] };
  return {
    jars: jars.map(({ library, sha256 }) => ({ library, sha256 })),
    packages: [...new Set(classes.map((name) => posix.dirname(name).replaceAll("/", ".")))],
  };
}

export const SAMPLE_CLASS = "branchmark.drivers.Sample";
const SAMPLE_STYLES = [
  { test: "org.junit.jupiter.api.Test", assertions: "org.junit.jupiter.api.Assertions" },
  { test: "org.junit.Test", assertions: "org.junit.Assert" },
];

/** The source of the test whose run shows which classes to archive. `available` has the classes of the libraries. */
export function sampleTest(available: Set<string>): string | undefined {
  const style = SAMPLE_STYLES.find(({ test }) => available.has(test.replaceAll(".", "/")));
  if (!style) return undefined;
  return `package branchmark.drivers;
    import static ${style.assertions}.*;
    public class Sample {
      @${style.test} public void passes() { assertTrue("a b".matches("\\\\w" + String.format("%2s", 'b'))); }
      @${style.test} public void fails() { Runnable check = () -> assertEquals(1, hashCode() * 2); check.run(); }
    }`;
}

/** How a JVM gets our runner and the part of JUnit that stays. */
export interface Framework {
  mount: Mount;
  options: string[];
  /** The start of the JVM's classpath. */
  classpath: string[];
}

/** Runs a sample test in a JVM that has these options and mounts. */
export type Rehearsal = (framework: Framework, mounts: Mount[]) => Promise<void>;

/** The archive holds no class of a project, and serves all projects that have the same JUnit. */
export async function preparedFramework(
  context: Context,
  build: JavaBuild,
  { jars }: KeptJunit,
  rehearse: Rehearsal,
): Promise<Framework> {
  const names = jars.map((_, index) => `${index}.jar`);
  const ours = jars.length > 0 ? [LIFTED, ...names] : [];
  const classpath = [...RUNNER_JARS, ...ours.map((name) => `/framework/${name}`)];
  const at = (dir: string, options: string[]): Framework => ({
    mount: { host: dir, path: "/framework" },
    options: [`-Xbootclasspath/a:${AGENT}`, ...options],
    classpath,
  });

  const key = digestOf([build.runtime.id, jars.map(({ sha256 }) => sha256)]).slice(0, 24);
  const dir = await context.cache.entry("java-frameworks", key, (dir) =>
    context.cache.withScratch(async (scratch) => {
      const out = { host: await makeDir(join(scratch, "out")), path: "/out", writable: true };
      const java = (args: string[]): ReturnType<typeof exec> => runJava(context, build, [at(dir, []).mount, out], args);
      const keep = async (name: string): Promise<void> => {
        const bytes = await readInside(out.host, name, MAX_ARCHIVE_BYTES);
        if (bytes) await writeReadable(join(dir, name), bytes);
      };
      // The JVM uses an archive only with jars of the same path, size and time, so they are copied beside it.
      for (const [index, { library }] of jars.entries())
        await writeReadable(join(dir, `${index}.jar`), await readFile(join(build.layout.libraries, library)));
      if (jars.length > 0) {
        const result = await java(["-cp", classpath.join(":"), "branchmark.runner.TimeLimits", `/out/${LIFTED}`]);
        if (!succeeded(result))
          throw new BranchmarkError(`Preparing JUnit ${describeEnding(result)}:\n${lastLines(result.stdout.text, 15)}`);
        await keep(LIFTED);
      }
      await rehearse(at(dir, ["-XX:DumpLoadedClassList=/out/classes.txt"]), [out]);
      const dump = [
        "-Xshare:dump",
        "-XX:SharedClassListFile=/out/classes.txt",
        `-XX:SharedArchiveFile=/out/${ARCHIVE}`,
      ];
      // A JVM that cannot make an archive only starts more slowly.
      if (succeeded(await java([...at(dir, dump).options, "-cp", classpath.join(":")]))) await keep(ARCHIVE);
    }),
  );
  return at(dir, [`-XX:SharedArchiveFile=/framework/${ARCHIVE}`, "-Xshare:auto"]);
}

async function runJava(context: Context, build: JavaBuild, mounts: Mount[], args: string[]): ReturnType<typeof exec> {
  const result = await exec(context.sandbox, {
    ...withJdk(build.layout.jdk, [{ host: build.runtime.dir, path: "/runtime" }, ...mounts]),
    argv: piped(["/jdk/bin/java", "-Xmx1g", ...args]),
    limits: { ...JVM_LIMITS, wallSeconds: 600 },
    signal: context.signal,
  });
  throwIfCancelled(context.signal);
  return result;
}
