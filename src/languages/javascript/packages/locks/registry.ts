import { LOCK } from "../npm-project.js";
import type { GraphReader } from "./graph.js";
import { readPnpmLock } from "./pnpm.js";
import { readYarnLock } from "./yarn.js";

interface LockFile {
  name: string;
  /** As the `packageManager` field names it. */
  manager: string;
  /** Left out for npm's own locks. */
  readGraph?: GraphReader;
}

/** Where a project has several, and names no package manager, the first counts. */
export const LOCK_FILES: LockFile[] = [
  { name: LOCK, manager: "npm" },
  { name: "npm-shrinkwrap.json", manager: "npm" },
  { name: "pnpm-lock.yaml", manager: "pnpm", readGraph: readPnpmLock },
  { name: "yarn.lock", manager: "yarn", readGraph: readYarnLock },
];
