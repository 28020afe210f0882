import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Command, Mount } from "../../core/sandbox.js";
import { FatalError } from "../../support/errors.js";
import { packageFile } from "../../support/package-files.js";
import { BLOCK_BYTES, KiB } from "../../support/units.js";
import { assignments, runsAsRoot } from "../bubblewrap-arguments.js";
import { BASE_ENV, SANDBOX_UID } from "../roots.js";
import type { Engine } from "./engine.js";
import { readyLine } from "./supervise.js";

/** What the command writes must belong to someone whose files this process can read and remove. */
function identity({ name, rootless }: Engine): string[] {
  const user = ["--user", `${SANDBOX_UID}:${SANDBOX_UID}`];
  if (!rootless) return runsAsRoot() ? user : ["--user", `${process.getuid?.()}:${process.getgid?.()}`];
  if (name === "podman") return [...user, "--userns", `keep-id:uid=${SANDBOX_UID},gid=${SANDBOX_UID}`];
  throw new FatalError("Rootless Docker cannot give your files to an ordinary user in a container. Use Podman.");
}

/** The value of `--mount` is one row of CSV, so a path may need quotes. */
export function bind({ host, path, writable }: Mount): string[] {
  const fields = ["type=bind", `source=${resolve(host)}`, `target=${path}`, ...(writable ? [] : ["readonly"])];
  const quoted = (field: string): string => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);
  return ["--mount", fields.map(quoted).join(",")];
}

/** The arguments of `podman` or `docker` that run `command` in a new container with this `name`. */
export function runArguments(engine: Engine, name: string, image: string, command: Command): string[] {
  const { mounts = [], limits } = command;
  const isPodman = engine.name === "podman";
  const tmp = `/tmp:rw,exec,nosuid,nodev,mode=1777,size=${limits.memoryBytes}${isPodman ? ",notmpcopyup" : ""}`;
  // A rootless engine may have no cgroup to count processes in, but each of its containers has a user namespace that does.
  const processLimit = engine.rootless ? limits.processes : undefined;
  return [
    ...["run", "--interactive", ...engine.containerOptions(name, processLimit, command.network), ...identity(engine)],
    ...["--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--security-opt", "label=disable"],
    // The default filter forbids a fixed address layout, on which repeatable coverage rests.
    ...["--security-opt", "seccomp=unconfined"],
    ...["--hostname", "sandbox", "--ipc", "none", "--pids-limit", String(limits.processes), "--workdir", "/"],
    ...["--read-only", "--tmpfs", "/dev/mqueue:ro"],
    ...(isPodman ? ["--read-only-tmpfs=false", "--image-volume", "ignore"] : []),
    ...(mounts.some(({ path }) => path === "/tmp") ? [] : ["--tmpfs", tmp]),
    ...(limits.sharedMemoryBytes ? ["--tmpfs", `/dev/shm:rw,mode=1777,size=${limits.sharedMemoryBytes}`] : []),
    ...mounts.flatMap(bind),
    // An engine adds variables of its own, such as the user's proxy with its password.
    ...["--entrypoint", "/usr/bin/env", image, "-i", ...assignments(BASE_ENV)],
    ...["/bin/sh", "-c", readFileSync(packageFile("runtime/shell/contain.sh"), "utf8"), "sh"],
    // The script's arguments: the line to print, the folder, and the limits on memory, file size and CPU time.
    readyLine(name),
    command.cwd ?? "/tmp",
    limits.sparseMemory ? "" : String(Math.ceil(limits.memoryBytes / KiB)),
    String(Math.ceil(limits.fileBytes / BLOCK_BYTES)),
    limits.cpuSeconds === undefined ? "" : String(Math.ceil(limits.cpuSeconds)),
    // `env` would take a program with "=" in its name for a variable.
    ...[...assignments(command.env), "/bin/sh", "-c", 'exec "$@"', "sh", ...command.argv],
  ];
}
