// Finds the versions of Python that can run a project's tests.
import { existsSync, realpathSync } from "node:fs";
import { chmod, copyFile, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { activity, type Context } from "../../../core/context.js";
import { copyPythonLibrary } from "../../../sandbox/roots.js";
import { BranchmarkError } from "../../../support/errors.js";
import { listIfPresent, makeDir } from "../../../support/files.js";
import { findProgram, runOnHost, sharedLibraries } from "../../../support/host-command.js";
import { copyTree } from "../../../support/tree.js";
import { alternatives } from "../../../targets/manifest.js";
import { runClient } from "../../../targets/registries/client.js";
import { createCondaEnvironment } from "../../../targets/registries/conda.js";

/** The versions on which the code in `runtime/python` runs. */
export const PYTHON_VERSIONS = ["3.10", "3.11", "3.12", "3.13", "3.14"];
export const SYSTEM_PYTHON = "/usr/bin/python3";
export const C_LIBRARY = /^(ld-|lib(c|m|dl|rt|pthread|util|resolv)\.so)/;

/** Tooling and installed packages. pip and its kin hold clean copies of many projects. */
export const BEYOND_THE_LIBRARY =
  /^(test|config-.*|ensurepip|idlelib|(site|dist)-packages|sitecustomize\.py|lib-dynload\/_(tkinter|test).*)$|\.opt-\d\.pyc$/;

/** An export carries this area of the cache. */
const AREA = "dependencies";
const PRINT_PLACES = `
import os, sys, sysconfig
print(sys._base_executable, os.path.dirname(os.__file__), sysconfig.get_path("include"), sep="\\n")`;

export interface Python {
  /** Such as "3.12". */
  version: string;
  /** The folder that holds `bin/python3.12` and `lib/python3.12`. */
  prefix: string;
}

export const programOf = ({ version, prefix }: Python): string => join(prefix, "bin", `python${version}`);
export const libraryOf = ({ version, prefix }: Python): string => join(prefix, "lib", `python${version}`);
export const isSystem = (python: Python): boolean => python.prefix === "/usr";

/** The variables that it needs to start where it lies. A copy has its shared libraries beside it. */
export const variablesOf = (python: Python): Record<string, string> =>
  isSystem(python) ? {} : { LD_LIBRARY_PATH: join(python.prefix, "lib") };

export function systemPython(): Python {
  return { version: basename(realpathSync(SYSTEM_PYTHON)).replace("python", ""), prefix: "/usr" };
}

/** Writes the bytecode that is missing in a folder of Python's, pip's or our own code. No sandbox can write it. */
export async function compileTrusted(
  context: Context,
  python: Python,
  dir: string,
  ...options: string[]
): Promise<void> {
  const argv = ["-I", "-S", "-B", "-m", "compileall", "-qq", ...options, dir];
  // A file that does not compile is one for another version of Python, and no failure.
  await runOnHost([programOf(python), ...argv], { env: variablesOf(python), signal: context.signal });
}

/** Where an installation of this version may be: on the PATH, or among those of pyenv and uv. */
async function candidatesFor(version: string): Promise<string[]> {
  const { PATH = "", PYENV_ROOT, UV_PYTHON_INSTALL_DIR } = process.env;
  const folders = [...PATH.split(delimiter).filter(Boolean), "/usr/bin"];
  const pyenv = join(PYENV_ROOT || join(homedir(), ".pyenv"), "versions");
  const uv = UV_PYTHON_INSTALL_DIR || join(homedir(), ".local/share/uv/python");
  for (const manager of [pyenv, uv]) {
    const names = (await listIfPresent(manager)).filter((name) => /^(cpython-)?[\d.]+(-|$)/.test(name));
    folders.push(...names.map((name) => join(manager, name, "bin")));
  }
  return folders.map((folder) => join(folder, `python${version}`)).filter(existsSync);
}

/** pyenv puts a program of each version on the PATH, and it fails unless that version is the active one. */
async function installedProgram(version: string): Promise<string | undefined> {
  for (const program of await candidatesFor(version)) {
    const { code } = await runOnHost([program, "-I", "-S", "-c", "import ctypes, ssl, zlib"]);
    if (code === 0) return program;
  }
  return undefined;
}

/** Copies an installation, so that it stays as it is and can be mounted anywhere. */
async function copyInstallation(context: Context, program: string, copy: Python): Promise<void> {
  const printed = await runClient(program, [program, "-I", "-S", "-c", PRINT_PLACES], { signal: context.signal });
  const [start = "", library = "", headers = ""] = printed.split("\n");
  const executable = await realpath(start);
  const modules = await copyPythonLibrary(library, libraryOf(copy), BEYOND_THE_LIBRARY);
  const loaded = await sharedLibraries([executable, ...modules]);
  const places = new Map([[programOf(copy), executable]]);
  for (const path of loaded.filter((each) => !C_LIBRARY.test(basename(each))))
    places.set(join(copy.prefix, "lib", basename(path)), path);
  for (const [to, from] of places) {
    await makeDir(dirname(to));
    await copyFile(from, to);
    await chmod(to, 0o755);
  }
  if (existsSync(headers)) await copyTree(headers, join(copy.prefix, "include", `python${copy.version}`));
  await compileTrusted(context, copy, libraryOf(copy));
}

const keyOf = (version: string): string => `python-${version}-${process.arch}`;

async function copiedPython(context: Context, version: string): Promise<Python> {
  const prefix = await context.cache.entry(AREA, keyOf(version), (dir) =>
    activity(context, `Installing Python ${version}`, async () => {
      const copy = { version, prefix: dir };
      const installed = await installedProgram(version);
      if (installed) return copyInstallation(context, installed, copy);
      await context.cache.withScratch(async (scratch) => {
        const prefix = join(scratch, "python");
        // Tests find it under /usr, and that is where it then looks for time zones.
        await createCondaEnvironment(context, prefix, ["--no-pyc", "--relocate-prefix", "/usr", `python=${version}`]);
        await copyInstallation(context, programOf({ version, prefix }), copy);
      });
    }),
  );
  return { version, prefix };
}

async function isAtHand(context: Context, version: string): Promise<boolean> {
  if (version === systemPython().version || (await context.cache.has(AREA, keyOf(version)))) return true;
  return (await installedProgram(version)) !== undefined;
}

/**
 * Gives one of `versions`, which are in the order of preference. One that is on this machine comes before a download,
 * unless it is `exactly` the first that is wanted.
 */
export async function obtainPython(context: Context, versions: string[], exactly: boolean): Promise<Python> {
  const obtain = async (version: string): Promise<Python> =>
    version === systemPython().version ? systemPython() : copiedPython(context, version);
  const [first = ""] = versions;
  const canDownload = (await findProgram("micromamba")) !== undefined;
  if (exactly && canDownload) return obtain(first);
  for (const version of versions) if (await isAtHand(context, version)) return obtain(version);
  if (canDownload) return obtain(first);
  throw new BranchmarkError(
    `The project needs Python ${alternatives(versions)}, and this machine has ${systemPython().version}. ` +
      "Install one with apt, pyenv or uv, or put micromamba on the PATH, which fetches it from conda-forge.",
  );
}
