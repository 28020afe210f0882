import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Stats } from "node:fs";
import { constants } from "node:os";
import type { Duplex } from "node:stream";
import type { Command, Ending, Sandbox, SandboxProcess } from "../core/sandbox.js";
import type { Cache } from "../support/cache.js";
import { BranchmarkError, MachineFault, messageOf } from "../support/errors.js";
import { findProgram } from "../support/host-command.js";
import { bubblewrapArguments, READY_FD, runsAsRoot } from "./bubblewrap-arguments.js";
import { startFailure } from "./diagnosis.js";
import { KILLED } from "./exec.js";
import { InfoFile } from "./info-file.js";
import { chownToSandboxUser } from "./ownership.js";
import { killQuietly, MEMORY_CHECK_MS, treeGone, treeMemory, treeUnlinkedFiles } from "./process-tree.js";
import { BASE_ENV, type HostRoot, type RootLayout, rootLayout } from "./roots.js";
import { startSwept } from "./sweeper.js";

export class Bubblewrap implements Sandbox {
  readonly name = "bubblewrap";
  private readonly layouts: Partial<Record<HostRoot, RootLayout>> = {};
  private program: string | undefined;

  constructor(private readonly cache: Cache) {}

  async spawn(command: Command): Promise<SandboxProcess> {
    if (typeof command.root === "object") throw new BranchmarkError("bubblewrap cannot start an image.");
    this.program ??= await findProgram("bwrap");
    const { program } = this;
    if (!program)
      throw new BranchmarkError("The sandbox cannot start: bubblewrap is not installed. Run: branchmark doctor");
    const layout = this.layouts[command.root] ?? (await rootLayout(command.root, this.cache));
    this.layouts[command.root] = layout;
    // Root's sandbox has a real other user, who needs to own what it may write, with what the host has put there since.
    if (runsAsRoot())
      await chownToSandboxUser((command.mounts ?? []).flatMap(({ host, writable }) => (writable ? [host] : [])));

    const info = new InfoFile();
    try {
      const child = startSwept((mark) =>
        spawn(program, [...mark, ...bubblewrapArguments(command, layout)], {
          env: BASE_ENV,
          stdio: ["pipe", "pipe", "pipe", info.descriptor, "pipe"],
          // Its own process group keeps a terminal's Ctrl-C from looking like the command's own failure.
          detached: true,
        }),
      );
      return supervise(child as ChildProcessWithoutNullStreams, info, command);
    } catch (error) {
      info.close();
      throw error;
    }
  }
}

function supervise(child: ChildProcessWithoutNullStreams, info: InfoFile, { limits, signal }: Command): SandboxProcess {
  let ready = false;
  let verdict: Ending | undefined;
  let complaint = "";

  // Killing the namespace's first process kills all in it. Until we know that process, the kill waits.
  const stop = (ended: "timeout" | "out-of-memory" | "killed"): void => {
    if (child.exitCode !== null || child.signalCode !== null) return;
    verdict ??= { ended };
    if (info.init === undefined) setTimeout(stop, 1, ended);
    else killQuietly(info.init);
  };
  const kill = (): void => stop("killed");

  child.stdin.on("error", () => {});
  const handshake = child.stdio[READY_FD] as Duplex;
  handshake.on("error", () => {});
  handshake.on("data", () => {
    ready = true;
    if (!verdict) handshake.write("\n");
  });
  child.stderr.on("data", (chunk: Buffer) => {
    if (!ready && complaint.length < 4096) complaint += chunk;
  });

  const deadline =
    limits.wallSeconds === undefined ? undefined : setTimeout(stop, limits.wallSeconds * 1000, "timeout");
  const memoryCheck = setInterval(() => {
    if (ready && info.init !== undefined && treeMemory(info.init) > limits.memoryBytes) stop("out-of-memory");
  }, MEMORY_CHECK_MS);
  signal?.addEventListener("abort", kill);
  if (signal?.aborted) kill();

  // Until its first process has asked to die with bubblewrap, a sandbox outlives it.
  child.on("exit", (_, killedBy) => {
    if (killedBy && info.init !== undefined) killQuietly(info.init);
  });

  const finish = async (): Promise<Ending> => {
    try {
      await new Promise((resolve, reject) => child.on("close", resolve).on("error", reject));
    } catch (error) {
      throw startFailure(messageOf(error));
    } finally {
      info.close();
      clearTimeout(deadline);
      clearInterval(memoryCheck);
      signal?.removeEventListener("abort", kill);
    }
    if (info.init !== undefined) await treeGone(info.init);
    if (verdict) return verdict;
    if (child.exitCode === null) throw new MachineFault(`The sandbox was killed from outside, by ${child.signalCode}.`);
    if (!ready && child.exitCode === KILLED)
      throw new MachineFault("The sandbox was killed from outside as it started.");
    if (!ready) throw startFailure(complaint);
    const outOfCpu = limits.cpuSeconds !== undefined && child.exitCode === 128 + constants.signals.SIGXCPU;
    return outOfCpu ? { ended: "timeout" } : { ended: "exited", code: child.exitCode };
  };
  const unlinkedFiles = (): Stats[] => (ready && child.exitCode === null ? treeUnlinkedFiles(info.init) : []);
  return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, ending: finish(), kill, unlinkedFiles };
}
