// Decides which clone is the project's own, and where the files of each come from.
import { existsSync } from "node:fs";
import { join, posix, relative, resolve } from "node:path";
import type { Context } from "../../../core/context.js";
import type { ManifestSource, RecipeRequest } from "../../../core/language.js";
import { BranchmarkError, messageOf, throwIfCancelled, UsageError } from "../../../support/errors.js";
import { isInside, statIfPresent } from "../../../support/files.js";
import { commitOfRef } from "../../../targets/public-git.js";
import type { Clone, Layout, Plan } from "./plan.js";
import { isWithin } from "./words.js";

export interface Sources extends Layout {
  source: ManifestSource;
  /** By their folders in `$SRC`. */
  moreSources: Record<string, ManifestSource>;
}

const MAX_FOLDER_LENGTH = 90;

/** Where the user gives a source, nothing is looked up on the network. */
export async function findSources(
  context: Context,
  request: RecipeRequest,
  plan: Plan,
  mainRepository: string | undefined,
): Promise<Sources> {
  const main = mainClone(plan, request.name, mainRepository);
  const folders = foldersOf(plan, main);
  const sourceFolder = (main && folders.get(main)) ?? folderWithoutClone(plan, request.name);
  const given = await givenSources(request, sourceFolder, [...folders.values()]);

  const dockerfile = join(request.dir, "Dockerfile");
  const hint = "Give a folder with the project's source as --source DIR.";
  const pinMain = async (): Promise<ManifestSource> => {
    if (!main) throw new BranchmarkError(`${dockerfile} does not clone the project. ${hint}`);
    return pin(context, main).catch((error: unknown) => {
      throwIfCancelled(context.signal);
      throw new BranchmarkError(`${dockerfile}, line ${main.line}: ${messageOf(error)}. ${hint}`);
    });
  };
  const source = given.get(sourceFolder) ?? (await pinMain());
  const sources: Sources = { sourceFolder, source, moreSources: {}, placements: new Map() };
  if (main) sources.placements.set(main.path, { folder: sourceFolder });

  for (const [clone, folder] of folders) {
    if (clone === main) continue;
    try {
      if (given.has(sourceFolder) && !given.has(folder)) throw new BranchmarkError("it was not given");
      sources.moreSources[folder] = given.get(folder) ?? (await pin(context, clone));
      sources.placements.set(clone.path, { folder });
    } catch (error) {
      throwIfCancelled(context.signal);
      const problem = `leaves an empty folder, since ${messageOf(error)}. To fill it, add --source ${folder}=DIR`;
      sources.placements.set(clone.path, { problem });
    }
  }
  return sources;
}

/** The forms of one repository's address differ in their scheme, their ending and their case. */
const withoutForm = (url: string): string =>
  url
    .toLowerCase()
    .replace(/^(\w+:\/\/)?([^/@]*@)?(www\.)?/, "")
    .replace(/(\.git)?\/*$/, "");

function mainClone({ clones, cwd, hasDownloads }: Plan, name: string, mainRepository = ""): Clone | undefined {
  const repository = withoutForm(mainRepository);
  const names = [name.toLowerCase(), posix.basename(repository)];
  const signs: ((clone: Clone) => boolean)[] = [
    ({ url }) => withoutForm(url) === repository,
    ({ path }) => names.includes(posix.basename(path).toLowerCase()),
    ({ url }) => names.includes(posix.basename(withoutForm(url))),
    ({ path }) => isWithin(path, cwd),
    // Where something is downloaded, that may be the project, and a clone only its samples.
    () => !hasDownloads,
  ];
  return signs.map((sign) => clones.find(sign)).find(Boolean);
}

/** A clone starts in `$SRC` under the name of its own folder, with a number if that is taken. */
function foldersOf({ clones, files }: Plan, main: Clone | undefined): Map<Clone, string> {
  const folders = new Map<Clone, string>();
  const taken = new Set([...files].map((file) => file.split("/")[0]));
  const rank = (clone: Clone): number => (clone === main ? 0 : clone.path.split("/").length);
  for (const clone of clones.toSorted((a, b) => rank(a) - rank(b))) {
    const isRepeated = [...folders.keys()].some(({ path }) => path === clone.path);
    if (isRepeated) continue;
    const name = asName(posix.basename(clone.path));
    let folder = name;
    for (let number = 2; taken.has(folder); number++) folder = `${name}-${number}`;
    taken.add(folder);
    folders.set(clone, folder);
  }
  return folders;
}

function asName(text: string): string {
  const name = text.replace(/[^\w.+-]+/g, "-").replace(/^[^A-Za-z0-9]+/, "");
  return name.slice(0, MAX_FOLDER_LENGTH) || "source";
}

/** A source that comes as an archive is most often unpacked to the folder in which `build.sh` starts. */
function folderWithoutClone({ cwd }: Plan, name: string): string {
  const [, folder] = /^\/src\/([^/]+)/.exec(cwd) ?? [];
  return folder ? asName(folder) : name;
}

/** The values of `--source`, by their folders in `$SRC`. */
async function givenSources(
  { dir, sources }: RecipeRequest,
  sourceFolder: string,
  cloned: string[],
): Promise<Map<string, ManifestSource>> {
  const known = [...new Set([sourceFolder, ...cloned])];
  const given = new Map<string, ManifestSource>();
  for (const value of sources) {
    const named = existsSync(value) ? null : /^([\w.+-]+)=(.+)$/s.exec(value);
    const [, folder = sourceFolder, path = value] = named ?? [];
    if (!known.includes(folder))
      throw new UsageError(`--source: the Dockerfile has no clone "${folder}". Choose from: ${known.join(", ")}.`);
    if (given.has(folder)) throw new UsageError(`--source is given twice for ${folder}.`);
    if (!(await statIfPresent(path))?.isDirectory()) throw new UsageError(`--source: ${path} is not a folder.`);
    const root = resolve(path);
    given.set(folder, {
      path: isInside(resolve(dir), root) ? relative(dir, root) || "." : root,
      // A source package of Debian's keeps a second copy of each patched file there.
      ...(existsSync(join(root, ".pc")) && { exclude: [".pc"] }),
    });
  }
  return given;
}

async function pin(context: Context, { tool, url, revision = "HEAD" }: Clone): Promise<ManifestSource> {
  if (tool !== "git") throw new BranchmarkError(`a source cannot come from ${tool}`);
  // The Dockerfile chooses the address, so it must not lead to this machine's folders or use its SSH keys.
  if (!/^(https?|git):\/\//.test(url)) throw new BranchmarkError(`${url} is not an http, https or git address`);
  const isCommit = /^[0-9a-f]{40}$/.test(revision);
  // A commit needs no lookup, but one shows that the repository is public.
  const found = await commitOfRef(context, url, isCommit ? "HEAD" : revision);
  return { git: url, commit: isCommit ? revision : found, publicSubmodules: true };
}
