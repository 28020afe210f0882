// Lays the packages of a graph out in `node_modules` folders, so that each gets the very versions that its lock names.
import type { Context } from "../../../../core/context.js";
import { closure } from "../../../../support/collections.js";
import { exactRange, type LockEntry, lookUp, placeOf, placeUnder, type Tree } from "../npm-project.js";
import type { Ranges } from "../package-json.js";
import { PACKAGE_NAME } from "../specs.js";
import type { LockedPackage, LockGraph } from "./graph.js";
import { askRegistry, type Published } from "./published.js";

/** Tools such as esbuild have a package for each system, and tests run only on Linux. */
const FOR_OTHER_SYSTEM =
  /^fsevents$|[/-](darwin|win32|windows|android|freebsd|netbsd|openbsd|sunos|aix|openharmony)-(arm|x64|ia32|64|32|ppc|universal)/;
/** Versions that need each other in a ring could be nested for ever. */
const MAX_NESTING = 12;

type Dependencies = Map<string, LockedPackage | undefined>;

const usable = (dependencies: Dependencies): Dependencies =>
  new Map([...dependencies].filter(([name]) => PACKAGE_NAME.test(name) && !FOR_OTHER_SYSTEM.test(name)));

const lockedAmong = (dependencies: Dependencies): LockedPackage[] =>
  [...usable(dependencies).values()].filter((locked) => locked !== undefined);

/** A dependency with no version in the lock, or one that the registry lacks, keeps its range for npm to resolve. */
function entryFor(name: string, locked: LockedPackage, published: Published): LockEntry {
  const { dependencies: required = {}, optionalDependencies: optional = {}, ...about } = published(locked) ?? {};
  const dependencies: Ranges = {};
  const optionalDependencies: Ranges = {};
  for (const [child, target] of usable(locked.dependencies)) {
    const range = target && published(target) ? exactRange(child, target) : (optional[child] ?? required[child]);
    if (range !== undefined) (Object.hasOwn(optional, child) ? optionalDependencies : dependencies)[child] = range;
  }
  const { integrity, bin, os, cpu, libc } = about;
  return {
    name: locked.name === name ? undefined : locked.name,
    version: locked.version,
    integrity: locked.integrity ?? integrity,
    dependencies,
    optionalDependencies,
    bin,
    os,
    cpu,
    libc,
  };
}

function layOut(direct: Map<string, Dependencies>, published: Published): Tree {
  const tree: Tree = {};
  const placed = new Map<string | undefined, LockedPackage>();
  const peersOf = (locked: LockedPackage): string[] => Object.keys(published(locked)?.peerDependencies ?? {});
  // A map's iterator also visits what is added on the way, so the packages nearest to the project are placed first.
  const queue = new Map(direct);
  for (const [from, dependencies] of queue) {
    if (from.split("node_modules/").length > MAX_NESTING) continue;
    const available = [...usable(dependencies)].flatMap(([name, locked]) =>
      locked && published(locked) ? [{ name, locked, peers: peersOf(locked) }] : [],
    );
    for (const { name, locked, peers } of available.sort((a, b) => a.peers.length - b.peers.length)) {
      const visible = lookUp(tree, from, name);
      if (placed.get(visible) === locked) continue;
      // A plug-in must get the same copy of its host as the package that uses both.
      const keepsPeers = peers.every((peer) => lookUp(tree, from, peer) === lookUp(tree, "", peer));
      const place = placeUnder(visible === undefined && keepsPeers ? "" : from, name);
      tree[place] = entryFor(name, locked, published);
      placed.set(place, locked);
      queue.set(place, locked.dependencies);
    }
  }
  return tree;
}

/** The tree of what `folders` need, as far as the lock has it. */
export async function treeOfGraph(
  context: Context,
  graph: LockGraph,
  folders: Record<string, Ranges>,
  lockName: string,
): Promise<Tree> {
  const members = Object.keys(folders).filter((folder) => folder !== ".");
  // What the root needs for the runner may be locked only for a member.
  const lockedFor = (folder: string, name: string, range: string): LockedPackage | undefined =>
    [folder, ...members.filter((other) => folders[other]?.[name] === range)]
      .map((each) => graph.direct(each, name, range))
      .find(Boolean);
  const direct = new Map<string, Dependencies>();
  for (const folder of [".", ...members.sort()]) {
    const ranges = Object.entries(folders[folder] ?? {});
    direct.set(placeOf(folder), new Map(ranges.map(([name, range]) => [name, lockedFor(folder, name, range)])));
  }
  const reached = closure([...direct.values()].flatMap(lockedAmong), (locked) => lockedAmong(locked.dependencies));
  return layOut(direct, await askRegistry(context, [...reached], lockName));
}
