// Which of a project's files an agent does not get.
import { posix } from "node:path";
import type { Project } from "../../execution/project.js";
import { closure, groupBy } from "../../support/collections.js";
import { listTree } from "../../support/tree.js";
import { isManual } from "../making/history/documents.js";
import type { Answer } from "./task.js";

/**
 * Returns the tests to hide. Files that cannot compile without them are hidden too, so that what is left still builds.
 */
export function hiddenTests(project: Project, exposing: string[]): Set<string> {
  const pairs = [...project.testNeeds].flatMap(([user, needs]) => needs.map((needed) => ({ user, needed })));
  const users = groupBy(pairs, ({ needed }) => needed);
  return closure([...exposing, ...project.unrunTestFiles], (path) => users.get(path)?.map(({ user }) => user) ?? []);
}

/** A task with a mask also hides the tests that do not expose its bug, so that no gap among them points at it. */
export function hiddenFiles(project: Project, { exposing, mask }: Pick<Answer, "exposing" | "mask">): Set<string> {
  if (!mask) return hiddenTests(project, exposing);
  const tests = project.testFiles.filter((path) => !mask.shown.includes(path));
  const forAnyBug = hiddenTests(project, tests);
  const forThisBug = [...hiddenTests(project, exposing)].filter((path) => !forAnyBug.has(path));
  if (forThisBug.length === 0) return forAnyBug;

  const files = listTree(project.root).flatMap(({ path, type }) => (type === "dir" ? [] : [path]));
  const others = new Set([...forThisBug, ...pagesBeside(project, forThisBug, files)]);
  return new Set([...forAnyBug, ...others, ...foldersOfOnly(others, files)]);
}

const foldersAround = (path: string): string[] =>
  path.includes("/") ? [posix.dirname(path), ...foldersAround(posix.dirname(path))] : [];

/** A manual with one page missing would name the bug's subject, so all the pages under its top folder go. */
function pagesBeside(project: Project, hidden: string[], files: string[]): string[] {
  const isPage = (path: string): boolean => path.includes("/") && isManual(path) && project.roleOf(path) === "other";
  const topOf = (path: string): string | undefined => foldersAround(path).at(-1);
  const manuals = new Set(hidden.filter(isPage).map(topOf));
  return files.filter((path) => manuals.has(topOf(path)) && isPage(path));
}

/** The folders that hold nothing but these files. An empty one would still tell by its name what it held. */
function foldersOfOnly(hidden: Set<string>, files: string[]): string[] {
  const inUse = new Set(files.filter((path) => !hidden.has(path)).flatMap(foldersAround));
  return [...hidden].flatMap(foldersAround).filter((folder) => !inUse.has(folder));
}
