import type { Override } from "../overrides.js";

/** The packages of a lock that says what each depends on, and not where it is installed. */
export interface LockGraph {
  /** The package that a member gets for one of its own dependencies. */
  direct(folder: string, name: string, range: string): LockedPackage | undefined;
}

/** One version of a package of the registry. */
export interface LockedPackage {
  name: string;
  version: string;
  integrity?: string;
  /** By the name under which each is imported. It is undefined where the lock has no version of the registry for it. */
  dependencies: Map<string, LockedPackage | undefined>;
}

export type GraphReader = (text: string, overrides: Override[]) => LockGraph;
