// Turns the tree that npm chose into one that says exactly what each package gets. It can then be installed with no
// overrides, no rules for peers and no range that a later npm could read differently.
import { closure } from "../../../support/collections.js";
import { exactRange, isInstalled, type LockEntry, lookUp, membersIn, type Needs, type Tree } from "./npm-project.js";
import type { Ranges } from "./package-json.js";
import { isInRegistry } from "./specs.js";

/** The place that an import gets, unless that holds a tarball from some other address than the registry's. */
function targetOf(tree: Tree, from: string, name: string, range: string): string | undefined {
  const place = lookUp(tree, from, name);
  const resolved = place && tree[place]?.resolved;
  const isForeign = !isInRegistry(name, range) && typeof resolved === "string" && !resolved.includes("/-/");
  return isForeign ? undefined : place;
}

/** The packages that have no hash, or that cannot do without one that is missing or has none. */
function brokenPlaces(tree: Tree): Set<string> {
  const broken = new Set<string>();
  const isBroken = (place: string, entry: LockEntry): boolean => {
    if (entry.inBundle) return false;
    const required = Object.entries(entry.dependencies ?? {}).filter(([name]) => !entry.optionalDependencies?.[name]);
    const targets = required.map(([name, range]) => targetOf(tree, place, name, range));
    return !entry.integrity || targets.some((target) => target === undefined || broken.has(target));
  };
  let before: number;
  do {
    before = broken.size;
    for (const [place, entry] of Object.entries(tree)) {
      if (isInstalled(place) && isBroken(place, entry)) broken.add(place);
    }
  } while (broken.size > before);
  return broken;
}

function exactNeeds(tree: Tree, broken: Set<string>, place: string): Needs {
  const { dependencies, optionalDependencies, peerDependencies } = tree[place] ?? {};
  const required: Ranges = {};
  const optional: Ranges = {};
  for (const [name, range] of Object.entries({ ...peerDependencies, ...dependencies, ...optionalDependencies })) {
    const target = targetOf(tree, place, name, range);
    const entry = target === undefined || broken.has(target) ? undefined : tree[target];
    if (!entry?.version || entry.link) continue;
    // npm silently skips an optional package that wants a newer Node.js, so none of the project's own is left optional.
    const wasOptional = isInstalled(place) && !Object.hasOwn(dependencies ?? {}, name) && entry.optional;
    const isForSomeSystems = entry.os !== undefined || entry.cpu !== undefined;
    (wasOptional || isForSomeSystems ? optional : required)[name] = exactRange(name, entry);
  }
  const unlessEmpty = (ranges: Ranges): Ranges | undefined => (Object.keys(ranges).length > 0 ? ranges : undefined);
  return { dependencies: unlessEmpty(required), optionalDependencies: unlessEmpty(optional) };
}

/** A package that cannot be installed is left out, with all that only it needs. */
export function frozen(tree: Tree): Tree {
  const broken = brokenPlaces(tree);
  const needs = new Map(Object.keys(tree).map((place) => [place, exactNeeds(tree, broken, place)]));
  const reachedBy = (fields: (keyof Needs)[]): Set<string> =>
    closure(["", ...membersIn(tree)], (place) => {
      const names = fields.flatMap((field) => Object.keys(needs.get(place)?.[field] ?? {}));
      return names.flatMap((name) => lookUp(tree, place, name) ?? []);
    });
  const required = reachedBy(["dependencies"]);
  const kept = reachedBy(["dependencies", "optionalDependencies"]);

  const entries = Object.entries(tree).filter(([place]) => kept.has(place));
  return Object.fromEntries(
    entries.map(([place, entry]) => {
      if (!isInstalled(place)) return [place, { ...needs.get(place) }];
      const { name, version, integrity, inBundle, bundleDependencies, bin, os, cpu, libc } = entry;
      const optional = required.has(place) ? undefined : true;
      const about = { name, version, integrity, inBundle, bundleDependencies, bin, os, cpu, libc, optional };
      return [place, { ...about, ...needs.get(place) }];
    }),
  );
}
