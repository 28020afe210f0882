import { existsSync } from "node:fs";
import { constants } from "node:os";
import { posix } from "node:path";
import { z } from "zod";
import type { Context } from "../../../core/context.js";
import type { Ending, Mount } from "../../../core/sandbox.js";
import { enteredIn } from "../../../execution/journal.js";
import type { TestLimits, TestRun } from "../../../execution/project.js";
import { readCalls, UNCHANGED, type Watch } from "../../../execution/watching.js";
import { describeEnding } from "../../../sandbox/exec.js";
import { isInside } from "../../../support/files.js";
import { shellQuote } from "../../../support/text.js";
import { librariesIn, type SourceSet, setsIn, type TestSettings } from "../build/layout.js";
import { type JavaBuild, scratchOf } from "./build.js";
import { type Classes, classFolder, inSandbox } from "./compiler.js";
import { type Framework, preparedFramework } from "./framework.js";
import { COMPILES_EARLY, Jvm, LARGE_PAGES, type Request } from "./jvm.js";
import { type KeptJunit, SAMPLE_CLASS } from "./kept-junit.js";
import { BLIND_JAVA, launcherMounts, PLAIN_JAVA } from "./launcher.js";

export type TestSet = SourceSet & { tests: TestSettings };

/** The runner keeps to a run's limits itself. It is killed if it has not answered this long after them. */
const GRACE_SECONDS = 30;
const AGENT_LIBRARY = "lib/libinstrument.so";
/**
 * Verifying classes takes a third of a short run. Making tasks skips it, since each task is later confirmed in the same
 * way as a submission.
 */
const UNVERIFIED = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"];
/** A JVM that runs one test is gone before most of what it would compile is called again. */
const SHORT_LIVED = ["-XX:CompileThresholdScaling=5"];
const REHEARSAL_LIMITS = { cpuSeconds: 60, wallSeconds: 300 };
const KILLED = 128 + constants.signals.SIGKILL;
const MAX_REASON_LENGTH = 500;
const MOCKING_AGENT = /byte-buddy-agent|jmockit|mockk-agent/;

/** A test shares the process that writes this, so it is checked like any input. */
const Reply = z
  .discriminatedUnion("ended", [
    z.object({ ended: z.literal("timeout") }),
    z.object({ ended: z.literal("crashed"), reason: z.string().transform((text) => text.slice(0, MAX_REASON_LENGTH)) }),
    z.object({
      ended: z.literal("finished"),
      cpuMillis: z.number(),
      skipped: z.int(),
      entered: z.array(z.int()),
      tests: z.array(
        z.object({
          selected: z.string(),
          name: z.string(),
          entered: z.array(z.int()),
          declaredIn: z.array(z.string()).default([]),
          failure: z
            .object({
              type: z.string(),
              message: z.string(),
              stack: z.string(),
              cause: z.enum(["null", "bounds", "loading", "memory", "time", "other"]),
            })
            .optional(),
        }),
      ),
    }),
  ])
  .and(z.object({ millis: z.number(), output: z.string(), reusable: z.boolean() }));

const Lines = z.object({ lines: z.array(z.string()) });

export interface RunRequest {
  /** Test files by the binary name of their class. */
  selected: ReadonlyMap<string, string>;
  only?: string;
  /** Tests to leave out, each as `CLASS#METHOD`. */
  skipped?: string[];
  /** Classes that stand in for those on the classpath. */
  classes: Classes;
  probes: "none" | "traced" | "blind";
  /** Only for a blind run. `others` are the watched forms of the classes that the twins leave as they are. */
  watch?: Watch & { others: Classes };
  limits: TestLimits;
}

export interface RunOutcome {
  result: TestRun;
  /** Whether the JVM can take another run. */
  reusable: boolean;
  /** Whether the JVM was killed, which may not be the test's doing. */
  killed?: boolean;
}

/** A Java agent can read the code of a loaded class, so one is allowed only where a mocking library is built on it. */
function needsAgent({ tests }: TestSet): boolean {
  return librariesIn(tests.classpath).some((library) => MOCKING_AGENT.test(library));
}

/** Where a set's tests run, and whether that lies in the build's output, which a new sandbox lacks. */
function workingFolder({ module, tests }: TestSet): { path: string; isOutput: boolean } {
  const folder = tests.folder ?? module;
  const output = posix.join(module, "target");
  if (!isInside(output, folder)) return { path: posix.join("/project", folder), isOutput: false };
  return { path: posix.join(scratchOf(module), posix.relative(output, folder)), isOutput: true };
}

