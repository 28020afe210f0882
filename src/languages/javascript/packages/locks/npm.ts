// Takes from a package-lock.json what a target needs of it.
import type { Context } from "../../../../core/context.js";
import { closure } from "../../../../support/collections.js";
import { isInstalled, type LockEntry, lookUp, nameAt, placeOf, type Tree } from "../npm-project.js";
import type { Wanted } from "../request.js";
import { askRegistry, type Release } from "./published.js";

const isFromRegistry = ({ link, resolved }: LockEntry): boolean =>
  !link && (typeof resolved !== "string" || /^https?:/.test(resolved));

const releaseAt = (place: string, { name, version = "" }: LockEntry): Release => ({
  name: name ?? nameAt(place),
  version,
});

/** The entries that `folders` lead to. */
function reachedFrom(tree: Tree, folders: Wanted["folders"]): Tree {
  const placesFor = (from: string, ranges: object): string[] =>
    Object.keys(ranges).flatMap((name) => lookUp(tree, from, name) ?? []);
  const start = Object.entries(folders).flatMap(([folder, ranges]) => placesFor(placeOf(folder), ranges));
  const reached = closure(start, (place) => {
    const { dependencies, optionalDependencies, peerDependencies } = tree[place] ?? {};
    return placesFor(place, { ...dependencies, ...optionalDependencies, ...peerDependencies });
  });
  return Object.fromEntries(Object.entries(tree).filter(([place]) => reached.has(place)));
}

/** Leaves out links, what is not from the registry and what the registry lacks, and fills in missing hashes. */
export async function treeOfNpmLock(context: Context, locked: Tree, wanted: Wanted, lockName: string): Promise<Tree> {
  const installed = Object.entries(locked).filter(([place, entry]) => isInstalled(place) && isFromRegistry(entry));
  const tree = reachedFrom(Object.fromEntries(installed), wanted.folders);
  if (wanted.isListed) return tree;

  const isDoubtful = ({ inBundle, optional, integrity }: LockEntry): boolean => !inBundle && !(optional && integrity);
  const doubtful = Object.entries(tree).filter(([, entry]) => isDoubtful(entry));
  const releases = doubtful.map(([place, entry]) => releaseAt(place, entry));
  const published = await askRegistry(context, releases, lockName);
  const missing: string[] = [];
  for (const [place, entry] of doubtful) {
    const found = published(releaseAt(place, entry));
    if (found) entry.integrity ??= found.integrity;
    else missing.push(place);
  }
  const isKept = (place: string): boolean => !missing.some((other) => `${place}/`.startsWith(`${other}/`));
  return Object.fromEntries(Object.entries(tree).filter(([place]) => isKept(place)));
}
