import { join } from "node:path";
import { z } from "zod";
import { StoredFormat } from "../../../support/stored.js";
import { InnerPath } from "../../../support/validation.js";

/** It lies at the top of a target's bundle. */
export const SETTINGS_FILE = "python.json";

export const PackageName = z.string().regex(/^\w[\w.-]*$/, "expected the name of a package");
export const PackageVersion = z.string().regex(/^\w[\w.!+-]*$/, "expected a version");

/** What `importlib.metadata` finds of one of the project's own packages. */
export const Distribution = z.object({
  name: PackageName,
  version: PackageVersion,
  /** The texts of `METADATA` and `entry_points.txt`. */
  metadata: z.string(),
  entryPoints: z.string(),
});
export type Distribution = z.infer<typeof Distribution>;

const Settings = z.object({
  /** The versions that the project allows. Its packages were pinned for the first. With none, it is the system's. */
  pythons: z.array(z.string().regex(/^3\.\d+$/)),
  distributions: z.array(Distribution),
  /** The folders from which the project's other packages are imported. */
  importRoots: z.array(InnerPath),
  /** Those of pytest's `addopts` that can apply. */
  addopts: z.array(z.string()),
  /** The names of test files besides the usual ones. `*` stands for any text. */
  testPatterns: z.array(z.string()),
  /** Whether the project runs its tests with unittest. */
  usesUnittest: z.boolean(),
});

/** What was read from a project's own files when it became a target. */
export type Settings = z.infer<typeof Settings>;

export const settingsFormat = new StoredFormat("python-settings", 1, Settings);

const NONE: Settings = {
  pythons: [],
  distributions: [],
  importRoots: [],
  addopts: [],
  testPatterns: [],
  usesUnittest: false,
};

/** A target with `readSettings: false` has no such file. */
export async function settingsOf({ bundle }: { bundle: string }): Promise<Settings> {
  return (await settingsFormat.readIfPresent(join(bundle, SETTINGS_FILE))) ?? NONE;
}
