import { spawn } from "node:child_process";
import { constants } from "node:fs";
import { access } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { BranchmarkError, systemCode, throwIfCancelled } from "./errors.js";

export interface HostOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** How its output is read. `latin1` keeps every byte. */
  encoding?: "utf8" | "latin1";
  signal?: AbortSignal;
}

export interface HostResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Runs one of the machine's own tools, unconfined. Anything a target or an agent controls goes to a Sandbox. */
export async function runOnHost(
  [program, ...args]: [string, ...string[]],
  options: HostOptions = {},
): Promise<HostResult> {
  const { input, signal, encoding = "utf8", ...rest } = options;
  throwIfCancelled(signal);
  const child = spawn(program, args, { ...rest, signal, killSignal: "SIGKILL" });
  const result: HostResult = { code: null, stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding(encoding).on("data", (text: string) => {
      result[stream] += text;
    });
  }
  // A program may end without reading its input.
  child.stdin.on("error", () => {});
  child.stdin.end(input);
  try {
    result.code = await new Promise((resolve, reject) => child.on("close", resolve).on("error", reject));
  } catch (error) {
    throwIfCancelled(signal);
    if (systemCode(error) === "ENOENT")
      throw new BranchmarkError(`${program} is not installed. Run: branchmark doctor`);
    throw error;
  }
  return result;
}

export function isExecutable(path: string): Promise<boolean> {
  return access(path, constants.X_OK).then(
    () => true,
    () => false,
  );
}

export async function findProgram(name: string, path = process.env.PATH ?? ""): Promise<string | undefined> {
  for (const dir of path.split(delimiter).filter(Boolean)) {
    if (await isExecutable(join(dir, name))) return join(dir, name);
  }
  return undefined;
}

/** The shared libraries and the loader that the given host programs need. */
export async function sharedLibraries(programs: string[]): Promise<string[]> {
  const { stdout } = await runOnHost(["ldd", ...programs], { env: { PATH: "/usr/bin:/bin" } });
  // A line is "\tNAME => PATH (0xADDRESS)", or "\tPATH (0xADDRESS)" for the loader.
  const lines = [...stdout.matchAll(/^\t(?:\S+ => )?(\/.*) \(0x/gm)];
  return [...new Set(lines.map(([, path]) => String(path)))];
}
