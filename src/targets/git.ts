import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { Context } from "../core/context.js";
import { BranchmarkError } from "../support/errors.js";
import { makeDir, readLimited } from "../support/files.js";
import { runOnHost } from "../support/host-command.js";
import { MAX_PATCH_BYTES } from "../support/patch.js";
import { lastLines } from "../support/text.js";
import { copyTree, listTree } from "../support/tree.js";
import { fetchPublicSubmodules } from "./public-git.js";

/** Git sets these for a hook. Left in place, they would aim our checkout at the user's own repository. */
const REPOSITORY_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

export function gitEnvironment(protocols: string): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = { ...process.env, GIT_TERMINAL_PROMPT: "0", GIT_ALLOW_PROTOCOL: protocols };
  for (const name of REPOSITORY_VARIABLES) delete env[name];
  return env;
}

export const isRemote = (url: string): boolean => /^[^/]+:/.test(url) && !url.startsWith("file:");

/** The address of a repository on this machine. `url` may be a path from `dir`. */
export function localRepository(url: string, dir: string): string {
  if (url.startsWith("file:")) return url;
  const path = resolve(dir, url);
  if (!existsSync(path)) throw new BranchmarkError(`${path} does not exist.`);
  return path;
}

interface Clone {
  dir: string;
  env: NodeJS.ProcessEnv;
  git(...args: string[]): Promise<void>;
}

/** Calls `work` with a temporary repository that has `depth` commits from `commit` back, or else all of them. */
async function withCommit<T>(
  context: Context,
  { url, commit, depth }: { url: string; commit: string; depth?: number },
  work: (clone: Clone) => Promise<T>,
): Promise<T> {
  await context.requirePackages(["git"]);
  return context.cache.withScratch(async (dir) => {
    const env = gitEnvironment("file:git:http:https:ssh");
    const git = async (...args: string[]): Promise<void> => {
      const { code, stderr } = await runOnHost(["git", "-c", "core.autocrlf=false", ...args], {
        cwd: dir,
        env,
        signal: context.signal,
      });
      if (code !== 0) throw new BranchmarkError(`Cannot get commit ${commit} from ${url}:\n${lastLines(stderr, 5)}`);
    };
    await git("init", "--quiet");
    await git("remote", "add", "--", "origin", url);
    // Not every server hands out a single commit by its hash.
    const limit = depth === undefined ? "--update-shallow" : `--depth=${depth}`;
    await git("fetch", "--quiet", limit, "origin", commit).catch(() => git("fetch", "--quiet", "--tags", "origin"));
    const lookUp = await runOnHost(["git", "cat-file", "-e", commit], { cwd: dir, env });
    if (lookUp.code !== 0) throw new BranchmarkError(`${url} has no commit ${commit}.`);
    return work({ dir, env, git });
  });
}

/** What one commit changed, against its first parent. */
export function commitPatch(context: Context, url: string, commit: string): Promise<Buffer> {
  return withCommit(context, { url, commit, depth: 2 }, async ({ dir, git }) => {
    const file = join(dir, "commit.patch");
    await git("diff-tree", "-p", "--text", "--no-renames", `--output=${file}`, `${commit}^`, commit);
    return readLimited(file, MAX_PATCH_BYTES);
  });
}

/** Writes the files of one commit and its submodules to `to`, with no history. */
export function checkOut(
  context: Context,
  { url, commit, publicSubmodules }: { url: string; commit: string; publicSubmodules?: boolean },
  to: string,
): Promise<void> {
  return withCommit(context, { url, commit, depth: 1 }, async ({ dir, env, git }) => {
    await git("checkout", "--quiet", "--detach", commit);
    // The repository chooses its submodules' addresses, so they must not lead to folders of this machine.
    env.GIT_ALLOW_PROTOCOL = "git:http:https:ssh";
    if (publicSubmodules) await fetchPublicSubmodules(context, dir);
    else await git("submodule", "update", "--quiet", "--init", "--recursive");
    const entries = listTree(dir, (entry) => basename(entry.path) !== ".git");
    await copyTree(dir, to, entries);
  });
}

/** Writes a bare repository with a commit and its history to `to`. It keeps no address, which could hold a login. */
export function fetchHistory(context: Context, url: string, commit: string, to: string): Promise<void> {
  return withCommit(context, { url, commit }, async ({ dir }) => {
    const gitDir = join(dir, ".git");
    await makeDir(join(to, "refs"));
    for (const name of ["HEAD", "objects", "shallow"]) {
      if (existsSync(join(gitDir, name))) await rename(join(gitDir, name), join(to, name));
    }
  });
}
