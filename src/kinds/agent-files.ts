import { closeSync, fstatSync } from "node:fs";
import { opendir } from "node:fs/promises";
import { join, posix } from "node:path";
import type { Workspace } from "../core/agent.js";
import { compareText } from "../support/collections.js";
import { openInside, pathOf } from "../support/descriptors.js";
import { systemCode } from "../support/errors.js";
import { isInside, OWNERS_ERRORS, readDescriptor, UnusableFile } from "../support/files.js";
import { plural } from "../support/text.js";
import { formatSize, MiB } from "../support/units.js";
import { MAX_INPUT_BYTES } from "../targets/inputs.js";
import { WORKSPACE } from "./workspace.js";

export type AgentFile = { path: string } & ({ bytes: Buffer } | { problem: string });

/** Where a path of the workspace lies on the host: a folder that it must not leave, and its name in that. */
type Locate = (path: string) => [root: string, name: string];

const MAX_DEPTH = 8;
export const MAX_BYTES_READ = 512 * MiB;

const OUTSIDE = "lies outside the workspace";
/** All three get one answer, because otherwise a link would tell an agent which files the host has. */
const MISSING = "is missing, unreadable, or a link that leads out of the workspace";

/** Reads files and folders as an agent names them, those that it was given included. */
export function readFromWorkspace(
  { dir, shared }: Workspace,
  paths: string[],
  most: number,
): AsyncGenerator<AgentFile> {
  return walk(paths, most, (path) => {
    const inside = posix.join(WORKSPACE, path);
    const mount = shared.find((candidate) => isInside(candidate.path, inside));
    return mount ? [mount.host, posix.relative(mount.path, inside)] : [dir, path];
  });
}

export async function readOneFile(workspace: Workspace, path: string): Promise<AgentFile> {
  const { value } = await readFromWorkspace(workspace, [path], 1).next();
  const isNamed = value && posix.resolve(WORKSPACE, value.path) === posix.resolve(WORKSPACE, path);
  return isNamed ? value : { path, problem: "is a folder" };
}

export const readPaths = (dir: string, paths: string[], most: number): AsyncGenerator<AgentFile> =>
  walk(paths, most, (path) => [dir, path]);

/**
 * Sums up the files that were refused, for a grade's `problem`. A file that cannot be taken is never an error, or an
 * agent could choose to have no score.
 */
export function refusalOf([first, ...rest]: string[]): string | undefined {
  if (!first) return undefined;
  return rest.length > 0 ? `${first}, and ${rest.length} more were refused` : first;
}

/** Folders are read in name order, without their hidden entries. After `most` entries, the walk ends with a problem. */
async function* walk(paths: string[], most: number, locate: Locate): AsyncGenerator<AgentFile> {
  const pending = paths.map((path) => ({ path, depth: 0 })).reverse();
  let entries = 0;
  let bytes = 0;
  for (let next = pending.pop(); next; next = pending.pop()) {
    const path = posix.relative(WORKSPACE, posix.resolve(WORKSPACE, next.path));
    if (path.split("/")[0] === ".." || path.includes("\0")) {
      yield { path: next.path, problem: OUTSIDE };
      continue;
    }
    const found = await readEntry(...locate(path), most + 1);
    const isNamedFolder = "names" in found && next.depth === 0;
    if (!isNamedFolder) entries++;
    if ("bytes" in found) bytes += found.bytes.length;
    if (entries > most || bytes > MAX_BYTES_READ) {
      const limit = `${plural(most, "file")} and ${formatSize(MAX_BYTES_READ)}`;
      yield { path, problem: `and all after it were not read: the limit is ${limit}` };
      return;
    }
    if (!("names" in found)) {
      yield { path, ...found };
    } else if (next.depth === MAX_DEPTH) {
      yield { path, problem: `is nested more than ${MAX_DEPTH} deep` };
    } else {
      const depth = next.depth + 1;
      for (const name of found.names.reverse()) pending.push({ path: join(path, name), depth });
    }
  }
}

async function readEntry(
  root: string,
  name: string,
  most: number,
): Promise<{ bytes: Buffer } | { names: string[] } | { problem: string }> {
  try {
    const opened = openInside(root, name);
    if (typeof opened === "string") return { problem: MISSING };
    try {
      if (fstatSync(opened).isDirectory()) return { names: await namesIn(pathOf(opened), most) };
      return { bytes: await readDescriptor(opened, name, MAX_INPUT_BYTES) };
    } finally {
      closeSync(opened);
    }
  } catch (error) {
    if (error instanceof UnusableFile) return { problem: error.problem };
    if (systemCode(error) === "ENOENT" || OWNERS_ERRORS.has(systemCode(error))) return { problem: MISSING };
    throw error;
  }
}

async function namesIn(dir: string, most: number): Promise<string[]> {
  const names: string[] = [];
  for await (const { name } of await opendir(dir)) {
    if (name.startsWith(".")) continue;
    names.push(name);
    if (names.length === most) break;
  }
  return names.sort(compareText);
}
