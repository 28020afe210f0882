import { chmodSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Tool, Workspace } from "../core/agent.js";
import type { Context } from "../core/context.js";
import type { Command, Limits, Mount, Quota } from "../core/sandbox.js";
import { describeEnding, type Executed, type Execution, exec } from "../sandbox/exec.js";
import { DiskQuota } from "../sandbox/quota.js";
import { Shell } from "../sandbox/shell.js";
import type { Room } from "../support/disk.js";
import { makeDir } from "../support/files.js";
import { prompt } from "../support/package-files.js";
import { plural } from "../support/text.js";
import { formatSize, GiB, KiB, MiB } from "../support/units.js";

export const WORKSPACE = "/workspace";
/** The mode in which a workspace also has the target built as a fuzzer. */
export const WITH_FUZZER = "with-fuzzer";

export const AGENT_LIMITS: Limits = { memoryBytes: 8 * GiB, processes: 256, fileBytes: 256 * MiB };
/** What an agent may add to its workspace, its `/tmp` and its home together. */
const WORKSPACE_LIMIT: Room = { bytes: GiB, files: 200_000 };
const SHELL = { defaultSeconds: 120, maxSeconds: 600, outputBytes: 32 * KiB, commandBytes: 120 * KiB };

/** `shared` maps a name in the workspace to the host folder that appears there, read-only. */
export async function createWorkspace(
  dir: string,
  shared: Record<string, string>,
  limit = WORKSPACE_LIMIT,
): Promise<Workspace> {
  return {
    quota: new DiskQuota(limit),
    dir: await makeDir(join(dir, "workspace")),
    tmp: await makeDir(join(dir, "tmp")),
    shared: Object.entries(shared).map(([name, host]): Mount => ({ host, path: `${WORKSPACE}/${name}` })),
  };
}

/** An agent that locks itself out of its own folders must still get a grade, not an error. */
export async function unlock({ dir, tmp }: Workspace): Promise<void> {
  for (const folder of [dir, tmp]) chmodSync(folder, 0o755);
}

type Setting = Pick<Command, "root" | "cwd" | "mounts" | "env" | "quota">;

function inWorkspace(
  { dir, tmp, shared, inImage, quota }: Workspace,
  { mounts = [], env }: Partial<Setting> = {},
): Setting {
  const mountPoints = new Set([WORKSPACE, inImage?.folder ?? WORKSPACE]);
  const own = [
    ...[...mountPoints].map((path) => ({ host: dir, path, writable: true })),
    { host: tmp, path: "/tmp", writable: true },
  ];
  return {
    root: inImage ? { image: inImage.image } : "agent",
    cwd: inImage?.cwd ?? WORKSPACE,
    mounts: [...own, ...shared, ...mounts],
    env: { ...inImage?.env, ...env },
    quota,
  };
}

export async function execInWorkspace(
  context: Context,
  workspace: Workspace,
  command: Omit<Execution, "root" | "cwd">,
): Promise<Executed> {
  await unlock(workspace);
  return exec(context.sandbox, { ...command, ...inWorkspace(workspace, command) });
}

const ShellInput = z.object({
  command: z.string().describe("The bash command."),
  timeoutSeconds: z.number().nullish().describe(`${SHELL.defaultSeconds} by default, ${SHELL.maxSeconds} at most.`),
});

/** `sparseMemory` lets a sanitized program run. */
export function shellTool(
  context: Context,
  workspace: Workspace,
  { name = "shell", sparseMemory = false } = {},
): Tool<z.infer<typeof ShellInput>> {
  const limits = { ...AGENT_LIMITS, sparseMemory };
  const shell = new Shell(context.sandbox, { ...inWorkspace(workspace), limits });
  return {
    name,
    description: prompt("shell", {
      cwd: workspace.inImage?.cwd ?? WORKSPACE,
      kept: workspace.inImage ? `in ${workspace.inImage.folder}` : "there",
    }),
    input: ShellInput,
    isShell: true,
    warm: () => shell.warm(),
    close: () => shell.close(),
    async call({ command, timeoutSeconds }, signal) {
      if (command.includes("\0")) return "A command cannot hold a NUL character. Write it as an escape.";
      if (Buffer.byteLength(command) > SHELL.commandBytes)
        return `A command can have up to ${SHELL.commandBytes} bytes.`;
      const wallSeconds = Math.max(1, Math.min(timeoutSeconds || SHELL.defaultSeconds, SHELL.maxSeconds));
      await unlock(workspace);
      const result = await shell.run({ command, wallSeconds, outputBytes: SHELL.outputBytes, signal });
      const output = result.output.text;
      const gap = output === "" || output.endsWith("\n") ? "" : "\n";
      return `${output}${gap}[The command ${describeEnding(result)}.]${noteOnRoom(workspace.quota)}`;
    },
  };
}

/** Tells the agent how much it has written. The text is empty until half of the quota is gone. */
function noteOnRoom({ used, limit, reached }: Quota): string {
  const most = `${formatSize(limit.bytes)} or ${plural(limit.files, "file")}`;
  if (reached.aborted) return `\n[You have written more than ${most}. No further command will run.]`;
  if (used.bytes < limit.bytes / 2 && used.files < limit.files / 2) return "";
  return `\n[You have written ${formatSize(used.bytes)} in ${plural(used.files, "file")}. Your work ends at ${most}.]`;
}
