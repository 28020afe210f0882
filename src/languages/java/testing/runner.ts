import { existsSync } from "node:fs";
import { constants } from "node:os";
import { posix } from "node:path";
import { z } from "zod";
import type { Context } from "../../../core/context.js";
import { enteredIn } from "../../../execution/journal.js";
import type { TestLimits, TestRun } from "../../../execution/project.js";
import { readCalls, type Watch } from "../../../execution/watching.js";
import { describeEnding } from "../../../sandbox/exec.js";
import type { SourceSet, TestSettings } from "../build/layout.js";
import { type JavaBuild, scratchOf } from "./build.js";
import { type Classes, classFolder, inSandbox } from "./compiler.js";
import { Jvm } from "./jvm.js";
import { BLIND_JAVA, launcherMounts, PLAIN_JAVA } from "./launcher.js";

export type TestSet = SourceSet & { tests: TestSettings };

const GRACE_SECONDS = 30;
const AGENT_LIBRARY = "lib/libinstrument.so";
/** Verifying classes is a third of a short run. Making tasks does without, since each is confirmed as a submission is. */
const UNVERIFIED = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"];
const KILLED = 128 + constants.signals.SIGKILL;

/** A test shares the process that writes this, so it is checked like any input. */
const Reply = z
  .discriminatedUnion("ended", [
    z.object({ ended: z.literal("timeout") }),
    z.object({ ended: z.literal("crashed"), reason: z.string().transform((text) => text.slice(0, 500)) }),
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
  /** They stand in for those on the classpath. */
  classes: Classes;
  probes: "none" | "traced" | "blind";
  /** Only for a blind run. `others` are the watched forms of the classes that the twins leave as they are. */
  watch?: Watch & { others: Classes };
  limits: TestLimits;
}

/** An agent can read the code of a loaded class, so one is allowed only where a mocking library is built on it. */
const needsAgent = ({ tests }: TestSet): boolean =>
  tests.classpath.some((entry) => "library" in entry && /byte-buddy-agent|jmockit|mockk-agent/.test(entry.library));

/** Starts a JVM for one set's tests. `dir` is laid out like a build, and the tests can read all of it. */
export async function startRunner(
  context: Context,
  { layout, runtime }: JavaBuild,
  set: TestSet,
  dir: string,
  { signal, verify = true, blind = false }: { signal?: AbortSignal; verify?: boolean; blind?: boolean },
): Promise<Jvm> {
  const links = layout.sets.map(({ name, module, role }) => ({
    path: posix.join(scratchOf(module), role === "test" ? "test-classes" : "classes"),
    to: classFolder(name),
  }));
  const cwd = posix.join("/project", set.module);
  // Before JDK 21, no option keeps a process from loading an agent into itself. In blind runs, our own agent does.
  const barsAgents = !blind && !needsAgent(set) && existsSync(posix.join(layout.jdk.home, AGENT_LIBRARY));
  return Jvm.start(context, {
    jdk: layout.jdk,
    program: blind ? BLIND_JAVA : PLAIN_JAVA,
    args: [
      ...["-Xmx1g", "-Xmn64m", "-ea", "-XX:-OmitStackTraceInFastThrow", `-Dbasedir=${cwd}`],
      ...(verify ? [] : UNVERIFIED),
      ...set.tests.jvmOptions,
      ...["-cp", "/runtime/classes:/runtime/asm/*", "branchmark.runner.Main"],
    ],
    mounts: [
      { host: runtime.dir, path: "/runtime" },
      { host: layout.libraries, path: "/libraries" },
      { host: dir, path: "/build" },
      { host: posix.join(dir, "project"), path: "/project" },
      ...(await launcherMounts(context, layout.jdk)),
      ...(barsAgents ? [{ host: posix.join(runtime.dir, "empty"), path: `/jdk/${AGENT_LIBRARY}` }] : []),
    ],
    cwd,
    env: { PATH: "/usr/bin:/jdk/bin", JAVA_HOME: "/jdk" },
    hello: {
      libraries: set.tests.classpath.filter((entry) => "library" in entry).map(inSandbox),
      driver: `/build/drivers/${set.name}`,
      links: [...new Map(links.map((link) => [link.path, link])).values()],
    },
    signal,
  });
}

export async function runTests(
  jvm: Jvm,
  build: JavaBuild,
  set: TestSet,
  { selected, only, classes, probes, watch, limits }: RunRequest,
): Promise<{ result: TestRun; reusable: boolean; killed?: boolean }> {
  const entries = [{ set: set.name }, ...set.tests.classpath];
  const traced = build.layout.sets.filter(
    ({ name, role }) => role === "production" && entries.some((entry) => "set" in entry && entry.set === name),
  );
  const started = performance.now();
  const answer = await jvm.ask<unknown>(
    {
      testClasses: [...selected.keys()],
      only,
      classes: Object.fromEntries(classes),
      watch: watch && { ...watch, others: Object.fromEntries(watch.others) },
      classpath: [
        ...(probes === "traced" ? traced.map(({ name }) => `/build/traced/${name}`) : []),
        ...entries.map(inSandbox),
      ],
      functions: { none: 0, blind: 1, traced: build.functions.length }[probes],
      barsAgents: needsAgent(set) ? undefined : 1,
      cpuMillis: limits.cpuSeconds * 1000,
      wallMillis: limits.wallSeconds * 1000,
    },
    limits.wallSeconds + GRACE_SECONDS,
  );
  const reply = "reply" in answer ? Reply.safeParse(answer.reply).data : undefined;
  if (!reply) {
    const common = { millis: performance.now() - started, output: "" };
    const lost = "lost" in answer ? answer.lost : undefined;
    const reason = lost
      ? `The JVM ${describeEnding(lost)} before the tests were over.`
      : "The runner's record is damaged.";
    const result: TestRun =
      lost?.ended === "timeout" ? { ended: "timeout", ...common } : { ended: "crashed", reason, ...common };
    return { result, reusable: false, killed: lost?.ended === "exited" && lost.code === KILLED };
  }
  const { reusable, ...run } = reply;
  if (run.ended !== "finished") return { result: run, reusable: false };
  const lines = probes === "blind" ? await linesOf(jvm) : [];
  if (!lines)
    return {
      result: { ...run, ended: "crashed", reason: "The runner's journal is lost." },
      reusable: false,
      killed: true,
    };
  const entered = [...new Set([...run.entered, ...enteredIn(lines)])];
  const tests = run.tests.map(({ selected: name, declaredIn, ...test }) => ({
    ...test,
    file: selected.get(name) ?? "",
    declaredIn: declaredIn.flatMap((declaring) => testFileOf(build, declaring)),
  }));
  const exhausted = tests.some((test) => test.failure?.cause === "memory");
  if (!exhausted) return { result: { ...run, tests, entered, calls: readCalls(lines) }, reusable };
  const { millis, output } = run;
  return { result: { ended: "crashed", reason: "A test ran out of memory.", millis, output }, reusable: false };
}

/** What the JVMs of the last blind run sent back, in order. `java_runner.py` answers this. */
async function linesOf(jvm: Jvm): Promise<string[] | undefined> {
  const answer = await jvm.ask({}, GRACE_SECONDS);
  return "reply" in answer ? Lines.safeParse(answer.reply).data?.lines : undefined;
}

function testFileOf({ units, layout }: JavaBuild, binaryName: string): string[] {
  const name = binaryName.replaceAll(".", "/");
  return layout.sets.flatMap(({ role, files }) =>
    role === "test" ? files.filter((path) => units.get(path)?.classes.includes(name)) : [],
  );
}