/** Where a set's classes lie in its build's output. The runner puts a link there. */
const outputOf = ({ module, role }: SourceSet): string =>
  posix.join(scratchOf(module), role === "test" ? "test-classes" : "classes");

export interface RunnerOptions {
  signal?: AbortSignal;
  /** A resident runner is for making tasks. It runs only the project's own tests. */
  resident?: boolean;
  blind?: boolean;
}

/** Starts a JVM for one set's tests. `dir` is laid out like a build, and the tests can read all of it. */
export async function startRunner(
  context: Context,
  build: JavaBuild,
  set: TestSet,
  dir: string,
  options: RunnerOptions,
): Promise<Jvm> {
  const framework = await context.shared(`java framework ${build.id} ${set.name}`, () =>
    preparedFramework(context, build, junitOf(build, set), (unarchived, mounts) =>
      rehearse(context, build, set, unarchived, mounts),
    ),
  );
  return startWith(context, build, set, dir, { ...options, framework, mounts: [] });
}

const junitOf = (build: JavaBuild, set: TestSet): KeptJunit => build.junit[set.name] ?? { jars: [], packages: [] };

/** Runs the sample test as a blind run would, with none of the project's own options. */
async function rehearse(
  context: Context,
  build: JavaBuild,
  { tests, ...set }: TestSet,
  framework: Framework,
  mounts: Mount[],
): Promise<void> {
  const plain = { ...set, tests: { classpath: tests.classpath, files: [], jvmOptions: [] } };
  const jvm = await startWith(context, build, plain, build.dir, { blind: true, framework, mounts });
  const selected = new Map([[SAMPLE_CLASS, ""]]);
  const watch = { ...UNCHANGED, others: new Map() };
  const request = { selected, classes: new Map(), probes: "blind", watch, limits: REHEARSAL_LIMITS } as const;
  await runTests(jvm, build, plain, request).finally(() => jvm.close());
}

async function startWith(
  context: Context,
  build: JavaBuild,
  set: TestSet,
  dir: string,
  { signal, resident, blind, framework, mounts }: RunnerOptions & { framework: Framework; mounts: Mount[] },
): Promise<Jvm> {
  const { layout, runtime } = build;
  const links = new Map(layout.sets.map((each) => [outputOf(each), classFolder(each.name)]));
  const used = [set.name, ...setsIn(set.tests.classpath)];
  const outputs = used.flatMap((name) => layout.sets.filter((each) => each.name === name).map(outputOf));
  const libraries = set.tests.classpath.filter((entry) => "library" in entry).map(inSandbox);
  // A test may ask the JVM's own loader for a resource. That loader takes only the folders that are there at its start.
  const classpath = [...framework.classpath, ...outputs, ...libraries];
  const folder = workingFolder(set);
  const made = [...outputs, ...(folder.isOutput ? [folder.path] : [])].map(shellQuote).join(" ");
  // Before JDK 21, no option keeps a process from loading an agent into itself, so the library that does it is hidden.
  // A blind run needs that library for our own agent, which then bars the others.
  const barsAgents = !blind && !needsAgent(set) && existsSync(posix.join(layout.jdk.home, AGENT_LIBRARY));
  return Jvm.start(context, {
    jdk: layout.jdk,
    program: [
      "sh",
      "-c",
      `mkdir -p ${made} && cd "$0" && exec "$@"`,
      folder.path,
      ...(blind ? BLIND_JAVA : PLAIN_JAVA),
    ],
    args: [
      ...["-Xmx1g", "-Xmn64m", LARGE_PAGES, "-ea", "-XX:-OmitStackTraceInFastThrow"],
      `-Dbasedir=${posix.join("/project", set.module)}`,
      ...framework.options,
      ...(resident ? [...UNVERIFIED, COMPILES_EARLY] : SHORT_LIVED),
      ...set.tests.jvmOptions,
      ...["-cp", classpath.join(":"), "branchmark.runner.Main"],
    ],
    mounts: [
      { host: runtime.dir, path: "/runtime" },
      { host: layout.libraries, path: "/libraries" },
      { host: dir, path: "/build" },
      { host: posix.join(dir, "project"), path: "/project" },
      framework.mount,
      ...mounts,
      ...(await launcherMounts(context, layout.jdk)),
      ...(barsAgents ? [{ host: posix.join(runtime.dir, "empty"), path: `/jdk/${AGENT_LIBRARY}` }] : []),
    ],
    env: { ...set.tests.environment, PATH: "/usr/bin:/jdk/bin", JAVA_HOME: "/jdk" },
    hello: {
      keptPackages: junitOf(build, set).packages,
      driver: `/build/drivers/${set.name}`,
      links: [...links].map(([path, to]) => ({ path, to })),
      loadsAhead: resident ? 1 : undefined,
    },
    signal,
  });
}

