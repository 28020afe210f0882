// Puts the overrides of npm and pnpm, and Yarn's resolutions, into npm's form.
import { isRecord } from "../../../support/collections.js";
import { declaredIn } from "./package-json.js";
import { isInRegistry, plainRange, splitSpec } from "./specs.js";
import type { Workspace } from "./workspace.js";

export interface Override {
  /** The packages on the way to the overridden one, which is last. Each is `NAME` or `NAME@RANGE`. */
  path: string[];
  range: string;
}

/** The range of a package is under ".", beside the overrides of its dependencies. */
interface NestedOverrides {
  [key: string]: string | NestedOverrides;
}

function fromNpm(overrides: Record<string, unknown>, above: string[] = []): Override[] {
  return Object.entries(overrides).flatMap(([key, value]) => {
    const path = key === "." ? above : [...above, key];
    if (isRecord(value)) return fromNpm(value, path);
    return typeof value === "string" ? [{ path, range: value }] : [];
  });
}

/** As in `parent/@scope/child@^1`, where a step of two stars stands for any packages. */
const yarnPath = (key: string): string[] => (key.match(/(@[^/]+\/)?[^/]+/g) ?? []).filter((step) => step !== "**");

/** As in `parent@1>child@>=2`. */
const pnpmPath = (key: string): string[] => key.split(/(?<![ |@])>/);

function withPlainRange(step: string): string {
  const [name, range] = splitSpec(step);
  return range ? `${name}@${plainRange(range)}` : name;
}

/** Those that lead to a package of the registry. */
export function overridesOf(workspace: Workspace): Override[] {
  const { json } = workspace.root;
  const ofPnpm = { ...json.pnpm?.overrides, ...workspace.settings.overrides };
  const written = [
    ...fromNpm(json.overrides ?? {}),
    ...Object.entries(json.resolutions ?? {}).map(([key, range]) => ({ path: yarnPath(key), range })),
    ...Object.entries(ofPnpm).map(([key, range]) => ({ path: pnpmPath(key), range })),
  ];
  return written.flatMap((override) => {
    const path = override.path.map(withPlainRange);
    const [name] = splitSpec(path.at(-1) ?? "");
    // `$NAME` stands for the range that the root gives that package.
    const referred = override.range.startsWith("$") ? declaredIn(json)[override.range.slice(1)] : undefined;
    const range = plainRange(workspace.withoutCatalog(name, referred ?? override.range));
    const isUsable =
      range !== "-" && isInRegistry(name, range) && path.every((step) => isInRegistry(...splitSpec(step)));
    return isUsable ? [{ path, range }] : [];
  });
}

/** The range of a package that the project itself depends on, after the overrides. */
export function overridden(overrides: Override[], name: string, range: string): string {
  const applies = ({ path }: Override): boolean =>
    path.length === 1 && [name, `${name}@${range}`].includes(path[0] ?? "");
  return overrides.findLast(applies)?.range ?? range;
}

/** The `overrides` field. npm refuses one that differs from the root's own range, so such a one is left out. */
export function npmOverrides(overrides: Override[], direct: Record<string, string>): NestedOverrides {
  const nested: NestedOverrides = Object.create(null);
  for (const { path, range } of overrides) {
    const [name] = splitSpec(path[0] ?? "");
    if (path.length === 1 && Object.hasOwn(direct, name) && direct[name] !== range) continue;
    let level = nested;
    for (const step of path) {
      level[step] ??= Object.create(null);
      level = level[step] as NestedOverrides;
    }
    level["."] = range;
  }
  return nested;
}
