// The packages that are the project itself. They come from its source, and never from the registry.
import { join } from "node:path";
import { z } from "zod";
import { StoredFormat } from "../../../support/stored.js";
import { InnerPath } from "../../../support/validation.js";
import { builtFiles } from "./built-files.js";
import { mainFileOf } from "./entries.js";
import type { SourceTree } from "./source-tree.js";
import { PACKAGE_NAME } from "./specs.js";
import type { Member } from "./workspace.js";

export const OWN_PACKAGES = "own-packages.json";

const OwnPackage = z.strictObject({
  folder: InnerPath,
  /** The main file, where that is source which Node.js may be unable to load without a compiler. */
  uncompiled: InnerPath.optional(),
});
export type OwnPackage = z.infer<typeof OwnPackage>;

export const ownPackagesFormat = new StoredFormat(
  "own-packages",
  1,
  z.strictObject({ packages: z.record(z.string().regex(PACKAGE_NAME), OwnPackage) }),
);

/** By the name under which each is imported. */
export function ownPackagesOf(source: SourceTree): Record<string, OwnPackage> {
  const { workspace, needed, files } = source;
  const built = builtFiles(source);
  const sources = new Set(built.values());
  const describe = (member: Member): OwnPackage => {
    const found = mainFileOf(files, member) ?? "";
    const main = built.get(found) ?? found;
    const isUncompiled = sources.has(main) || /\.[cm]?tsx?$/.test(main);
    return { folder: member.folder, uncompiled: isUncompiled ? main : undefined };
  };
  // A private package, such as `docs`, may share its name with somebody else's.
  const members = workspace.members.filter((member) => needed.includes(member) || !member.json.private);
  const named = members.map((member): [string, Member] => [member.json.name ?? "", member]);
  const aliased = needed.flatMap((member) => [...workspace.membersUsedBy(member)]);
  const valid = [...named, ...aliased].filter(([name]) => PACKAGE_NAME.test(name));
  return Object.fromEntries(valid.map(([name, member]) => [name, describe(member)]));
}

/** Undefined for pins that do not list them, whose project cannot be imported by its name. */
export async function readOwnPackages(pins: string): Promise<Record<string, OwnPackage> | undefined> {
  return (await ownPackagesFormat.readIfPresent(join(pins, OWN_PACKAGES)))?.packages;
}
