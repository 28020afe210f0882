// Chooses the version of every package, from the project's lock where it has one.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { BranchmarkError, messageOf } from "../../../support/errors.js";
import { writeReadable } from "../../../support/files.js";
import { isPeerConflict, isUnobtainable, runNpm } from "../../../targets/registries/npm.js";
import { frozen } from "./freezing.js";
import { treeOfNpmLock } from "./locks/npm.js";
import { treeOfGraph } from "./locks/placing.js";
import { LOCK_FILES } from "./locks/registry.js";
import { LOCK, Lock, type Needs, placeOf, type Tree, writeNpmProject } from "./npm-project.js";
import { npmOverrides } from "./overrides.js";
import { jsonText, parseJson } from "./package-json.js";
import type { Wanted } from "./request.js";

const RESOLVE = [
  "install",
  "--package-lock-only",
  "--lockfile-version=3",
  "--no-engine-strict",
  "--include=optional",
  "--allow-remote=none",
  "--strict-peer-deps=false",
];

/** What npm starts from. */
interface Start {
  tree?: Tree;
  /** A lock of npm's first format, which npm brings up to date by itself. */
  oldLock?: string;
  /** Whether the tree has the overrides worked in already. */
  isOverridden?: boolean;
}

type ResolvedLock = { packages: Tree };

async function startFrom(context: Context, wanted: Wanted): Promise<Start> {
  if (!wanted.lock) return {};
  const { name, text } = wanted.lock;
  const readGraph = LOCK_FILES.find((file) => file.name === name)?.readGraph;
  if (!readGraph) {
    const { packages } = parseJson(Lock, text, name);
    return packages ? { tree: await treeOfNpmLock(context, packages, wanted, name) } : { oldLock: text };
  }
  let graph: ReturnType<typeof readGraph>;
  try {
    graph = readGraph(text, wanted.overrides);
  } catch (error) {
    throw new BranchmarkError(`${name}: ${messageOf(error)}`);
  }
  return { tree: await treeOfGraph(context, graph, wanted.folders, name), isOverridden: true };
}

/** Has npm add what `start` lacks. With `isSpare`, it goes on without such a package if that cannot be had. */
function resolve(
  { cache, signal }: Context,
  wanted: Wanted,
  start: Start,
  isSpare?: (name: string) => boolean,
): Promise<ResolvedLock> {
  const needsOf = (folder: string): Needs => {
    const ranges = Object.entries(wanted.folders[folder] ?? {});
    const dependencies = Object.fromEntries(ranges.filter(([name]) => !isSpare?.(name)));
    return {
      dependencies,
      optionalDependencies: isSpare && Object.fromEntries(ranges.filter(([name]) => isSpare(name))),
    };
  };
  const folders = Object.keys(wanted.folders).filter((folder) => folder !== ".");
  const members = Object.fromEntries(folders.map((folder) => [folder, needsOf(folder)]));
  const overrides = npmOverrides(start.isOverridden ? [] : wanted.overrides, wanted.folders["."] ?? {});

  return cache.withScratch(async (dir) => {
    await writeNpmProject(dir, { name: wanted.name, ...needsOf("."), overrides }, members, start.tree);
    if (start.oldLock) await writeReadable(join(dir, LOCK), start.oldLock);
    const run = (withPeers: boolean): Promise<string> =>
      runNpm([...RESOLVE, `--legacy-peer-deps=${!withPeers}`], dir, signal);
    await run(!wanted.isListed).catch((error: unknown) => {
      if (!isPeerConflict(error)) throw error;
      return run(false);
    });
    // The fields keep their order, which is part of a target's digest.
    return JSON.parse(await readFile(join(dir, LOCK), "utf8")) as ResolvedLock;
  });
}

/** Why npm cannot install one package by itself. Throws an error that may pass, such as a lost connection. */
async function problemWith(context: Context, wanted: Wanted, name: string, range: string): Promise<string> {
  try {
    await resolve(context, { ...wanted, folders: { ".": { [name]: range } } }, {});
    return "It needs a package that is not from the registry.";
  } catch (error) {
    if (!isUnobtainable(error)) throw error;
    return messageOf(error);
  }
}

/** Pins what the project declares. A package that cannot be had is left out with a note, unless it is essential. */
async function pinDeclared(context: Context, wanted: Wanted, start: Start): Promise<Tree> {
  const isSpare = (name: string): boolean => !wanted.essential.includes(name);
  const { packages } = await resolve(context, wanted, start).catch((error: unknown) => {
    if (!isUnobtainable(error)) throw error;
    return resolve(context, wanted, start, isSpare);
  });
  const tree = frozen(packages);
  for (const [folder, ranges] of Object.entries(wanted.folders)) {
    const { dependencies, optionalDependencies } = tree[placeOf(folder)] ?? {};
    const pinned = { ...dependencies, ...optionalDependencies };
    for (const [name, range] of Object.entries(ranges).filter(([each]) => !Object.hasOwn(pinned, each))) {
      const text = `${name}@${range} cannot be installed. ${await problemWith(context, wanted, name, range)}`;
      if (!isSpare(name)) throw new BranchmarkError(text);
      context.progress({ type: "note", text: `${text}\nThe tests run without it.` });
    }
  }
  return tree;
}

async function pinListed(context: Context, wanted: Wanted, start: Start): Promise<ResolvedLock> {
  const lock = await resolve(context, wanted, start);
  for (const [path, entry] of Object.entries(lock.packages)) {
    if (path !== "" && !entry.integrity && !entry.inBundle)
      throw new BranchmarkError(`${path} has no hash, so it cannot be pinned. It must come from the registry.`);
    // The address may be a private mirror's, with a password. Each machine asks its own registry.
    delete entry.resolved;
    delete entry.funding;
  }
  return lock;
}

/** Writes a `package.json` and a `package-lock.json` into `to`. */
export async function pinPackages(context: Context, wanted: Wanted, to: string): Promise<void> {
  const { name } = wanted;
  const start = await startFrom(context, wanted);
  const write = async (needs: Needs | undefined, lock: object): Promise<void> => {
    await writeReadable(join(to, "package.json"), jsonText({ name, ...needs }));
    await writeReadable(join(to, LOCK), jsonText(lock));
  };
  if (wanted.isListed) return write({ dependencies: wanted.folders["."] }, await pinListed(context, wanted, start));
  const packages = await pinDeclared(context, wanted, start);
  return write(packages[""], { name, lockfileVersion: 3, requires: true, packages });
}
