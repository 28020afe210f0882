// Finds the packages of a project. A single package is a workspace with one member.
import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { z } from "zod";
import { BranchmarkError } from "../../../support/errors.js";
import { InnerPath, validate } from "../../../support/validation.js";
import { parseYaml } from "../../../targets/yaml.js";
import { isWithin } from "../../interpreted/tree.js";
import { catalogFields, declaredIn, type PackageJson, Ranges, readPackageJson, readText } from "./package-json.js";
import { localFolderIn, PACKAGE_NAME, splitSpec } from "./specs.js";

export interface Member {
  /** From the workspace's root, which is ".". */
  folder: string;
  json: PackageJson;
}

const Settings = z.object({
  packages: z.array(z.string()).optional(),
  overrides: Ranges.optional(),
  ...catalogFields,
});
type Settings = z.infer<typeof Settings>;

async function readSettings(root: string, name: string): Promise<Settings> {
  const fail = (problem: string): Error => new BranchmarkError(`${name}: ${problem}`);
  const text = await readText(join(root, name));
  return text === undefined ? {} : validate(Settings, parseYaml(Buffer.from(text), fail) ?? {}, fail);
}

/** Each package manager keeps the list of packages and the catalogs in another file. */
async function settingsOf(root: string, json: PackageJson): Promise<Settings> {
  const { catalog, catalogs } = await readSettings(root, ".yarnrc.yml");
  return { catalog, catalogs, ...json.workspaces, ...(await readSettings(root, "pnpm-workspace.yaml")) };
}

async function foldersMatching(root: string, patterns: string[]): Promise<string[]> {
  const inner = patterns.filter((pattern) => InnerPath.safeParse(pattern).success);
  if (inner.length === 0) return [];
  const { glob } = await import("tinyglobby");
  const files = await glob(
    inner.map((pattern) => `${pattern.replace(/\/$/, "")}/package.json`),
    { cwd: root, ignore: ["**/node_modules/**"], followSymbolicLinks: false, expandDirectories: false },
  );
  return files.map((file) => dirname(file)).sort();
}

/** Whether a folder under `root` holds a package, and no link leads to it. */
function isPackage(root: string, folder: string): boolean {
  if (!InnerPath.safeParse(folder).success || folder.split("/").includes("node_modules")) return false;
  if (!existsSync(join(root, folder, "package.json"))) return false;
  return realpathSync(join(root, folder)) === join(realpathSync(root), folder);
}

/** The folder that a member's range names, from the root. */
function folderNamedBy({ folder }: Member, range: string): string | undefined {
  const path = localFolderIn(range);
  return path === undefined ? undefined : join(folder, path, ".");
}

export class Workspace {
  private constructor(
    readonly root: Member,
    /** The root, the packages that it lists, and the folders that any of those depends on by path. */
    readonly members: Member[],
    readonly settings: Settings,
  ) {}

  static async read(dir: string): Promise<Workspace> {
    const root = { folder: ".", json: await readPackageJson(dir) };
    const settings = await settingsOf(dir, root.json);
    const members = new Map([[".", root]]);
    const add = async (folder: string | undefined): Promise<void> => {
      if (folder === undefined || members.has(folder) || !isPackage(dir, folder)) return;
      members.set(folder, { folder, json: await readPackageJson(dir, folder) });
    };
    for (const folder of await foldersMatching(dir, settings.packages ?? [])) await add(folder);
    // A map's iterator also visits the members that are added on the way.
    for (const member of members.values()) {
      for (const range of Object.values(declaredIn(member.json))) await add(folderNamedBy(member, range));
    }
    return new Workspace(root, [...members.values()], settings);
  }

  /** The nearest folder above `dir` that lists it as a package. The search ends at the top of a repository. */
  static async above(dir: string): Promise<{ root: string; folder: string } | undefined> {
    const start = realpathSync(dir);
    let root = start;
    while (root !== dirname(root) && !existsSync(join(root, ".git"))) {
      root = dirname(root);
      // A folder above may have nothing to do with the project, so what cannot be read there is passed over.
      const { packages = [] } = await readPackageJson(root)
        .then((json) => settingsOf(root, json))
        .catch((): Settings => ({}));
      const folder = relative(root, start);
      if ((await foldersMatching(root, packages)).includes(folder)) return { root, folder };
    }
    return undefined;
  }

  /** The innermost member that holds a path. */
  ownerOf(path: string): Member {
    let owner = this.root;
    for (const member of this.members) {
      if (isWithin(member.folder, path) && isWithin(owner.folder, member.folder)) owner = member;
    }
    return owner;
  }

  named(name: string | undefined): Member | undefined {
    return this.members.findLast(({ json }) => json.name !== undefined && json.name === name);
  }

  /**
   * The member that a dependency of `from` stands for. A member's name always means its source, whatever the range,
   * because a published version would not have the bug.
   */
  memberFor(from: Member, name: string, range: string): Member | undefined {
    const folder = folderNamedBy(from, range);
    const [aliased] = splitSpec(/^(?:workspace|npm):(.*)/.exec(range)?.[1] ?? "");
    return this.members.find((member) => member.folder === folder) ?? this.named(aliased) ?? this.named(name);
  }

  /** The members that `from` depends on, by the names under which it imports them. */
  membersUsedBy(from: Member): Map<string, Member> {
    const used = new Map<string, Member>();
    for (const [name, range] of Object.entries(declaredIn(from.json))) {
      const member = this.memberFor(from, name, range);
      if (member && PACKAGE_NAME.test(name)) used.set(name, member);
    }
    return used;
  }

  /** The range that `catalog:` stands for. Any other range is returned as it is, and so is one that no catalog has. */
  withoutCatalog(name: string, range: string): string {
    if (!range.startsWith("catalog:")) return range;
    const wanted = range.slice("catalog:".length).trim() || "default";
    const { catalog, catalogs } = this.settings;
    const all: Record<string, Ranges | undefined> = { default: catalog, ...catalogs };
    return all[wanted]?.[name] ?? range;
  }
}
