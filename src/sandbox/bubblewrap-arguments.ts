import type { Command, Limits, Mount } from "../core/sandbox.js";
import { MiB } from "../support/units.js";
import { appArmorRestricts } from "./diagnosis.js";
import { type RootLayout, SANDBOX_UID } from "./roots.js";

const INFO_FD = 3;
/**
 * One byte arrives here when all confinement is in place, which tells our own failures from the command's. The command
 * then waits for an answer, because bubblewrap does not die with a parent that was killed while it started.
 */
export const READY_FD = 4;

export const runsAsRoot = (): boolean => process.getuid?.() === 0;

const NAMESPACES = ["--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try"];
const uid = String(SANDBOX_UID);
const STACK_BYTES = 8 * MiB;

/** Runs last inside the sandbox: it enters the folder `$0`, reports on `READY_FD`, and becomes the command. */
const START_SCRIPT = `umask 022 && cd "$0" && echo >&${READY_FD} && read -r _ <&${READY_FD} && exec "$@" ${READY_FD}>&-`;

/** Variables as the arguments of `env`. */
export const assignments = (env: Record<string, string> = {}): string[] =>
  Object.entries(env).map(([name, value]) => `${name}=${value}`);

/**
 * The kernel ignores the process limit for the real root user, even inside a user namespace. So root mounts
 * with its own rights, becomes an ordinary user, and then enters a user namespace, which gives the sandbox a
 * process count of its own.
 */
function identity(): { options: string[]; launcher: string[] } {
  if (!runsAsRoot()) return { options: ["--unshare-user", "--uid", uid, "--gid", uid], launcher: [] };
  // Where AppArmor denies that user a namespace, all sandboxes share one process count.
  const ownNamespace = appArmorRestricts() ? [] : ["unshare", "--map-current-user"];
  return {
    options: ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"],
    launcher: ["setpriv", "--reuid", uid, "--regid", uid, "--clear-groups", "--inh-caps=-all", ...ownNamespace],
  };
}

/** The soft limit sends SIGXCPU, and the hard limit kills a second later. */
function cpuLimit(seconds: number | undefined): string[] {
  if (seconds === undefined) return [];
  const soft = Math.ceil(seconds);
  return [`--cpu=${soft}:${soft + 1}`];
}

function resourceLimits({ cpuSeconds, memoryBytes, sparseMemory, processes, fileBytes }: Limits): string[] {
  return [
    "prlimit",
    ...(sparseMemory ? [] : [`--data=${memoryBytes}`]),
    `--nproc=${processes}`,
    `--fsize=${fileBytes}`,
    `--stack=${STACK_BYTES}:`,
    "--core=0",
    ...cpuLimit(cpuSeconds),
  ];
}

const tmpfs = (path: string, bytes: number): string[] => ["--perms", "1777", "--size", String(bytes), "--tmpfs", path];

/** bubblewrap would make a mount's missing parents private to their owner, who may be root. So they are made first. */
function bind({ host, path, writable }: Mount): string[] {
  return [...parents(path), writable ? "--bind" : "--ro-bind", host, path];
}

export function bubblewrapArguments(command: Command, root: RootLayout): string[] {
  const { options, launcher } = identity();
  const { memoryBytes, sharedMemoryBytes } = command.limits;
  const mounts = [...root.mounts, ...(command.mounts ?? [])];
  return [
    ...NAMESPACES,
    ...(command.network ? [] : ["--unshare-net"]),
    ...options,
    ...["--hostname", "sandbox", "--die-with-parent", "--new-session", "--info-fd", String(INFO_FD)],
    ...["--proc", "/proc", "--dev", "/dev"],
    ...tmpfs("/tmp", memoryBytes),
    ...(sharedMemoryBytes ? tmpfs("/dev/shm", sharedMemoryBytes) : []),
    ...Object.entries(root.links).flatMap(([path, content]) => ["--symlink", content, path]),
    ...mounts.flatMap(bind),
    ...["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", "--"],
    ...launcher,
    ...resourceLimits(command.limits),
    // Set any earlier, PATH or LD_PRELOAD would choose the code that runs before the confinement is complete.
    ...["env", "--", ...assignments(command.env)],
    ...["/bin/sh", "-c", START_SCRIPT, command.cwd ?? "/tmp"],
    ...command.argv,
  ];
}

function parents(path: string): string[] {
  const steps = path.split("/").slice(1, -1);
  return steps.flatMap((_, index) => ["--dir", `/${steps.slice(0, index + 1).join("/")}`]);
}
