import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import type { Stats } from "node:fs";
import { Transform } from "node:stream";
import { finished } from "node:stream/promises";
import { z } from "zod";
import type { Command, Ending, SandboxProcess } from "../../core/sandbox.js";
import { BranchmarkError, MachineFault } from "../../support/errors.js";
import { lastLines } from "../../support/text.js";
import { endingOf, type StopReason } from "../exec.js";
import { commandLine, MEMORY_CHECK_MS, treeMemory, treeUnlinkedFiles } from "../process-tree.js";
import type { Engine } from "./engine.js";

const START_SECONDS = 300;
/** How often, and how far apart, to look for a running container's first process on this machine. */
const FIND_TRIES = 10;
const FIND_PAUSE_MS = 1000;
const ERROR_LINES = 5;

const State = z.object({ Status: z.string(), ExitCode: z.int(), Pid: z.int() });

/**
 * Follows one `run` of an engine, whose container has this `name`. `client` is the engine's own process.
 *
 * 1. The container starts. `runtime/shell/contain.sh` then prints the ready line, and runs the command.
 * 2. From that line on, the limits on time and memory count. Passing one, or a kill, stops the container.
 * 3. When the client has ended, `finish` says how the command ended, and the container is removed.
 */
export function supervise(
  engine: Engine,
  name: string,
  client: ChildProcessWithoutNullStreams,
  { limits, signal }: Command,
): SandboxProcess {
  let isReady = false;
  let hasEnded = false;
  // The host's id of the container's first process.
  let firstPid: number | undefined;
  // Set when we stop the command, and says why.
  let forcedEnding: Ending | undefined;
  // An error of our own, which replaces any ending.
  let failure: unknown;
  let startupOutput = Buffer.alloc(0);
  const startDeadline = setTimeout(() => client.kill("SIGKILL"), START_SECONDS * 1000);
  const timers = [startDeadline];

  const inspect = async (): Promise<z.infer<typeof State>> => {
    const json = await engine.runOrThrow("find a container", ["inspect", "--format", "{{json .State}}", name]);
    return State.parse(JSON.parse(json));
  };
  const killContainer = (): void => {
    engine.run(["kill", name]).catch(() => {});
  };
  // Until the container runs there is nothing to kill, so the kill waits for `onReady`.
  const stop = (ended: StopReason): void => {
    if (hasEnded || forcedEnding) return;
    forcedEnding = { ended };
    if (isReady) killContainer();
  };
  const kill = (): void => stop("killed");
  const fail = (error: unknown): void => {
    if (hasEnded) return;
    failure = error;
    killContainer();
  };

  // A cgroup's limit would kill one process of the kernel's choice, and the command would go on without it.
  // So we find the container's processes on this machine, poll their memory, and stop the whole container.
  const findAndWatchMemory = async (tries: number): Promise<void> => {
    const { Status, Pid } = await inspect();
    if (hasEnded || Status !== "running") return;
    // The first process has the ready line, and so the name, among its arguments. Any other is not our container's.
    if (commandLine(Pid).includes(name)) {
      firstPid = Pid;
      const check = (): void => {
        if (treeMemory(Pid) > limits.memoryBytes) stop("out-of-memory");
      };
      timers.push(setInterval(check, MEMORY_CHECK_MS));
      return;
    }
    if (tries <= 1)
      throw new BranchmarkError(`${engine.name} runs its containers on another machine. See docs/containers.md.`);
    // The process is also missing if it has just ended, and the engine has not noticed yet. So we ask again.
    timers.push(setTimeout(() => findAndWatchMemory(tries - 1).catch(fail), FIND_PAUSE_MS));
  };

  const onReady = (): void => {
    isReady = true;
    clearTimeout(startDeadline);
    if (forcedEnding) killContainer();
    timers.push(setTimeout(() => findAndWatchMemory(FIND_TRIES).catch(fail), MEMORY_CHECK_MS));
    if (limits.wallSeconds !== undefined) timers.push(setTimeout(stop, limits.wallSeconds * 1000, "timeout"));
  };
  // What comes before the ready line is the engine's own output, and what follows it is the command's.
  const stderr = client.stderr.pipe(
    new Transform({
      transform(chunk: Buffer, _, done) {
        if (isReady) return done(null, chunk);
        startupOutput = Buffer.concat([startupOutput, chunk]);
        const line = `${readyLine(name)}\n`;
        const at = startupOutput.indexOf(line);
        if (at < 0) return done();
        onReady();
        const rest = startupOutput.subarray(at + line.length);
        done(null, rest.length > 0 ? rest : undefined);
      },
    }),
  );
  // A command may end without reading all of its input, which is no error.
  client.stdin.on("error", () => {});
  signal?.addEventListener("abort", kill);
  if (signal?.aborted) kill();

  // The engine's client reports its own failures with codes that a command can have too.
  const isCommandsCode = async (code: number | null): Promise<boolean> => {
    if (code === 0) return true;
    const { Status, ExitCode } = await inspect();
    return Status !== "running" && ExitCode === code;
  };
  const finish = async (): Promise<Ending> => {
    await once(client, "close").finally(() => {
      hasEnded = true;
      for (const timer of timers) clearTimeout(timer);
      signal?.removeEventListener("abort", kill);
    });
    await finished(stderr, { readable: false });
    if (failure) throw failure;
    if (forcedEnding) return forcedEnding;
    if (!isReady) {
      const message = lastLines(startupOutput.toString(), ERROR_LINES) || `${engine.name} ended without a message`;
      throw new BranchmarkError(`The sandbox cannot start: ${message}`);
    }
    const code = client.exitCode;
    if (!(await isCommandsCode(code)) || code === null)
      throw new MachineFault(`${engine.name} lost its container while the command ran.`);
    return endingOf(code, limits);
  };
  const ending = finish().finally(() => engine.remove(name));
  // Deleted files that are still open take disk space, so a quota counts them.
  const unlinkedFiles = (): Stats[] => (hasEnded ? [] : treeUnlinkedFiles(firstPid));
  return { stdin: client.stdin, stdout: client.stdout, stderr, ending, kill, unlinkedFiles };
}

/** The line on a container's standard error that says that the command starts. */
export const readyLine = (name: string): string => `${name} is ready`;
