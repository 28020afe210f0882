import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { describeEnding, exec, succeeded } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { isInside, makeDir, readInside, readLimited, writeReadable } from "../../../support/files.js";
import { packageFile } from "../../../support/package-files.js";
import { lastLines } from "../../../support/text.js";
import { MiB } from "../../../support/units.js";
import type { InstalledJdk } from "./installed.js";
import { portableJdk } from "./jdk.js";
import { BUILD_LIMITS } from "./network.js";

const PROGRAMS = { junit4: "JUnit4Tests.java", platform: "PlatformTests.java" };
const FILTERS = [
  "includeTags",
  "excludeTags",
  "includeEngines",
  "excludeEngines",
  "includeCategories",
  "excludeCategories",
] as const;
/** These could keep the JVM from compiling our program, or from writing its list. */
const ONLY_FOR_TESTS = /^-(Xm[nsx]|Xss|Djava\.security\.)/;
const FOLDER = "/discovery";
const MAX_LIST_BYTES = 256 * MiB;

/** The compiled tests of one module. All paths are this machine's. */
export interface Discovery {
  jdk: InstalledJdk;
  /** The copy of the project in which the build ran. */
  built: string;
  /** Where the tests would run. */
  folder: string;
  framework: keyof typeof PROGRAMS;
  classpath: string[];
  /** The classes to look at, by their binary names. */
  classes: string[];
  filters: Partial<Record<(typeof FILTERS)[number], string[]>>;
  jvmOptions: string[];
}

export interface DiscoveredTest {
  /** The one of `classes` in which it was found. */
  candidate: string;
  /** `CLASS#METHOD`. The method is empty where only a run would tell it. */
  name: string;
  /** Whether the filters let it run. */
  isSelected: boolean;
}

/**
 * Has the project's own JUnit list its tests, in a sandbox with no network. The program is given a folder with a file
 * for the classes and for each filter, one item a line. It writes `tests` there, one `DiscoveredTest` a line.
 */
export function discoverTests(context: Context, discovery: Discovery): Promise<DiscoveredTest[]> {
  const { built, folder, framework, classpath, classes, filters, jvmOptions } = discovery;
  return context.cache.withScratch(async (scratch) => {
    const exchange = await makeDir(join(scratch, "exchange"));
    const write = (name: string, lines: string[] = []): Promise<void> =>
      writeReadable(join(exchange, name), lines.map((line) => `${line}\n`).join(""));
    const program = PROGRAMS[framework];
    const text = await readLimited(packageFile(`runtime/gradle/discovery/${program}`), MiB);
    await writeReadable(join(exchange, program), text);
    await write("classes", classes);
    for (const name of FILTERS) await write(name, filters[name]);
    const fitting = jvmOptions.filter((option) => !ONLY_FOR_TESTS.test(option));
    const options = ["-XX:TieredStopAtLevel=1", "-Xss16m", ...fitting, "-cp", classpath.join(":")];
    // A JVM that runs a source file wants to be told its level before it allows previews.
    if (jvmOptions.includes("--enable-preview")) options.push("--source", String(discovery.jdk.feature));
    await write(
      "options",
      options.map((option) => JSON.stringify(option)),
    );

    const jars = [...new Set(classpath)].filter((path) => !isInside(built, path) && !isInside("/usr", path));
    const result = await exec(context.sandbox, {
      argv: ["/jdk/bin/java", `@${FOLDER}/options`, join(FOLDER, program), FOLDER],
      root: "toolchain",
      mounts: [
        { host: (await portableJdk(context, discovery.jdk)).home, path: "/jdk" },
        { host: exchange, path: FOLDER, writable: true },
        ...[built, ...jars].map((path) => ({ host: path, path })),
      ],
      cwd: folder,
      limits: { ...BUILD_LIMITS, cpuSeconds: 1200 },
      signal: context.signal,
    });
    throwIfCancelled(context.signal);
    const listed = succeeded(result) ? await readInside(exchange, "tests", MAX_LIST_BYTES) : undefined;
    if (!listed) {
      const output = lastLines(result.stdout.text + result.stderr.text, 20);
      throw new BranchmarkError(`JUnit cannot list the tests: it ${describeEnding(result)}.\n${output}`);
    }
    const lines = listed.toString().split("\n").filter(Boolean);
    return lines.map((line) => {
      const [candidate = "", name = "", isSelected] = line.split("\t");
      return { candidate, name, isSelected: isSelected === "true" };
    });
  });
}
