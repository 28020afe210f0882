import { posix } from "node:path";
import type { TestFolder } from "../../interpreted/definition.js";
import type { NodeRunner } from "../runners/runner.js";
import { testCommandOf } from "./scripts.js";
import type { SourceTree } from "./source-tree.js";
import type { Member } from "./workspace.js";

/** Whether a package has settings for a runner, in a file or in its `package.json`. */
export function configures(runner: NodeRunner, { folder, json }: Member, files: Iterable<string>): boolean {
  const isConfig = (path: string): boolean =>
    posix.dirname(path) === folder && runner.configFiles?.test(posix.basename(path)) === true;
  return json[runner.module] !== undefined || [...files].some(isConfig);
}

/** The folders of a workspace from which its own commands run tests. Undefined for a single package. */
export function testFoldersOf({ workspace, needed, files }: SourceTree, runner: NodeRunner): TestFolder[] | undefined {
  if (workspace.settings.packages === undefined) return undefined;
  const commandOf = ({ json }: Member) => testCommandOf(json, [runner]);
  const runsFromRoot = commandOf(workspace.root) !== undefined && configures(runner, workspace.root, files);
  const runsItsOwn = (member: Member): boolean =>
    configures(runner, member, files) || (!runsFromRoot && commandOf(member) !== undefined);
  return needed.filter(runsItsOwn).map((member) => {
    const { options = [], env = {} } = commandOf(member) ?? {};
    return { path: member.folder, options, env };
  });
}
