// Installs pinned packages, and puts the project's source in the place of every published copy of it.
import { readdirSync, readFileSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import type { Context } from "../../../core/context.js";
import { makeDir, writeReadable } from "../../../support/files.js";
import { packageFile } from "../../../support/package-files.js";
import { copyTree, listTree } from "../../../support/tree.js";
import { runNpm } from "../../../targets/registries/npm.js";
import { checkNpmPins } from "../pins.js";
import { isInstalled, LOCK, Lock, MEMBER_SCOPE, membersIn, type Tree, writeNpmProject } from "./npm-project.js";
import { type OwnPackage, readOwnPackages } from "./own-packages.js";
import { jsonText, parseJson, readPackageJson } from "./package-json.js";

/** Among the installed packages, this mirrors the project's folders, with the `node_modules` of each. */
export const BY_FOLDER = ".by-folder";
/** Vite writes a configuration file there before it loads it. */
const VITE_SCRATCH = ".vite-temp";
const INSTALL = ["ci", "--legacy-peer-deps", "--no-engine-strict", "--include=optional"];
/** The folder of a package, at any depth. */
const PACKAGE_FOLDER = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/@][^/]*)$/;

export function readPinnedTree(pins: string): Tree {
  return parseJson(Lock, readFileSync(join(pins, LOCK), "utf8"), LOCK).packages ?? {};
}

/** The members that have packages of their own, because they need other versions than the root has. */
export function membersWithPackages(tree: Tree): string[] {
  const places = Object.keys(tree).filter(isInstalled);
  return membersIn(tree).filter((folder) => places.some((place) => place.startsWith(`${folder}/node_modules/`)));
}

async function link(target: string, path: string): Promise<void> {
  await makeDir(dirname(path));
  await symlink(target, path);
}

const inProject = (path: string): string => posix.join("/project", path);

/** For another package that needs the project, as many test runners need small libraries. */
async function standIn({ folder, uncompiled }: OwnPackage, path: string): Promise<void> {
  if (!uncompiled) return link(inProject(folder), path);
  await writeReadable(join(path, "package.json"), jsonText({ main: "index.js", source: inProject(uncompiled) }));
  await writeReadable(join(path, "index.js"), readFileSync(packageFile("runtime/javascript/stand-in.cjs")));
}

/**
 * Copies a `node_modules` without the published copies of the project. Those have no bug, and a test could print one or
 * compare with it. Returns the name of each, by its path.
 */
async function copyWithout(
  names: string[],
  tree: Tree,
  place: string,
  scratch: string,
  to: string,
): Promise<Map<string, string>> {
  const from = await makeDir(join(scratch, place));
  const copies = new Map<string, string>();
  const kept = listTree(from, ({ path }) => {
    if ([MEMBER_SCOPE, BY_FOLDER, VITE_SCRATCH].includes(path)) return false;
    const imported = PACKAGE_FOLDER.exec(`node_modules/${path}`)?.[1];
    // An alias has its real name in the lock.
    const own = imported && [imported, tree[`${place}/${path}`]?.name].find((name) => name && names.includes(name));
    if (own) copies.set(path, own);
    return !own;
  });
  await copyTree(from, to, kept);
  await link("/tmp", join(to, VITE_SCRATCH));
  return copies;
}

/** The project's own `node_modules`. It leads to the installed packages, and to the source for the project's names. */
async function linkForProject(installed: string, own: Record<string, OwnPackage>): Promise<void> {
  const namesIn = (name: string): string[] =>
    name.startsWith("@") ? readdirSync(join(installed, name)).map((inner) => `${name}/${inner}`) : [name];
  const names = readdirSync(installed).filter((name) => name !== BY_FOLDER);
  const targets = new Map(names.flatMap(namesIn).map((name) => [name, `/node_modules/${name}`]));
  for (const [name, { folder }] of Object.entries(own)) targets.set(name, inProject(folder));
  for (const [name, target] of targets) await link(target, join(installed, BY_FOLDER, "node_modules", name));
}

export function installPackages({ cache, signal }: Context, pins: string, to: string): Promise<void> {
  return cache.withScratch(async (dir) => {
    checkNpmPins(pins);
    const tree = readPinnedTree(pins);
    const root = await readPackageJson(pins);
    const members = Object.fromEntries(membersIn(tree).map((folder) => [folder, tree[folder] ?? {}]));
    await writeNpmProject(dir, root, members, tree);
    await runNpm(INSTALL, dir, signal);

    const own = await readOwnPackages(pins);
    const names = [root.name ?? "", ...Object.keys(own ?? {})];
    for (const folder of [".", ...membersWithPackages(tree)]) {
      const place = posix.join(folder, "node_modules");
      const destination = folder === "." ? to : join(to, BY_FOLDER, place);
      for (const [path, name] of await copyWithout(names, tree, place, dir, destination)) {
        const source = own?.[name];
        if (source) await standIn(source, join(destination, path));
      }
    }
    if (!own) return;
    // A plug-in of the project may import it as a peer, which the lock then has no copy of.
    const present = new Set(listTree(to, ({ path }) => /^(@[^/]+\/)?[^/]+$/.test(path)).map(({ path }) => path));
    for (const [name, source] of Object.entries(own)) if (!present.has(name)) await standIn(source, join(to, name));
    await linkForProject(to, own);
  });
}
