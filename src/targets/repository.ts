// Reads a git repository of the user's without running anything that it names.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type HostOptions, type HostResult, runOnHost } from "../support/host-command.js";
import { gitEnvironment } from "./git.js";

export interface Repository {
  gitDir: string;
  workTree: string;
}

/** A repository's own settings can name programs for git to run. */
const RUN_NOTHING = ["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-c", "core.untrackedCache=false"];

export function git(
  { gitDir, workTree }: Repository,
  cwd: string,
  args: string[],
  options: Pick<HostOptions, "signal" | "encoding"> = {},
): Promise<HostResult> {
  // With no protocol allowed, a partial clone cannot start a program to fetch what it lacks.
  const env = { ...gitEnvironment(""), LC_ALL: "C" };
  const place = [`--git-dir=${gitDir}`, `--work-tree=${workTree}`];
  return runOnHost(["git", ...RUN_NOTHING, ...place, ...args], { ...options, cwd, env });
}

/** The repository whose work tree starts at `dir`. A copied checkout may have a `.git` that leads nowhere. */
export async function repositoryAt(dir: string): Promise<Repository | undefined> {
  const repository = { gitDir: join(dir, ".git"), workTree: dir };
  if (!existsSync(repository.gitDir)) return undefined;
  const { stderr } = await git(repository, dir, ["rev-parse", "--git-dir"]);
  return /not a git repository|invalid gitfile/.test(stderr) ? undefined : repository;
}

export async function repositoryAround(dir: string): Promise<Repository | undefined> {
  const repository = await repositoryAt(dir);
  if (repository || dir === dirname(dir)) return repository;
  return repositoryAround(dirname(dir));
}
