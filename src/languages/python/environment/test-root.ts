// Tests get a `/usr` of their own, with a whole Python. Like an agent's, it is a copy of chosen files.
import { existsSync, statSync } from "node:fs";
import { appendFile, chmod, copyFile, symlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import {
  copyBinaries,
  copyPythonLibrary,
  placeInRoot,
  ROOTS_AREA,
  rootPrograms,
  versionsOf,
} from "../../../sandbox/roots.js";
import { listIfPresent, makeDir, writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { sharedLibraries } from "../../../support/host-command.js";
import { copyTree, listTree } from "../../../support/tree.js";
import { runtimeMount } from "../../interpreted/testing/runtime.js";
import {
  BEYOND_THE_LIBRARY,
  compileTrusted,
  isSystem,
  libraryOf,
  type Python,
  programOf,
  SYSTEM_PYTHON,
} from "./pythons.js";

/** Raise this when `copyRoot` copies the same files in another way, so that cached roots are made again. */
const ROOT_VERSION = 1;

/** What tests commonly start, besides an agent's programs. */
const TEST_PROGRAMS = ["git", "less", "more", "bzip2", "xz", "stty", "tput", "hostname", "getconf", "locale"];

/** A wheel may count on the system for these, and does not bring them. */
export const WHEEL_LIBRARIES = [
  ...["libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1", "libatomic.so.1", "libz.so.1", "libexpat.so.1"],
  ...["libcrypt.so.1", "libnsl.so.1", "libanl.so.1", "libmvec.so.1"],
];

const DATA_FOLDERS = ["/usr/share/zoneinfo", "/usr/lib/terminfo"];
/** Two more copies of every zone, and a link to the host's own. */
const UNWANTED_DATA = /^(posix|right|localtime)$/;
const DATA_FILES = ["/usr/lib/locale/locale-archive", "/usr/lib/os-release"];
/** Tables of ports, protocols and file types, which say nothing of the host. */
const TABLES = ["/etc/services", "/etc/protocols", "/etc/mime.types"];
const HOSTS = "127.0.0.1 localhost sandbox\n::1 localhost\n";

/** Makes each Python run `child.py` as it starts. No option or variable keeps Python from importing `encodings`. */
const START_UP_HOOK = `
exec(sys.modules["_frozen_importlib_external"].SourceFileLoader("child", "/runtime/python/child.py").get_code("child"), {})
`;

/** Files of the host that one target needs besides. */
export interface HostFiles {
  binaries: string[];
  data: string[];
}

async function copyFileTo(to: string, from: string): Promise<void> {
  await makeDir(dirname(to));
  await copyFile(from, to);
  await chmod(to, statSync(from).mode & 0o100 ? 0o755 : 0o644);
}

async function wheelLibraries(): Promise<string[]> {
  const libc = (await sharedLibraries([SYSTEM_PYTHON])).filter((path) => basename(path) === "libc.so.6");
  return libc.flatMap((path) => WHEEL_LIBRARIES.map((name) => join(dirname(path), name))).filter(existsSync);
}

/** Returns the files whose shared libraries must come from the host. A copied Python brings its own. */
async function copyPython(context: Context, python: Python, root: string): Promise<string[]> {
  const copy = { version: python.version, prefix: join(root, "usr") };
  const modules = await copyPythonLibrary(libraryOf(python), libraryOf(copy), BEYOND_THE_LIBRARY);
  await appendFile(join(libraryOf(copy), "encodings/__init__.py"), START_UP_HOOK);
  await compileTrusted(context, python, libraryOf(copy), "-s", root, "-p", "/");
  await copyFileTo(programOf(copy), programOf(python));
  for (const name of ["python3", "python"]) await symlink(basename(programOf(copy)), join(root, "usr/bin", name));
  if (isSystem(python)) return [programOf(python), ...modules];
  const libraries = (await listIfPresent(join(python.prefix, "lib"))).filter((name) => name.includes(".so"));
  for (const name of libraries) await copyFileTo(join(root, "usr/lib", name), join(python.prefix, "lib", name));
  return [];
}

async function copyRoot(context: Context, python: Python, { binaries, data }: HostFiles, root: string): Promise<void> {
  const modules = await copyPython(context, python, root);
  await copyBinaries([...binaries, ...(await wheelLibraries())], modules, root);
  for (const folder of DATA_FOLDERS.filter(existsSync)) {
    const entries = listTree(folder, ({ path }) => !UNWANTED_DATA.test(path));
    await copyTree(folder, join(root, folder), entries);
  }
  for (const path of data) await copyFileTo(placeInRoot(root, path), path);
  for (const path of TABLES.filter(existsSync)) await copyFileTo(join(root, path), path);
  await writeReadable(join(root, "etc/hosts"), HOSTS);
}

/** Our own modules with their bytecode, which is a good part of a runner's start. */
async function compiledRuntime(context: Context, python: Python): Promise<Mount> {
  const plain = await runtimeMount(context);
  const host = await context.cache.entry("runtimes", `${basename(plain.host)}-${python.version}`, async (dir) => {
    await copyTree(join(plain.host, "python"), join(dir, "python"));
    await compileTrusted(context, python, dir, "--invalidation-mode=unchecked-hash", "-s", dir, "-p", plain.path);
  });
  return { host, path: plain.path };
}

/** The mounts that turn an agent's root into one for tests. `python3` is this Python there. */
export async function testRoot(
  context: Context,
  python: Python,
  more: HostFiles = { binaries: [], data: [] },
): Promise<Mount[]> {
  const programs = (await rootPrograms(TEST_PROGRAMS)).filter((path) => path !== SYSTEM_PYTHON);
  const files = { binaries: [...programs, ...more.binaries], data: [...DATA_FILES.filter(existsSync), ...more.data] };
  const copied = [
    programOf(python),
    ...files.binaries,
    ...files.data,
    ...[...DATA_FOLDERS, ...TABLES].filter(existsSync),
  ];
  const key = digestOf([ROOT_VERSION, versionsOf(copied), START_UP_HOOK]).slice(0, 16);
  const root = await context.cache.entry(ROOTS_AREA, `python-${key}`, (dir) => copyRoot(context, python, files, dir));
  const paths = ["/usr", "/etc/hosts", ...TABLES.filter(existsSync)];
  return [...paths.map((path) => ({ host: join(root, path), path })), await compiledRuntime(context, python)];
}
