import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import type { Stats } from "node:fs";
import { constants } from "node:os";
import { Transform } from "node:stream";
import { finished } from "node:stream/promises";
import { z } from "zod";
import type { Command, Ending, SandboxProcess } from "../../core/sandbox.js";
import { BranchmarkError, MachineFault } from "../../support/errors.js";
import { lastLines } from "../../support/text.js";
import { commandLine, MEMORY_CHECK_MS, treeMemory, treeUnlinkedFiles } from "../process-tree.js";
import type { Engine } from "./engine.js";

const START_SECONDS = 300;

const State = z.object({ Status: z.string(), ExitCode: z.int(), Pid: z.int() });

/** Follows one `run` of an engine, whose container has this `name`. */
export function supervise(
  engine: Engine,
  name: string,
  client: ChildProcessWithoutNullStreams,
  { limits, signal }: Command,
): SandboxProcess {
  let ready = false;
  let over = false;
  let init: number | undefined;
  let verdict: Ending | undefined;
  let failure: unknown;
  let complaint = Buffer.alloc(0);
  const timers = [setTimeout(() => client.kill("SIGKILL"), START_SECONDS * 1000)];

  const state = async (): Promise<z.infer<typeof State>> =>
    State.parse(
      JSON.parse(await engine.runOrThrow("find a container", ["inspect", "--format", "{{json .State}}", name])),
    );
  const destroy = (): void => void engine.run(["kill", name]).catch(() => {});
  // Until the container runs there is nothing to kill, so the kill waits.
  const stop = (ended: "timeout" | "out-of-memory" | "killed"): void => {
    if (over || verdict) return;
    verdict = { ended };
    if (ready) destroy();
  };
  const kill = (): void => stop("killed");

  // A cgroup's limit would kill one process of the kernel's choice, and the command would go on without it.
  const watchMemory = async (tries: number): Promise<void> => {
    const { Status, Pid } = await state();
    if (over || Status !== "running") return;
    const check = (): void => {
      if (treeMemory(Pid) > limits.memoryBytes) stop("out-of-memory");
    };
    if (commandLine(Pid).includes(name)) init = Pid;
    if (init !== undefined) timers.push(setInterval(check, MEMORY_CHECK_MS));
    // The engine may not know yet that the command has ended.
    else if (tries > 1) timers.push(setTimeout(() => watchMemory(tries - 1).catch(giveUp), 1000));
    else throw new BranchmarkError(`${engine.name} runs its containers on another machine. See docs/containers.md.`);
  };
  const giveUp = (error: unknown): void => {
    if (over) return;
    failure = error;
    destroy();
  };

  const begin = (): void => {
    ready = true;
    clearTimeout(timers[0]);
    if (verdict) destroy();
    timers.push(setTimeout(() => watchMemory(10).catch(giveUp), MEMORY_CHECK_MS));
    if (limits.wallSeconds !== undefined) timers.push(setTimeout(stop, limits.wallSeconds * 1000, "timeout"));
  };
  const stderr = client.stderr.pipe(
    new Transform({
      transform(chunk: Buffer, _, done) {
        if (ready) return done(null, chunk);
        complaint = Buffer.concat([complaint, chunk]);
        const at = complaint.indexOf(`${mark(name)}\n`);
        if (at < 0) return done();
        begin();
        const rest = complaint.subarray(at + mark(name).length + 1);
        done(null, rest.length > 0 ? rest : undefined);
      },
    }),
  );
  client.stdin.on("error", () => {});
  signal?.addEventListener("abort", kill);
  if (signal?.aborted) kill();

  const finish = async (): Promise<Ending> => {
    await once(client, "close").finally(() => {
      over = true;
      for (const timer of timers) clearTimeout(timer);
      signal?.removeEventListener("abort", kill);
    });
    await finished(stderr, { readable: false });
    if (failure) throw failure;
    if (verdict) return verdict;
    if (!ready) {
      const said = lastLines(complaint.toString(), 5) || `${engine.name} ended without a message`;
      throw new BranchmarkError(`The sandbox cannot start: ${said}`);
    }
    const code = client.exitCode;
    // A client reports its own failures with codes that a command can have too.
    const inside = code === 0 ? undefined : await state();
    if (code === null || (inside && (inside.Status === "running" || inside.ExitCode !== code)))
      throw new MachineFault(`${engine.name} lost its container while the command ran.`);
    const outOfCpu = limits.cpuSeconds !== undefined && code === 128 + constants.signals.SIGXCPU;
    return outOfCpu ? { ended: "timeout" } : { ended: "exited", code };
  };
  const ending = finish().finally(() => engine.remove(name));
  const unlinkedFiles = (): Stats[] => (over ? [] : treeUnlinkedFiles(init));
  return { stdin: client.stdin, stdout: client.stdout, stderr, ending, kill, unlinkedFiles };
}

/** The line on a container's standard error that says that the command starts. */
export const mark = (name: string): string => `${name} is ready`;
