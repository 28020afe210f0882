// Decides which packages a target needs.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../../core/context.js";
import { BranchmarkError } from "../../../support/errors.js";
import type { InterpretedManifest } from "../../interpreted/manifest.js";
import type { Places } from "../../interpreted/package-manager.js";
import { runnerNamed } from "../runners/registry.js";
import { LOCK_FILES } from "./locks/registry.js";
import { type Override, overridden, overridesOf } from "./overrides.js";
import { OWN_PACKAGES, ownPackagesFormat, ownPackagesOf } from "./own-packages.js";
import { declaredIn, type Ranges, readText } from "./package-json.js";
import { SourceTree } from "./source-tree.js";
import { isInRegistry, plainRange, splitSpec } from "./specs.js";
import { unusedTools } from "./tools.js";
import type { Workspace } from "./workspace.js";

/** All that pinning is told of a project. */
export interface Wanted {
  name: string;
  /** The packages of the registry that each folder needs. The root is ".". */
  folders: Record<string, Ranges>;
  /** The target is of no use without these. Any other is left out if it cannot be had. */
  essential: string[];
  /** Whether the manifest lists the packages. Nothing is then added or left out. */
  isListed: boolean;
  overrides: Override[];
  lock?: { name: string; text: string };
}

/** A published archive whose packages are listed needs nothing of its own `package.json`, and is taken as it is. */
export const isTakenAsPublished = ({ source, dependencies }: InterpretedManifest): boolean =>
  source.npm !== undefined && dependencies !== undefined;

function runnerPackages({ runner: name, language }: InterpretedManifest): Ranges {
  const runner = runnerNamed(name);
  const needsLoader = language === "typescript" && !runner.compilesTypeScript;
  return { ...runner.packages, ...(needsLoader && { tsx: "^4" }) };
}

function notInRegistry(name: string, range: string): Error {
  const remedy = /^(workspace|catalog):/.test(range)
    ? "The source must be the root of the workspace that has it."
    : "List what the tests need in dependencies, each as NAME@VERSION.";
  return new BranchmarkError(`${name}${range && `@${range}`} is not a package in the registry. ${remedy}`);
}

function listedPackages(manifest: InterpretedManifest, listed: string[]): Ranges {
  const ranges = { ...runnerPackages(manifest), ...Object.fromEntries(listed.map(splitSpec)) };
  const invalid = Object.entries(ranges).find(([name, range]) => !isInRegistry(name, range));
  if (invalid) throw notInRegistry(...invalid);
  return ranges;
}

/** The runner, and the `dependencies` that the code imports. */
function essentialPackages(manifest: InterpretedManifest, source: SourceTree): string[] {
  const imported = source.importedBy(source.ownCode.filter((path) => source.isProduction(path)));
  const declared = source.needed.flatMap(({ json }) => Object.keys(json.dependencies ?? {}));
  return [...Object.keys(runnerPackages(manifest)), ...declared.filter((name) => imported.has(name))];
}

function declaredPackages(
  context: Context,
  source: SourceTree,
  { essential, overrides }: Pick<Wanted, "essential" | "overrides">,
): Wanted["folders"] {
  const { workspace } = source;
  const tools = unusedTools(source);
  const folders: Wanted["folders"] = {};
  for (const member of source.needed) {
    const ranges: Ranges = {};
    for (const [name, written] of Object.entries(declaredIn(member.json))) {
      if (tools.has(name) || workspace.memberFor(member, name, written)) continue;
      const range = overridden(overrides, name, plainRange(workspace.withoutCatalog(name, written)));
      if (isInRegistry(name, range)) ranges[name] = range;
      else if (essential.includes(name)) throw notInRegistry(name, range);
      else context.progress({ type: "note", text: `${name} is not installed, since it is not from the registry.` });
    }
    folders[member.folder] = ranges;
  }
  return folders;
}

/** The runner's own packages go at the root, unless the project names a version of them. */
function withRunner(
  manifest: InterpretedManifest,
  workspace: Workspace,
  folders: Wanted["folders"],
): Wanted["folders"] {
  const forRunner = Object.entries(runnerPackages(manifest)).map(([name, range]) => {
    const declared = Object.values(folders).find((ranges) => Object.hasOwn(ranges, name));
    return [name, declared?.[name] ?? range] as const;
  });
  const fromRegistry = forRunner.filter(([name]) => !workspace.named(name));
  return { ...folders, ".": { ...Object.fromEntries(fromRegistry), ...folders["."] } };
}

/** A lock beside `target.yaml` comes first, unless that folder is one package of a workspace. */
async function findLock({ root, dir }: Places, workspace: Workspace): Promise<Wanted["lock"]> {
  const manager = workspace.root.json.packageManager?.split("@")[0];
  const inOrder = [...LOCK_FILES.filter((file) => file.manager === manager), ...LOCK_FILES];
  const mayBeMember = workspace.members.length > 1 && existsSync(join(dir, "package.json"));
  for (const folder of mayBeMember ? [root] : [dir, root]) {
    for (const { name } of inOrder) {
      const text = await readText(join(folder, name));
      if (text?.trim()) return { name, text };
    }
  }
  return undefined;
}

export async function requestFor(
  context: Context,
  manifest: InterpretedManifest,
  places: Places,
): Promise<{ wanted: string; [OWN_PACKAGES]?: string }> {
  const source = await SourceTree.read(places.root, manifest);
  const { workspace } = source;
  const listed = manifest.dependencies;
  const rules = listed
    ? { essential: [], overrides: [] }
    : { essential: essentialPackages(manifest, source), overrides: overridesOf(workspace) };
  const folders = listed
    ? { ".": listedPackages(manifest, listed) }
    : withRunner(manifest, workspace, declaredPackages(context, source, rules));
  const wanted: Wanted = {
    name: workspace.root.json.name ?? "project",
    folders,
    ...rules,
    isListed: listed !== undefined,
    lock: await findLock(places, workspace),
  };
  const request = { wanted: JSON.stringify(wanted) };
  if (isTakenAsPublished(manifest)) return request;
  return { ...request, [OWN_PACKAGES]: ownPackagesFormat.stringify({ packages: ownPackagesOf(source) }) };
}
