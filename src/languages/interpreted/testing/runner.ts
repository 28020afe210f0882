import { z } from "zod";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { enteredIn } from "../../../execution/journal.js";
import { inTurn, type Selection, type TestRun } from "../../../execution/project.js";
import { readCalls, type Watch } from "../../../execution/watching.js";
import { describeEnding } from "../../../sandbox/exec.js";
import type { CompiledFiles } from "./compiled-files.js";
import type { Interpreter, RunnableCode } from "./interpreter.js";
import { Resident } from "./resident.js";

/**
 * The runner keeps to a run's limits itself, and leaves out the time that it takes to start and to compile. It is killed
 * if it has not answered this long after them.
 */
const GRACE_SECONDS = 180;

export interface RunRequest extends Selection {
  /** The code to load in place of the project's files, by their paths. */
  code: Record<string, RunnableCode>;
  /** A folder with more such code. A file is read from it when it is loaded, so a run pays only for what it uses. */
  codeFolder?: string;
  mode: "plain" | "traced" | "blind";
  /** In a blind run, whether the first side of each switch is taken. */
  first?: boolean;
  /** Only for a blind run of watched code. */
  watch?: Watch;
  /** Whether somebody will read the failures. */
  explain: boolean;
  /** Is given to a new runner, and gets what the run compiles. */
  compiled?: CompiledFiles;
}

const Entered = z.array(z.int());
const Failure = z.object({ type: z.string(), message: z.string(), stack: z.string(), loading: z.boolean() });
const Test = z.object({
  file: z.string(),
  name: z.string(),
  entered: Entered,
  failure: Failure.optional(),
  declaredIn: z.array(z.string()).default([]),
});
const Reply = z
  .discriminatedUnion("ended", [
    z.object({
      ended: z.literal("finished"),
      cpuMillis: z.number(),
      tests: z.array(Test),
      skipped: z.int(),
      entered: Entered,
      /** What the run's processes and threads sent back, in order. */
      lines: z.array(z.string()).default([]),
      compiled: z.record(z.string(), z.string()).default({}),
    }),
    z.object({ ended: z.literal("timeout") }),
    z.object({ ended: z.literal("crashed"), reason: z.string() }),
  ])
  .and(z.object({ output: z.string() }));

export function startRunner(
  context: Context,
  { runner }: Interpreter,
  root: string,
  { mounts: more = [], signal }: { mounts?: Mount[]; signal?: AbortSignal },
): Promise<Resident> {
  const mounts = [{ host: root, path: "/project" }, ...(runner.mounts ?? []), ...more];
  return Resident.start(context, "The test runner", { ...runner, mounts, cwd: "/project" }, signal);
}

export function runTests(runner: Resident, interpreter: Interpreter, request: RunRequest): Promise<TestRun> {
  const batches = interpreter.batches ? [request.files] : request.files.map((file) => [file]);
  return inTurn(batches, (files) => runOnce(runner, interpreter, { ...request, files }));
}

async function runOnce(runner: Resident, interpreter: Interpreter, request: RunRequest): Promise<TestRun> {
  const started = performance.now();
  // Its only request so far was the one that started it. A stack has the right lines only where its file was compiled.
  const known = runner.requests === 1 && !request.explain ? request.compiled?.all() : {};
  const message = { ...request, compiled: request.compiled && known };
  const answer = await runner.ask(message, request.limits.wallSeconds + GRACE_SECONDS);
  const millis = performance.now() - started;
  const crashed = (reason: string, output = runner.printed.text): TestRun => ({
    ended: "crashed",
    reason,
    millis,
    output,
  });
  if ("lost" in answer) {
    if (answer.lost.ended === "timeout") return { ended: "timeout", millis, output: runner.printed.text };
    return crashed(`The test's process ${describeEnding(answer.lost)}.`);
  }
  const { data: reply } = Reply.safeParse(answer.reply);
  if (!reply) return crashed("The test damaged its runner's record.");
  if (reply.ended !== "finished") return { ...reply, millis };
  const tests = reply.tests.map(({ failure, ...test }) => {
    if (!failure) return test;
    const { type, message, stack } = failure;
    return { ...test, failure: { type, message, stack, cause: interpreter.causeOf(failure) } };
  });
  const ranOutOfMemory = tests.some((test) => "failure" in test && test.failure.cause === "memory");
  if (ranOutOfMemory) return crashed("The test ran out of memory.", reply.output);
  const { lines, compiled, ...run } = reply;
  request.compiled?.add(compiled);
  const entered = [...new Set([...run.entered, ...enteredIn(lines)])];
  return { ...run, tests, millis, calls: readCalls(lines), entered };
}
