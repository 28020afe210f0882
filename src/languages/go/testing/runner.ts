import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { z } from "zod";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { enteredIn } from "../../../execution/journal.js";
import type { TestFailure, TestLimits, TestResult, TestRun } from "../../../execution/project.js";
import { readCalls } from "../../../execution/watching.js";
import { describeEnding } from "../../../sandbox/exec.js";
import { GiB, MiB } from "../../../support/units.js";
import type { BuildSetup } from "../build/builder.js";
import type { Program } from "../build/compiler.js";
import { Resident } from "../resident.js";

/** Go reserves far more memory than it uses. */
const LIMITS = {
  memoryBytes: 4 * GiB,
  sparseMemory: true,
  sharedMemoryBytes: 256 * MiB,
  processes: 512,
  fileBytes: 256 * MiB,
};
const SCRATCH_FOLDERS = ["/tmp", "/dev/shm"];
/** The supervisor keeps to a run's limits itself. It is killed if it has not answered this long after them. */
const GRACE_SECONDS = 30;
/** The name of a result that belongs to no test. `runtime/go/supervisor/run.go` has it too. */
const LOADING = "(loading)";

const Failure = z.object({ type: z.string(), message: z.string(), stack: z.string() });
const Test = z.object({ name: z.string(), entered: z.array(z.int()).default([]), failure: Failure.optional() });
const Reply = z.object({
  ended: z.enum(["finished", "timeout", "crashed"]),
  reason: z.string(),
  output: z.string(),
  cpuMillis: z.number(),
  tests: z.array(Test).default([]),
  skipped: z.int(),
  lines: z.array(z.string()).default([]),
});

export interface RunRequest {
  file: string;
  only?: string;
  limits: TestLimits;
  /** In a blind run, which copy of each merged function is taken. */
  slot?: number;
  /** In a watched run, the lines that `runtime/go/watch/plan.go` reads. */
  plan?: string[];
}

export interface RunnerSetup {
  program: Program;
  /** The folder that tests see as the project. */
  tree: string;
  /** The names of the tests that are not run. */
  skipTests: string[];
  signal?: AbortSignal;
}

/** Runs one test program, again and again in one sandbox. That has neither a compiler nor the dependencies' source. */
export class Runner {
  private resident: Promise<Resident> | undefined;

  constructor(
    private readonly context: Context,
    private readonly build: BuildSetup,
    private readonly setup: RunnerSetup,
  ) {}

  async run({ file, only, limits, slot, plan }: RunRequest): Promise<TestRun> {
    const { diagnostics, tests } = this.setup.program;
    if (diagnostics) return notCompiled(file, diagnostics);
    const chosen = (tests[file] ?? []).filter((name) => only === undefined || name === only);
    const names = chosen.filter((name) => !this.setup.skipTests.includes(name));
    const skipped = chosen.length - names.length;
    if (names.length === 0) return { ...NO_TESTS, skipped };

    const dir = posix.join("/project", posix.dirname(file));
    const program = `/program/${posix.basename(dir)}.test`;
    this.resident ??= this.start(program);
    const resident = await this.resident;
    const started = performance.now();
    const request = { program, dir, file: posix.basename(file), tests: names, limits, slot, plan };
    const answer = await resident.ask(request, limits.wallSeconds + GRACE_SECONDS);
    const millis = performance.now() - started;
    if ("reply" in answer) {
      const reply = Reply.parse(answer.reply);
      return runOf(file, { ...reply, skipped: reply.skipped + skipped }, millis);
    }
    if (answer.lost.ended === "timeout") return { ended: "timeout", millis, output: "" };
    return { ended: "crashed", reason: `The test's process ${describeEnding(answer.lost)}.`, millis, output: "" };
  }

  async close(): Promise<void> {
    const resident = await this.resident?.catch(() => undefined);
    await resident?.conversation.close();
  }

  private async start(programPath: string): Promise<Resident> {
    const { tools, modules } = this.build;
    const { program, tree, signal } = this.setup;
    const zones = timeZones(modules.go.root);
    const resident = await Resident.start(this.context, "Go's test runner", {
      argv: ["/tools/supervisor", ...SCRATCH_FOLDERS],
      root: "agent",
      mounts: [
        { host: join(tools.dir, "bin/supervisor"), path: "/tools/supervisor" },
        { host: join(tools.dir, "hosts"), path: "/etc/hosts" },
        { host: program.path, path: programPath },
        { host: tree, path: "/project" },
        ...(zones ? [zones] : []),
      ],
      env: zones && { ZONEINFO: zones.path },
      limits: LIMITS,
    });
    resident.conversation.endWith(signal);
    return resident;
  }
}

/** A distribution's Go leaves the time zones to the system. */
function timeZones(goRoot: string): Mount | undefined {
  const host = [join(goRoot, "lib/time/zoneinfo.zip"), "/usr/share/zoneinfo"].find((path) => existsSync(path));
  return host === undefined ? undefined : { host, path: `/${posix.basename(host)}` };
}

const NO_TESTS = {
  ended: "finished",
  tests: [],
  skipped: 0,
  entered: [],
  millis: 0,
  cpuMillis: 0,
  output: "",
} satisfies TestRun;

function notCompiled(file: string, diagnostics: string): TestRun {
  const failure = { type: "build failed", message: diagnostics, stack: "", cause: "compile" as const };
  return { ...NO_TESTS, tests: [{ file, name: LOADING, entered: [], failure, declaredIn: [] }] };
}

function runOf(file: string, reply: z.infer<typeof Reply>, millis: number): TestRun {
  const { ended, reason, output, cpuMillis, skipped, lines } = reply;
  if (ended === "timeout") return { ended, millis, output };
  if (ended === "crashed") return { ended, reason, millis, output };
  const tests = reply.tests.map(({ name, entered, failure }): TestResult => {
    const passed = { file, name, entered: [...new Set(entered)], declaredIn: [] };
    if (!failure) return passed;
    const declaredIn = testFilesIn(`${failure.message}\n${failure.stack}\n${output}`, file);
    return { ...passed, declaredIn, failure: { ...failure, cause: causeOf(name, failure) } };
  });
  const entered = [...new Set(enteredIn(lines))];
  return { ended, tests, skipped, entered, calls: readCalls(lines), cpuMillis, millis, output };
}

/** The other test files of the package that a text names. Some frameworks print a failure's place, and do not log it. */
function testFilesIn(text: string, file: string): string[] {
  const names = [...text.matchAll(/(?<![\w.-])([\w.-]+_test\.go):\d/g)].map(([, name = ""]) => name);
  return [...new Set(names.map((name) => posix.join(posix.dirname(file), name)))].filter((path) => path !== file);
}

/** A test may recover from a panic and log it, so the runtime's words count in any failure. */
function causeOf(name: string, { message }: z.infer<typeof Failure>): TestFailure["cause"] {
  if (name === LOADING) return "loading";
  if (
    /nil pointer dereference|entry in nil map|called using nil|interface \S+ is nil|interface \{\} is nil/.test(message)
  )
    return "null";
  return /runtime error: (index|slice bounds) out of range/.test(message) ? "bounds" : "other";
}
