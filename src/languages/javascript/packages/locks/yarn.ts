// Reads yarn.lock, as Yarn 1 and its successors write it.
import { z } from "zod";
import { validate } from "../../../../support/validation.js";
import type { Override } from "../overrides.js";
import { Ranges } from "../package-json.js";
import { isInRegistry, plainRange, splitSpec } from "../specs.js";
import type { LockedPackage, LockGraph } from "./graph.js";
import { parseLockYaml } from "./yaml.js";

const Entry = z.object({
  version: z.string(),
  resolution: z.string().optional(),
  integrity: z.string().optional(),
  dependencies: Ranges.optional(),
  optionalDependencies: Ranges.optional(),
});
type Entry = z.infer<typeof Entry>;
/** A key lists all the ranges that its entry meets, as in `a@^1.0.0, a@^1.2.0`. */
const YarnLock = z.record(z.string(), Entry);

/** Yarn 1 writes no colon between a field and its value, and quotes each range of a key by itself. */
function classicAsYaml(text: string): string {
  return text
    .replace(/^([^\s#].*):\s*$/gm, (_, key: string) => `? ${JSON.stringify(key.replaceAll('"', ""))}\n:`)
    .replace(/^( +(?:"[^"]*"|[^\s:]+)) (?=\S)/gm, "$1: ");
}

function lockedPackage(key: string, { version, resolution, integrity }: Entry): LockedPackage | undefined {
  const [imported, written] = splitSpec(resolution ?? key.split(",")[0] ?? "");
  // A private registry adds its address after two colons.
  const range = plainRange(written).replace(/::.*/, "");
  if (!isInRegistry(imported, range)) return undefined;
  const [name] = range.startsWith("npm:") ? splitSpec(range.slice("npm:".length)) : [imported];
  return { name, version, integrity, dependencies: new Map() };
}

export function readYarnLock(text: string, overrides: Override[]): LockGraph {
  const isClassic = !/^__metadata:/m.test(text);
  const lock = validate(
    YarnLock,
    parseLockYaml(isClassic ? classicAsYaml(text) : text),
    (problem) => new Error(problem),
  );
  const bySpec = new Map<string, LockedPackage>();
  const entries = new Map<LockedPackage, Entry>();
  const members = new Set<string>();
  for (const [key, entry] of Object.entries(lock)) {
    const specs = key.split(/, */).map(splitSpec);
    if (entry.resolution?.includes("@workspace:")) members.add(splitSpec(entry.resolution)[0]);
    const locked = key === "__metadata" ? undefined : lockedPackage(key, entry);
    if (!locked) continue;
    entries.set(locked, entry);
    for (const [name, range] of specs) {
      const spec = `${name}@${plainRange(range)}`;
      // A patched package is listed again beside the plain one.
      if (!bySpec.has(spec)) bySpec.set(spec, locked);
    }
  }

  // Since Yarn 2, a package that `resolutions` replaces is listed only under its new range.
  const find = (name: string, range: string): LockedPackage | undefined => {
    const replacing = overrides.filter(({ path }) => splitSpec(path.at(-1) ?? "")[0] === name);
    const ranges = [plainRange(range), ...replacing.map((override) => override.range)];
    return ranges.map((each) => bySpec.get(`${name}@${each}`)).find(Boolean);
  };
  for (const [{ dependencies }, entry] of entries) {
    for (const [name, range] of Object.entries({ ...entry.dependencies, ...entry.optionalDependencies })) {
      const locked = find(name, range);
      // Yarn adds node-gyp to each package that has a native build.
      const isAdded = name === "node-gyp" && plainRange(range) === "latest";
      if (!isAdded && (locked || !members.has(name))) dependencies.set(name, locked);
    }
  }
  return { direct: (_, name, range) => find(name, range) };
}
