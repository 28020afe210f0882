import { copyFileSync, lstatSync, readlinkSync, statSync, utimesSync } from "node:fs";
import { chmod, realpath, symlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Mount, Root } from "../core/sandbox.js";
import type { Cache } from "../support/cache.js";
import { BranchmarkError } from "../support/errors.js";
import { listIfPresent, makeDir, statIfPresent, writeReadable } from "../support/files.js";
import { digestOf } from "../support/hash.js";
import { findProgram, sharedLibraries } from "../support/host-command.js";
import { copyTree, listTree } from "../support/tree.js";

export const SANDBOX_UID = 65534;
export const ROOTS_AREA = "roots";
export const BASE_ENV = { PATH: "/usr/bin:/bin", HOME: "/tmp", LANG: "C.UTF-8", TZ: "UTC" };

export type HostRoot = Extract<Root, string>;

export interface RootLayout {
  mounts: Mount[];
  /** The symbolic links of the root: what each one points to, by its path. */
  links: Record<string, string>;
}

/** All that an agent can run, where the host has it. No compiler, fuzzer, debugger or package manager is among them. */
const AGENT_PROGRAMS = `
  sh bash env setpriv unshare prlimit [ test true false echo printf expr seq sleep timeout yes date id whoami uname nproc
  ls cat cp mv rm mkdir rmdir ln chmod touch stat du pwd readlink realpath basename dirname mktemp truncate dd tee mkfifo
  head tail wc sort uniq cut paste tr nl tac rev fold comm join split od xxd hexdump base64 base32 cksum md5sum sha1sum sha256sum
  grep egrep fgrep sed awk find xargs diff cmp patch tar gzip gunzip zcat kill which python3`
  .trim()
  .split(/\s+/);

/** Parts of Python's library that are tooling, test data, or a way into a clean copy of a catalog program. */
const HIDDEN_PYTHON =
  /^(test|config-.*|ensurepip|idlelib|tkinter|sqlite3|sitecustomize\.py|lib-dynload\/_(sqlite3|tkinter|dbm|gdbm|test).*)$/;

/** Parts of the C library that the listed programs do not load, and that agents built for an older one do. */
const LIBC_PARTS = ["librt.so.1", "libpthread.so.0", "libdl.so.2", "libutil.so.1", "libresolv.so.2"];

/** Raise this when `copyAgentRoot` copies the same files in another way, so that cached roots are made again. */
const ROOT_VERSION = 2;

const TOP_FOLDERS = ["bin", "sbin", "lib", "lib32", "lib64"];
const TOOLCHAIN_SETTINGS = ["/etc/alternatives", "/etc/ld.so.cache"];

const ACCOUNT_FILES = {
  "etc/passwd": `sandbox:x:${SANDBOX_UID}:${SANDBOX_UID}::/tmp:/bin/bash\n`,
  "etc/group": `sandbox:x:${SANDBOX_UID}:\n`,
};

/** What a sandbox's root file system is made of. */
export function rootLayout(root: HostRoot, cache: Cache): Promise<RootLayout> {
  return root === "agent" ? agentRoot(cache) : toolchainRoot(cache);
}

async function accountMounts(cache: Cache): Promise<Mount[]> {
  const dir = await cache.entry(ROOTS_AREA, `account-${digestOf(ACCOUNT_FILES).slice(0, 16)}`, async (dir) => {
    for (const [path, text] of Object.entries(ACCOUNT_FILES)) await writeReadable(join(dir, path), text);
  });
  return Object.keys(ACCOUNT_FILES).map((path) => ({ host: join(dir, path), path: `/${path}` }));
}

async function toolchainRoot(cache: Cache): Promise<RootLayout> {
  const layout: RootLayout = { mounts: await accountMounts(cache), links: {} };
  for (const path of ["/usr", ...TOP_FOLDERS.map((name) => `/${name}`), ...TOOLCHAIN_SETTINGS]) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) layout.links[path] = readlinkSync(path);
    else if (stats) layout.mounts.push({ host: path, path });
  }
  return layout;
}

/** The paths of an agent's programs and of `more`, as far as the host has them. */
export async function rootPrograms(more: string[] = []): Promise<string[]> {
  const found = await Promise.all([...AGENT_PROGRAMS, ...more].map((name) => findProgram(name, "/usr/bin:/bin")));
  const programs = found.filter((path) => path !== undefined);
  if (!programs.includes("/usr/bin/python3"))
    throw new BranchmarkError("/usr/bin/python3 is missing. Run: branchmark doctor");
  return programs;
}

/** A value that changes when the host gets another version of one of these files. */
export const versionsOf = (paths: string[]): unknown => paths.map((path) => [path, statSync(path).mtimeMs]);

/** The host's `/usr` holds compilers, clean copies of targets and their changelogs, so an agent gets a copy of chosen files. */
async function agentRoot(cache: Cache): Promise<RootLayout> {
  const programs = await rootPrograms();
  const key = digestOf([ROOT_VERSION, versionsOf(programs), HIDDEN_PYTHON.source, LIBC_PARTS]).slice(0, 16);
  const dir = await cache.entry(ROOTS_AREA, `agent-${key}`, (dir) => copyAgentRoot(programs, dir));
  return {
    mounts: [{ host: join(dir, "usr"), path: "/usr" }, ...(await accountMounts(cache))],
    links: Object.fromEntries(TOP_FOLDERS.map((name) => [`/${name}`, `usr/${name}`])),
  };
}

/** Returns the paths of the library's compiled modules, which need shared libraries of their own. */
export async function copyPythonLibrary(from: string, to: string, leftOut: RegExp): Promise<string[]> {
  const entries = listTree(from, (entry) => !leftOut.test(entry.path));
  await copyTree(from, to, entries);
  // Python takes cached bytecode only if its source still has the time that it had.
  for (const { path } of entries.filter(({ type }) => type === "file")) {
    const { atime, mtime } = lstatSync(join(from, path));
    utimesSync(join(to, path), atime, mtime);
  }
  const modules = await listIfPresent(join(to, "lib-dynload"));
  return modules.map((name) => join(from, "lib-dynload", name));
}

/** Where a file of the host lies in a root. `/bin` and `/lib` are links into `/usr` there. */
export const placeInRoot = (root: string, path: string): string =>
  join(root, path.startsWith("/usr/") ? path : `/usr${path}`);

/** Copies programs and libraries of the host into a root, with the libraries that they and `modules` load. */
export async function copyBinaries(binaries: string[], modules: string[], root: string): Promise<void> {
  const libraries = await sharedLibraries([...binaries, ...modules]);
  const libcParts = libraries
    .filter((path) => basename(path) === "libc.so.6")
    .flatMap((libc) => LIBC_PARTS.map((name) => join(dirname(libc), name)));
  for (const path of new Set([...binaries, ...libraries, ...libcParts])) {
    const copy = placeInRoot(root, path);
    await makeDir(dirname(copy));
    copyFileSync(path, copy);
    await chmod(copy, 0o755);
  }
  const locale = "/usr/lib/locale/C.utf8";
  if (await statIfPresent(locale)) await copyTree(locale, join(root, locale));
}

async function copyAgentRoot(programs: string[], dir: string): Promise<void> {
  const library = join("/usr/lib", basename(await realpath("/usr/bin/python3")));
  const modules = await copyPythonLibrary(library, join(dir, library), HIDDEN_PYTHON);
  await copyBinaries(programs, modules, dir);
  await symlink("python3", join(dir, "usr/bin/python"));
}
