import { basename } from "node:path";
import type { Context } from "../core/context.js";
import { BranchmarkError } from "../support/errors.js";
import { runOnHost } from "../support/host-command.js";
import { lastLines } from "../support/text.js";
import { copyTree, listTree } from "../support/tree.js";

/** Git sets these for a hook. Left in place, they would aim our checkout at the user's own repository. */
const REPOSITORY_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/** Writes the files of one commit and its submodules to `to`, with no history. */
export async function checkOut(context: Context, url: string, commit: string, to: string): Promise<void> {
  await context.requirePackages(["git"]);
  await context.cache.withScratch(async (dir) => {
    const env: NodeJS.ProcessEnv = {
      ...process.env,
      GIT_TERMINAL_PROMPT: "0",
      GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
    };
    for (const name of REPOSITORY_VARIABLES) delete env[name];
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
    await git("fetch", "--quiet", "--depth", "1", "origin", commit).catch(() =>
      git("fetch", "--quiet", "--tags", "origin"),
    );
    if ((await runOnHost(["git", "cat-file", "-e", commit], { cwd: dir, env })).code !== 0)
      throw new BranchmarkError(`${url} has no commit ${commit}.`);
    await git("checkout", "--quiet", "--detach", commit);
    env.GIT_ALLOW_PROTOCOL = "git:http:https:ssh";
    await git("submodule", "update", "--quiet", "--init", "--recursive");
    await copyTree(
      dir,
      to,
      listTree(dir, (entry) => basename(entry.path) !== ".git"),
    );
  });
}
