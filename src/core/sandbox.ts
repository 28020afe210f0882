import type { Stats } from "node:fs";
import type { Readable, Writable } from "node:stream";

export interface Mount {
  host: string;
  /** Where it appears in the sandbox. */
  path: string;
  writable?: boolean;
}

export interface Limits {
  /** Left out for a resident process, which lives until it is killed. */
  wallSeconds?: number;
  /** The limit for each process. */
  cpuSeconds?: number;
  /** The limit for each process, for all of them together, and for `/tmp`. */
  memoryBytes: number;
  /** A sanitizer reserves terabytes that it never touches. With this, only the memory in use is limited. */
  sparseMemory?: boolean;
  /** The size of a writable `/dev/shm`, which POSIX semaphores need. Without this there is none. */
  sharedMemoryBytes?: number;
  /** The limit on processes and threads. */
  processes: number;
  /** The limit for each file written. */
  fileBytes: number;
}

/**
 * `agent` holds a shell, text tools and Python, and nothing else of the host.
 * `toolchain` holds the host's compilers and libraries, for builds and for targets. No agent gets it.
 * An `image` is one that a container engine has. It is read-only, and its user, variables and entry point are ignored.
 */
export type Root = "agent" | "toolchain" | { image: string };

/** A limit on what commands add to their writable folders, all together. */
export interface Quota {
  readonly limit: { bytes: number; files: number };
  readonly used: { bytes: number; files: number };
  /** Aborts once the limit is passed, and for good. */
  readonly reached: AbortSignal;
  /** What these folders hold now is not counted. */
  include(folders: string[]): void;
  /** Measures the folders if they may have passed the limit. */
  check(child: SandboxProcess, measureNow: boolean): void;
  /** Removes the folders' very large files. */
  makeRoom(): void;
}

export interface Command {
  argv: string[];
  root: Root;
  mounts?: Mount[];
  /** `/tmp` by default. Unless it is mounted, `/tmp` is empty for each command. */
  cwd?: string;
  /** Nothing is inherited from the host. */
  env?: Record<string, string>;
  /** Shares the host's network. Only for a package manager that fetches a project's dependencies. */
  network?: boolean;
  limits: Limits;
  /** A limit on what it adds to its writable mounts. `exec` and `Shell` enforce it, in any sandbox. */
  quota?: Quota;
  signal?: AbortSignal;
}

export type Ending =
  /** As in a shell, death by signal N is 128 + N. */
  { ended: "exited"; code: number } | { ended: "timeout" } | { ended: "out-of-memory" } | { ended: "killed" };

export interface SandboxProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles when the foreground command and all it started are gone. Rejects if the sandbox itself failed. */
  ending: Promise<Ending>;
  kill(): void;
  /** The files that its processes hold open and that have no name. They take room, and no folder shows them. */
  unlinkedFiles?(): Stats[];
}

/**
 * Runs commands with nothing of the host but their root, their mounts and, if asked, its network. No state outlives a
 * command.
 */
export interface Sandbox {
  readonly name: string;
  /** The caller must start to read `stdout` and `stderr` at once. */
  spawn(command: Command): Promise<SandboxProcess>;
}
