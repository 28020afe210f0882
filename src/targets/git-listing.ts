import { existsSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BranchmarkError } from "../support/errors.js";
import { removeTree } from "../support/files.js";
import { lastLines } from "../support/text.js";
import { git, type Repository, repositoryAround, repositoryAt } from "./repository.js";

/** The files of a folder that git does not ignore, each with whether git tracks it. Paths start at that folder. */
export type GitListing = Map<string, { tracked: boolean }>;

const SUBMODULE_MODE = "160000";

async function listIn(repository: Repository, dir: string): Promise<GitListing> {
  const ask = async (...options: string[]): Promise<string[]> => {
    const { code, stdout, stderr } = await git(repository, dir, ["ls-files", "-z", ...options]);
    if (code !== 0)
      throw new BranchmarkError(`git cannot say which files of ${dir} it ignores:\n${lastLines(stderr, 5)}`);
    return stdout.split("\0").filter(Boolean);
  };
  const listing: GitListing = new Map();
  const innerRepositories: string[] = [];
  for (const line of await ask("--stage")) {
    const path = line.slice(line.indexOf("\t") + 1);
    if (line.startsWith(SUBMODULE_MODE)) innerRepositories.push(path);
    else listing.set(path, { tracked: true });
  }
  for (const path of await ask("--others", "--exclude-standard")) {
    if (path.endsWith("/")) innerRepositories.push(path);
    else listing.set(path, { tracked: false });
  }
  for (const name of innerRepositories) {
    const inner = join(dir, name, ".");
    if (!existsSync(inner)) continue;
    const innerRepository = await repositoryAt(inner);
    const files = innerRepository ? await listIn(innerRepository, inner) : await listWithoutRepository(inner, inner);
    for (const [path, state] of files) listing.set(join(name, path), state);
  }
  return listing;
}

/** What git would add from `dir` if a new repository started at `top`, which is `dir` or a folder above it. */
export async function listWithoutRepository(dir: string, top: string): Promise<GitListing> {
  const repository = { gitDir: await mkdtemp(join(tmpdir(), "branchmark-git-")), workTree: top };
  try {
    await git(repository, top, ["init", "--quiet", "--template="]);
    return await listIn(repository, dir);
  } finally {
    await removeTree(repository.gitDir);
  }
}

/** Lists the files of `dir`, whose path must hold no link. `top` is used only where no repository holds `dir`. */
export async function listWithGit(dir: string, top: string): Promise<GitListing> {
  const repository = await repositoryAround(dir);
  return repository ? listIn(repository, dir) : listWithoutRepository(dir, top);
}

/** The latest tag before the checked-out commit that is a version, such as `v1.2`. Undefined if there is none. */
export async function versionTagOf(dir: string): Promise<string | undefined> {
  const repository = await repositoryAround(dir);
  if (!repository) return undefined;
  const options = ["--tags", "--abbrev=0", "--match=[0-9]*", "--match=v[0-9]*"];
  const { code, stdout } = await git(repository, dir, ["describe", ...options]);
  return code === 0 ? stdout.trim() : undefined;
}
