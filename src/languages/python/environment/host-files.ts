// Finds the files of the host that one target's tests need, besides those that all tests get.
import { existsSync, realpathSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Context } from "../../../core/context.js";
import type { Mount } from "../../../core/sandbox.js";
import { describeEnding, exec } from "../../../sandbox/exec.js";
import { BranchmarkError, throwIfCancelled } from "../../../support/errors.js";
import { writeReadable } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { runOnHost } from "../../../support/host-command.js";
import { GiB, MiB } from "../../../support/units.js";
import { C_LIBRARY } from "./pythons.js";
import { type HostFiles, WHEEL_LIBRARIES } from "./test-root.js";

const SYSTEM_LIBRARY = /^(\/usr)?\/lib\/([\w+-]+\/)*lib[\w.+-]+\.so[\d.]*$/;
const SYSTEM_FOLDER = /^\/(usr\/)?(s?bin|lib|libexec|share)\//;
/** Documents can quote a project, and the system's Python packages can be copies of it. */
const UNWANTED = /\/share\/(doc|man|info|lintian)\/|\/python[^/]*(\/|$)|\.a$/;
const BINARY = /\/s?bin\/|\/libexec\/|\.so[\d.]*$/;

/** A link counts as the file that it leads to, unless that is one of the host's settings. */
function isSystemFile(path: string): boolean {
  if (!existsSync(path) || !statSync(path).isFile()) return false;
  const real = realpathSync(path);
  return SYSTEM_FOLDER.test(real) && !UNWANTED.test(real);
}

/** The system's libraries that the compiled modules in these folders load. `ldd` can run a file, so it is confined. */
async function loadedLibraries(context: Context, folders: Mount[]): Promise<string[]> {
  const key = `libraries-${digestOf(folders.map(({ host }) => basename(host)))}`;
  const dir = await context.cache.entry("runtimes", key, async (dir) => {
    const result = await exec(context.sandbox, {
      argv: ["find", ...folders.map(({ path }) => path), "-name", "*.so", "-exec", "ldd", "{}", "+"],
      root: "toolchain",
      mounts: folders,
      limits: { wallSeconds: 1800, memoryBytes: 2 * GiB, processes: 64, fileBytes: MiB },
      outputBytes: 16 * MiB,
      signal: context.signal,
    });
    throwIfCancelled(context.signal);
    if (result.ended !== "exited")
      throw new BranchmarkError(`Listing the packages' libraries ${describeEnding(result)}.`);
    const paths = new Set(result.stdout.text.split(/\s+/).filter((word) => SYSTEM_LIBRARY.test(word)));
    await writeReadable(join(dir, "paths"), [...paths].sort().join("\n"));
  });
  const paths = (await readFile(join(dir, "paths"), "utf8")).split("\n");
  return paths.filter((path) => !C_LIBRARY.test(basename(path)) && !WHEEL_LIBRARIES.includes(basename(path)));
}

async function filesOf(systemPackages: string[]): Promise<string[]> {
  if (systemPackages.length === 0) return [];
  const { stdout } = await runOnHost(["dpkg-query", "--listfiles", "--", ...systemPackages]);
  return stdout.split("\n").filter((path) => SYSTEM_FOLDER.test(path) && !UNWANTED.test(path));
}

/** `folders` hold the project and its installed packages. `systemPackages` are the manifest's `packages`. */
export async function hostFilesFor(context: Context, folders: Mount[], systemPackages: string[]): Promise<HostFiles> {
  const paths = [...(await loadedLibraries(context, folders)), ...(await filesOf(systemPackages))].filter(isSystemFile);
  return { binaries: paths.filter((path) => BINARY.test(path)), data: paths.filter((path) => !BINARY.test(path)) };
}
