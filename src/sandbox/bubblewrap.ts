import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Stats } from "node:fs";
import type { Duplex } from "node:stream";
import type { Command, Ending, Sandbox, SandboxProcess } from "../core/sandbox.js";
import type { Cache } from "../support/cache.js";
import { BranchmarkError, MachineFault, messageOf } from "../support/errors.js";
import { findProgram } from "../support/host-command.js";
import { bubblewrapArguments, READY_FD, runsAsRoot } from "./bubblewrap-arguments.js";
import { startFailure } from "./diagnosis.js";
import { writableFolders } from "./disk-watch.js";
import { endingOf, KILLED, type StopReason } from "./exec.js";
import { InfoFile } from "./info-file.js";
import { chownToSandboxUser } from "./ownership.js";
import { killQuietly, MEMORY_CHECK_MS, treeGone, treeMemory, treeUnlinkedFiles } from "./process-tree.js";
import { BASE_ENV, type HostRoot, type RootLayout, rootLayout } from "./roots.js";
import { startSwept } from "./sweeper.js";

const MAX_STARTUP_OUTPUT = 4096;

/** The default sandbox. Each command gets its own Linux namespaces, through `bwrap`. */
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
    // Under root, the command runs as a real other user. That user must own the writable folders, and whatever the host
    // has put in them since the last command.
    if (runsAsRoot()) await chownToSandboxUser(writableFolders(command));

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

/** Enforces the command's limits on time and memory, and works out how it ended. */
function supervise(child: ChildProcessWithoutNullStreams, info: InfoFile, { limits, signal }: Command): SandboxProcess {
  let ready = false;
  let stopped: Ending | undefined;
  let startupOutput = "";

  // Killing the namespace's first process kills all in it. Until we know that process, the kill waits.
  const stop = (ended: StopReason): void => {
    if (child.exitCode !== null || child.signalCode !== null) return;
    stopped ??= { ended };
    if (info.init === undefined) setTimeout(stop, 1, ended);
    else killQuietly(info.init);
  };
  const kill = (): void => stop("killed");

  child.stdin.on("error", () => {});
  const handshake = child.stdio[READY_FD] as Duplex;
  handshake.on("error", () => {});
  handshake.on("data", () => {
    ready = true;
    if (!stopped) handshake.write("\n");
  });
  child.stderr.on("data", (chunk: Buffer) => {
    if (!ready && startupOutput.length < MAX_STARTUP_OUTPUT) startupOutput += chunk;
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
    if (stopped) return stopped;
    if (child.exitCode === null) throw new MachineFault(`The sandbox was killed from outside, by ${child.signalCode}.`);
    if (!ready && child.exitCode === KILLED)
      throw new MachineFault("The sandbox was killed from outside as it started.");
    if (!ready) throw startFailure(startupOutput);
    return endingOf(child.exitCode, limits);
  };
  const unlinkedFiles = (): Stats[] => (ready && child.exitCode === null ? treeUnlinkedFiles(info.init) : []);
  return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, ending: finish(), kill, unlinkedFiles };
}
