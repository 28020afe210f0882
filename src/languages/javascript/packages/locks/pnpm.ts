// Reads pnpm-lock.yaml, in versions 5, 6 and 9 of its format.
import { z } from "zod";
import { validate } from "../../../../support/validation.js";
import type { LockedPackage, LockGraph } from "./graph.js";
import { parseLockYaml } from "./yaml.js";

/** `/a/1.0.0_peer@1`, `/a@1.0.0(peer@1)` or `a@1.0.0(peer@1)`, by the version of the format. */
const PACKAGE_KEY = /^\/?((?:@[^/]+\/)?[^/@]+)[@/](\d+\.\d+\.\d+[^(_]*)/;

const Reference = z.union([z.string(), z.object({ version: z.string() }).transform(({ version }) => version)]);
const References = z.record(z.string(), Reference).optional();
const Dependent = z.object({ dependencies: References, devDependencies: References, optionalDependencies: References });
type Dependent = z.infer<typeof Dependent>;
const Package = Dependent.extend({ resolution: z.object({ integrity: z.string().optional() }).optional() });
const PnpmLock = Dependent.extend({
  importers: z.record(z.string(), Dependent).optional(),
  packages: z.record(z.string(), Package).default({}),
  snapshots: z.record(z.string(), Dependent).optional(),
});

const referencesOf = (dependent: Dependent = {}): Map<string, string> =>
  new Map(
    Object.entries({ ...dependent.devDependencies, ...dependent.dependencies, ...dependent.optionalDependencies }),
  );

export function readPnpmLock(text: string): LockGraph {
  const lock = validate(PnpmLock, parseLockYaml(text), (problem) => new Error(problem));
  const dependents = lock.snapshots ?? lock.packages;
  const byKey = new Map<string, LockedPackage>();
  for (const key of Object.keys(dependents)) {
    const [, name, version] = PACKAGE_KEY.exec(key) ?? [];
    if (!name || !version) continue;
    const { resolution } = lock.packages[key] ?? lock.packages[`${name}@${version}`] ?? {};
    byKey.set(key, { name, version, integrity: resolution?.integrity, dependencies: new Map() });
  }

  // The reference of an alias is a whole key.
  const find = (name: string, reference: string): LockedPackage | undefined =>
    [`${name}@${reference}`, `/${name}@${reference}`, `/${name}/${reference}`, reference]
      .map((key) => byKey.get(key))
      .find(Boolean);
  for (const [key, { dependencies }] of byKey) {
    for (const [name, reference] of referencesOf(dependents[key])) {
      if (!reference.startsWith("link:")) dependencies.set(name, find(name, reference));
    }
  }

  const importers = lock.importers ?? { ".": lock };
  return { direct: (folder, name) => find(name, referencesOf(importers[folder]).get(name) ?? "") };
}
