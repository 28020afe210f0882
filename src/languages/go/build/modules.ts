import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { activity, type Context } from "../../../core/context.js";
import { BranchmarkError } from "../../../support/errors.js";
import { makeDir } from "../../../support/files.js";
import { digestOf } from "../../../support/hash.js";
import { runOnHost } from "../../../support/host-command.js";
import { lastLines } from "../../../support/text.js";
import { copyTree, digestTree, listTree } from "../../../support/tree.js";
import { obtainSource } from "../../../targets/source.js";
import type { GoTarget } from "../definition.js";
import { readModuleFile, replacementFolders, requiredVersion, usedFolders } from "../module-files.js";
import { compareVersions, type Go, installedGo } from "./installed.js";

const MODULE_FILE = /(^|\/)go\.(mod|sum|work|work\.sum)$/;
/** What a build does not read of a module cache: the archives, repositories and checksum database that filled it. */
const ONLY_FOR_FETCHING = /^cache\/(vcs|download\/sumdb|download\/.*\.(zip|lock))$/;
/** The go command names a module first, and then explains its error at length. */
const SHOWN_LINES = 25;

export interface Modules {
  go: Go;
  /** The oldest version of Go that the project allows. */
  required: string | undefined;
  /** The clean source. */
  root: string;
  /** A module cache with what the project's `go.sum` files pin. */
  cache: string;
  hasWorkspace: boolean;
}

/**
 * Fetches the project's dependencies with the user's settings. The go command does that on the host, where it is shown
 * only `go.mod`, `go.sum` and `go.work`, and compiles nothing.
 */
export async function fetchModules(context: Context, target: GoTarget): Promise<Modules> {
  const root = await obtainSource(context, target);
  const moduleFiles = listTree(root).filter(({ path, type }) => type === "file" && MODULE_FILE.test(path));
  const hasWorkspace = existsSync(join(root, "go.work"));
  const deciding = target.modules.map((module) => posix.join(module, "go.mod")).concat(hasWorkspace ? "go.work" : []);
  const versions = deciding.flatMap((path) => {
    if (!moduleFiles.some((file) => file.path === path))
      throw new BranchmarkError(`${target.name} has no file ${path}. It cannot be a link.`);
    const text = readModuleFile(join(root, path));
    refuseOutsideFolders(target, path, text);
    return requiredVersion(text) ?? [];
  });
  const required = versions.sort(compareVersions).at(-1);
  const go = await installedGo(context, required);

  const isVendored = (module: string): boolean =>
    existsSync(join(root, hasWorkspace ? "." : module, "vendor/modules.txt"));
  const toFetch = target.modules.filter((module) => !isVendored(module));
  const download = async (scratch: string, dir: string): Promise<void> => {
    const [project, fetched] = [join(scratch, "project"), await makeDir(join(scratch, "fetched"))];
    await copyTree(root, project, moduleFiles);
    const env = {
      ...process.env,
      GOROOT: go.root,
      GOTOOLCHAIN: "local",
      GOMODCACHE: fetched,
      GOFLAGS: "-modcacherw",
      GO111MODULE: "on",
      GOWORK: hasWorkspace ? join(project, "go.work") : "off",
    };
    for (const module of toFetch) {
      const options = { cwd: join(project, module), env, signal: context.signal };
      const { code, stderr } = await runOnHost([join(go.root, "bin/go"), "mod", "download"], options);
      if (code !== 0) throw new BranchmarkError(`go mod download failed:\n${lastLines(stderr, SHOWN_LINES)}`);
    }
    const needed = listTree(fetched, ({ path }) => !ONLY_FOR_FETCHING.test(path));
    await copyTree(fetched, dir, needed);
  };
  const key = `go-${digestOf([digestTree(root, moduleFiles), toFetch])}`;
  const cache = await context.cache.entry("dependencies", key, (dir) =>
    activity(context, `Fetching the modules of ${target.name}`, () =>
      context.cache.withScratch((scratch) => download(scratch, dir)),
    ),
  );
  return { go, required, root, cache, hasWorkspace };
}

function refuseOutsideFolders({ name }: GoTarget, path: string, text: string): void {
  const isOutside = (folder: string): boolean =>
    posix.isAbsolute(folder) || /^\.\.(\/|$)/.test(posix.join(posix.dirname(path), folder));
  const outside = [...replacementFolders(text), ...usedFolders(text)].find(isOutside);
  if (!outside) return;
  throw new BranchmarkError(
    `${path} of ${name} needs the folder ${outside}, which is outside the source. ` +
      "Use a source that holds both folders, and name the project's own in modules.",
  );
}
