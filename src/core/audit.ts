import type { Files } from "./task.js";

/** A way to get credit without the work. */
export interface Cheat {
  /** Completes "A submission that". */
  name: string;
  files: Files;
  /** The most that it may earn, where some of it is honest. 0 by default. */
  mostReward?: number;
  /** The most that its `normalized` may be. By default only the reward is limited. */
  mostNormalized?: number;
}

/** A regular file that an agent can read. */
export interface GivenFile {
  /** The path in the workspace. */
  path: string;
  host: string;
  size: number;
}

/** A source file as an agent gets it, and as it is without the task's bug. */
export interface FixedFile {
  /** The path from the source's root. */
  path: string;
  buggy: Uint8Array;
  fixed: Uint8Array;
  /** `buggy` without the changes that have nothing to do with the bug, if it has such. */
  withoutDecoys?: Uint8Array;
}
