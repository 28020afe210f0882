// pip runs on the host, with the user's settings. It is only ever given wheels, so it runs no code of any package.
import { lstatSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { describeEnding, exec } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { listIfPresent, makeDir, writeReadable } from "../../../support/files.js";
import { runOnHost } from "../../../support/host-command.js";
import { bytesOf, byteView, lastLines } from "../../../support/text.js";
import { copyTree } from "../../../support/tree.js";
import { GiB } from "../../../support/units.js";
import { normalName, PIP_PACKAGES, type Pip, pipCommand, runPip } from "../../../targets/registries/pypi.js";
import { compileTrusted, isSystem, type Python, programOf, variablesOf } from "../environment/pythons.js";
import { testRoot } from "../environment/test-root.js";

/** A name, with extras, versions and markers. Anything else, such as a URL or a path, would have pip run a build. */
const REQUIREMENT = /^(?!.*\.(whl|zip|tar|t?gz|bz2|xz)\b)\w[\w.-]*\s*(\[[\w.,\s-]*\])?[\w.,*+!<>=~()\s]*(;[^@\n]*)?$/;
/** In a file, pip would fill in a variable, and take the rest of a line for options. */
const FILE_SYNTAX = /\$\{|\s-|[\\\r\n]/;
/** The system's pip may not run on another version of Python. */
const PORTABLE_PIP = "pip==25.3 --hash=sha256:9655943313a94722b7774661c21049070f6bbb0a1516bf02f7c8d5d9201514cd";

const NO_SOLUTION = /No matching distribution found|ResolutionImpossible/;
/** pip reports an index that it cannot reach as one that lacks the package, after a line such as these. */
const NETWORK_TROUBLE = /Retrying \(Retry|Could not fetch URL|ConnectionError/;
const BLAMED =
  /^\s*(?:ERROR: No matching distribution found for|The user requested(?: \(constraint\))?|\S+ \S+ depends on) (.+)$/gm;
const PROGRESS = /^\s*(Collecting|Downloading|Using cached|Looking in|Processing|Ignoring|INFO:|To fix this|\d\. |$)/;
/** pip writes the second form for a path that is long or has a space. */
const SHEBANG = /^#!(\S*python[\d.]*|\/bin\/sh\n'''exec' .*\n' ''')\n/;

export const isInIndex = (requirement: string): boolean =>
  REQUIREMENT.test(requirement) && !FILE_SYNTAX.test(requirement);

export const nameIn = (requirement: string): string => normalName(/^[\w.-]*/.exec(requirement)?.[0] ?? "");

/** No set of wheels meets the requirements. `blamed` are those that pip names as the cause. */
export class Unresolvable extends BranchmarkError {
  constructor(
    message: string,
    readonly blamed: string[],
  ) {
    super(message);
  }
}

/** The part of `pip install --report` that is read. */
interface Report {
  install: { metadata: { name: string; version: string }; download_info: { archive_info: { hash?: string } } }[];
}

export interface Wheel {
  name: string;
  version: string;
  /** Such as `sha256=0123...`. */
  hash?: string;
}

export function pinOf({ name, version, hash }: Wheel): string {
  if (!hash) throw new BranchmarkError(`The index gives no hash for ${name} ${version}.`);
  return `${name}==${version} --hash=${hash.replace("=", ":")}`;
}

async function runInstall(context: Context, pip: Pip, pins: string[], to: string, more: string[] = []): Promise<void> {
  await context.cache.withScratch(async (scratch) => {
    const list = join(scratch, "requirements.txt");
    await writeReadable(list, pins.join("\n"));
    const options = ["--require-hashes", "--only-binary=:all:", "--no-deps", "--no-compile", "--quiet", ...more];
    await runPip(pip, ["install", ...options, "--target", to, "-r", list], context.signal);
  });
}

async function pipOf(context: Context, python: Python): Promise<Pip> {
  await context.requirePackages(PIP_PACKAGES);
  if (isSystem(python)) return pipCommand();
  const dir = await context.cache.entry("runtimes", `${PORTABLE_PIP.split(" ")[0]}-${python.version}`, async (dir) => {
    await runInstall(context, pipCommand(), [PORTABLE_PIP], dir);
    await compileTrusted(context, python, dir);
  });
  return pipCommand([programOf(python), "-I", "-B", join(dir, "pip")], variablesOf(python));
}

export interface Wanted {
  requirements: string[];
  constraints?: string[];
  /** More options for pip. */
  options?: string[];
}

/** The wheels that pip would install. Throws `Unresolvable` if the index has none that will do. */
export async function resolveWheels(context: Context, python: Python, wanted: Wanted): Promise<Wheel[]> {
  const { requirements, constraints = [], options = [] } = wanted;
  const invalid = [...requirements, ...constraints].find((requirement) => !isInIndex(requirement));
  if (invalid !== undefined) throw new BranchmarkError(`"${invalid}" is not a package in the index.`);
  if (requirements.length === 0) return [];
  const { argv, env } = await pipOf(context, python);
  return context.cache.withScratch(async (scratch) => {
    const [report, list] = [join(scratch, "report.json"), join(scratch, "constraints.txt")];
    await writeReadable(list, constraints.join("\n"));
    const dryRun = [
      "--dry-run",
      "--ignore-installed",
      "--only-binary=:all:",
      "--progress-bar=off",
      "--target",
      scratch,
    ];
    const args = ["install", ...dryRun, "--report", report, "-c", list, ...options, ...requirements];
    const { code, stdout, stderr } = await runOnHost([...argv, ...args], { env, cwd: scratch, signal: context.signal });
    if (code !== 0) throw failureOf(`${stdout}\n${stderr}`);
    const { install }: Report = JSON.parse(await readFile(report, "utf8"));
    return install.map(({ metadata: { name, version }, download_info }) => ({
      name,
      version,
      hash: download_info.archive_info.hash,
    }));
  });
}

function failureOf(output: string): BranchmarkError {
  const lines = output.split("\n").filter((line) => !PROGRESS.test(line));
  const message = `pip install failed:\n${lastLines(lines.join("\n"), 12)}`;
  if (!NO_SOLUTION.test(output) || NETWORK_TROUBLE.test(output)) return new BranchmarkError(message);
  // pip writes two bounds as "a<2 and >=1".
  const blamed = [...output.matchAll(BLAMED)].map(([, text = ""]) => text.split(";")[0]?.replace(" and ", ",") ?? "");
  return new Unresolvable(message, blamed.filter(isInIndex));
}

/** The packages' commands would start the Python that ran pip, at its path on the host. */
async function redirectCommands(folder: string): Promise<void> {
  for (const name of await listIfPresent(folder)) {
    const path = join(folder, name);
    if (!lstatSync(path).isFile()) continue;
    const text = byteView(await readFile(path));
    if (SHEBANG.test(text))
      await writeReadable(path, bytesOf(text.replace(SHEBANG, "#!/usr/bin/env python3\n")), 0o755);
  }
}

/** Installs exactly `pins` into `to`, with their bytecode. `options` are more options for pip. */
export async function installWheels(
  context: Context,
  python: Python,
  { pins, options }: { pins: string[]; options?: string[] },
  to: string,
): Promise<void> {
  if (pins.length === 0) return;
  await context.cache.withScratch(async (scratch) => {
    const dir = await makeDir(join(scratch, "packages"));
    await runInstall(context, await pipOf(context, python), pins, dir, options);
    await redirectCommands(join(dir, "bin"));
    // A file that does not compile is one for another version of Python, and no failure.
    const result = await exec(context.sandbox, {
      argv: ["python3", "-m", "compileall", "-qq", "--invalidation-mode=unchecked-hash", "/packages"],
      root: "agent",
      mounts: [...(await testRoot(context, python)), { host: dir, path: "/packages", writable: true }],
      limits: { wallSeconds: 1800, memoryBytes: 4 * GiB, processes: 64, fileBytes: GiB },
      signal: context.signal,
    });
    throwIfCancelled(context.signal);
    if (result.ended !== "exited") throw new BranchmarkError(`Compiling the packages ${describeEnding(result)}.`);
    await copyTree(dir, to);
  });
}
