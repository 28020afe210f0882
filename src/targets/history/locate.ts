import { resolve } from "node:path";
import { activity, type Context } from "../../core/context.js";
import type { HistoryPlace } from "../../core/history.js";
import type { Manifest } from "../../core/language.js";
import { BranchmarkError } from "../../support/errors.js";
import { fetchHistory, isRemote, localRepository } from "../git.js";
import { existing } from "../local-files.js";
import { withoutLogin } from "../logins.js";
import { git, repositoryAround } from "../repository.js";

/** Finds a target's history, or says why it has none. `dir` is the folder of its `target.yaml`. */
export async function locateHistory(context: Context, { name, source }: Manifest, dir: string): Promise<HistoryPlace> {
  await context.requirePackages(["git"]);
  const refuse = (why: string): never => {
    throw new BranchmarkError(`${name} has no history to take fixes from: ${why}`);
  };
  if (source.git && source.commit) {
    const url = isRemote(source.git) ? source.git : localRepository(source.git, dir);
    // A login must stay out of a job, so the history is fetched now and found in the cache later.
    await cloneOf(context, name, { url, commit: source.commit });
    return { type: "clone", url: withoutLogin(url), commit: source.commit };
  }
  if (source.image || source.sha256) {
    const what = source.image ? "an image" : "an archive";
    return refuse(`its source is ${what}. Name a clone of the project, or give a git source.`);
  }

  const root = await existing(resolve(dir, source.path ?? "."));
  const repository = (await repositoryAround(root)) ?? refuse(`${root} is in no git repository.`);
  const ask = async (...args: string[]): Promise<string> => (await git(repository, root, args)).stdout.trim();
  const commit = (await ask("rev-parse", "--verify", "--quiet", "HEAD")) || refuse(`${root} has no commit.`);
  if ((await ask("ls-tree", "--name-only", commit)) === "") refuse(`no file of ${root} has been committed.`);
  const isFirst = (await ask("rev-parse", "--verify", "--quiet", `${commit}^`)) === "";
  if (isFirst && (await ask("rev-parse", "--is-shallow-repository")) === "true")
    refuse(`${root} is a shallow clone with one commit. Run git fetch --unshallow there.`);
  if (isFirst) refuse(`${root} has only one commit.`);
  return { type: "checkout", dir: root, commit };
}

/** The folder of a bare repository with the commit and those before it. */
export function cloneOf(context: Context, name: string, from: { url: string; commit: string }): Promise<string> {
  return context.cache.entry("histories", from.commit, (dir) =>
    activity(context, `Fetching the history of ${name}`, () => fetchHistory(context, from.url, from.commit, dir)),
  );
}
