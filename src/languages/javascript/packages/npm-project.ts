// The folder in which npm works. It holds only lists of packages, and no file of the project.
import { join } from "node:path";
import { z } from "zod";
import { writeReadable } from "../../../support/files.js";
import { jsonText, Ranges } from "./package-json.js";

export const LOCK = "package-lock.json";

const LockEntry = z.looseObject({
  name: z.string().optional(),
  version: z.string().optional(),
  resolved: z.unknown().optional(),
  integrity: z.string().optional(),
  link: z.boolean().optional(),
  inBundle: z.boolean().optional(),
  optional: z.boolean().optional(),
  dependencies: Ranges.optional(),
  optionalDependencies: Ranges.optional(),
  peerDependencies: Ranges.optional(),
});
export type LockEntry = z.infer<typeof LockEntry>;

/** Packages by where they are installed: "" for the root, a member's folder, or a path through `node_modules`. */
export type Tree = Record<string, LockEntry>;

export const Lock = z.looseObject({ packages: z.record(z.string(), LockEntry).optional() });

export type Needs = Pick<LockEntry, "dependencies" | "optionalDependencies">;

/** npm knows the members by these names. Were it told their own, it would look for their versions in the registry. */
export const MEMBER_SCOPE = "@branchmark-member";

export const isInstalled = (place: string): boolean => /(^|\/)node_modules\//.test(place);

export const placeOf = (folder: string): string => (folder === "." ? "" : folder);

export const placeUnder = (place: string, name: string): string => join(place, "node_modules", name);

/** The name by which the package at a place is imported. It differs from the entry's `name` for an alias. */
export const nameAt = (place: string): string => place.replace(/^(.*\/)?node_modules\//, "");

export const membersIn = (tree: Tree): string[] => Object.keys(tree).filter((place) => place && !isInstalled(place));

/** The place of the package that an import of `name` gets from `from`. */
export function lookUp(tree: Tree, from: string, name: string): string | undefined {
  const steps = from === "" ? [] : from.split("/");
  for (let count = steps.length; count >= 0; count--) {
    const place = placeUnder(steps.slice(0, count).join("/"), name);
    if (Object.hasOwn(tree, place)) return place;
  }
  return undefined;
}

/** The range that only this entry meets, where it is imported as `name`. */
export function exactRange(name: string, entry: Pick<LockEntry, "name" | "version">): string {
  const isAlias = entry.name !== undefined && entry.name !== name;
  return isAlias ? `npm:${entry.name}@${entry.version}` : String(entry.version);
}

/** Writes the `package.json` of the root and of each member, and the lock if there is a `tree`. */
export async function writeNpmProject(
  dir: string,
  root: object,
  members: Record<string, Needs>,
  tree?: Tree,
): Promise<void> {
  const folders = Object.keys(members);
  const workspaces = folders.length > 0 ? folders : undefined;
  await writeReadable(join(dir, "package.json"), jsonText({ ...root, workspaces }));
  const packages: Tree = { ...tree, "": { ...tree?.[""], workspaces } };
  for (const [index, folder] of folders.entries()) {
    const name = `${MEMBER_SCOPE}/${index}`;
    const { dependencies, optionalDependencies } = members[folder] ?? {};
    packages[folder] = { name, dependencies, optionalDependencies };
    packages[placeUnder("", name)] = { resolved: folder, link: true };
    await writeReadable(join(dir, folder, "package.json"), jsonText(packages[folder]));
  }
  if (tree) await writeReadable(join(dir, LOCK), jsonText({ lockfileVersion: 3, requires: true, packages }));
}