function encodeRequest(build: JavaBuild, set: TestSet, request: RunRequest): Request {
  const { selected, only, skipped = [], classes, probes, watch, limits } = request;
  const entries = [{ set: set.name }, ...set.tests.classpath];
  const usedSets = setsIn(entries);
  const production = build.layout.sets.filter(({ name, role }) => role === "production" && usedSets.includes(name));
  const tracedFolders = probes === "traced" ? production.map(({ name }) => `/build/traced/${name}`) : [];
  const probeCounts = { none: 0, blind: 1, traced: build.functions.length };
  return {
    testClasses: [...selected.keys()],
    only,
    skipped,
    runsNested: set.tests.runsNested ? 1 : undefined,
    classes: Object.fromEntries(classes),
    watch: watch && { ...watch, others: Object.fromEntries(watch.others) },
    classpath: [...tracedFolders, ...entries.map(inSandbox)],
    functions: probeCounts[probes],
    barsAgents: needsAgent(set) ? undefined : 1,
    cpuMillis: limits.cpuSeconds * 1000,
    wallMillis: limits.wallSeconds * 1000,
  };
}

function crashed(reason: string, millis: number, output = ""): RunOutcome {
  return { result: { ended: "crashed", reason, millis, output }, reusable: false };
}

/** The outcome of a run whose JVM ended before it replied. */
function lostOutcome(ending: Ending, millis: number): RunOutcome {
  if (ending.ended === "timeout") return { result: { ended: "timeout", millis, output: "" }, reusable: false };
  const killed = ending.ended === "exited" && ending.code === KILLED;
  return { ...crashed(`The JVM ${describeEnding(ending)} before the tests were over.`, millis), killed };
}

export async function runTests(jvm: Jvm, build: JavaBuild, set: TestSet, request: RunRequest): Promise<RunOutcome> {
  const started = performance.now();
  const answer = await jvm.ask<unknown>(encodeRequest(build, set, request), request.limits.wallSeconds + GRACE_SECONDS);
  const waitedMillis = performance.now() - started;
  if ("lost" in answer) return lostOutcome(answer.lost, waitedMillis);
  const reply = Reply.safeParse(answer.reply).data;
  if (!reply) return crashed("The runner's record is damaged.", waitedMillis);
  const { reusable, ...run } = reply;
  if (run.ended !== "finished") return { result: run, reusable: false };

  const lines = request.probes === "blind" ? await linesOf(jvm) : [];
  if (!lines) return { ...crashed("The runner's journal is lost.", run.millis, run.output), killed: true };
  const tests = run.tests.map(({ selected: name, declaredIn, ...test }) => ({
    ...test,
    file: request.selected.get(name) ?? "",
    declaredIn: declaredIn.flatMap((declaring) => testFileOf(build, declaring)),
  }));
  const ranOutOfMemory = tests.some((test) => test.failure?.cause === "memory");
  if (ranOutOfMemory) return crashed("A test ran out of memory.", run.millis, run.output);
  const entered = [...new Set([...run.entered, ...enteredIn(lines)])];
  return { result: { ...run, tests, entered, calls: readCalls(lines) }, reusable };
}

/** What the JVMs of the last blind run sent back, in order. `java_relay.py` answers this. */
async function linesOf(jvm: Jvm): Promise<string[] | undefined> {
  const answer = await jvm.ask({}, GRACE_SECONDS);
  return "reply" in answer ? Lines.safeParse(answer.reply).data?.lines : undefined;
}

function testFileOf({ testCode }: JavaBuild, binaryName: string): string[] {
  return testCode.get(binaryName.replaceAll(".", "/"))?.map(({ path }) => path) ?? [];
}
