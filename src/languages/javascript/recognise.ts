// Drafts a manifest for a JavaScript or TypeScript project from the files that it has.
import { readFileSync, realpathSync } from "node:fs";
import { extname, join, posix, relative } from "node:path";
import type { Draft } from "../../core/language.js";
import { closure, groupBy, sum } from "../../support/collections.js";
import { decodeText } from "../../support/text.js";
import { isAuxiliary } from "../../targets/auxiliary.js";
import { alternatives } from "../../targets/manifest.js";
import { stillMissing } from "../interpreted/recognise.js";
import { TYPESCRIPT } from "./code.js";
import { declaredIn } from "./packages/package-json.js";
import { layoutOf, type PackageLayout } from "./packages/package-layout.js";
import { testCommandOf } from "./packages/scripts.js";
import { importsIn } from "./packages/source-tree.js";
import { configures } from "./packages/test-folders.js";
import { type Member, Workspace } from "./packages/workspace.js";
import { NODE_RUNNERS, RUNNER_NAMES } from "./runners/registry.js";
import type { NodeRunner } from "./runners/runner.js";

/** Packages of a workspace that only show or try the others. */
const SHOWCASE = /(^|\/)(examples?|playgrounds?|templates?|e2e|_*fixtures?_*|bench(marks?)?|docs|website)(\/|$)/;

interface Project {
  /** The workspace's root. */
  dir: string;
  workspace: Workspace;
  /** From the root. */
  files: string[];
}

export async function nodeDraft(dir: string, ownFiles: string[], language?: string): Promise<Draft> {
  // One package of a workspace needs the lock, the settings and the other packages, so the source is the whole.
  const above = await Workspace.above(dir);
  const root = above?.root ?? dir;
  const workspace = await Workspace.read(root);
  const files = ownFiles.map((path) => posix.join(above?.folder ?? ".", path));
  const project = { dir: root, workspace, files };

  const layouts = layoutsOf(project, above?.folder ?? ".");
  const tested = layouts.filter(({ testFiles }) => testFiles.length > 0);
  const byRunner = groupBy(tested, (layout) => runnerOf(project, layout));
  const testsOf = (runner: NodeRunner): number => sum((byRunner.get(runner) ?? []).map((it) => it.testFiles.length));
  const runner = withMost(testsOf) ?? declaredRunner(project, workspace.root);
  const run = byRunner.get(runner) ?? tested;
  const used = usedBy(workspace, run, layouts);

  const production = used.flatMap((layout) => layout.production);
  const tests = run.flatMap((layout) => layout.tests);
  const built = layouts.flatMap((layout) => layout.built);
  const source = { path: relative(realpathSync(dir), realpathSync(root)) || ".", exclude: unlessEmpty(built) };
  const others = tested.filter((layout) => !run.includes(layout)).map(({ member }) => member.folder);
  return {
    language: language ?? languageOf(used.flatMap((layout) => layout.productionFiles)),
    buildSystem: "npm",
    fields: { source, production, tests, runner: runner?.name, ...settingsOf(workspace, runner) },
    missing: [...stillMissing(production, tests), ...(runner ? [] : [noRunner(layouts[0]?.member ?? workspace.root)])],
    toCheck: others.map((folder) => `The tests of ${folder} are left out, since ${runner?.name} does not run them.`),
  };
}

const unlessEmpty = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);

function languageOf(productionFiles: string[]): string {
  const typed = productionFiles.filter((path) => TYPESCRIPT.extensions.includes(extname(path)));
  return typed.length > productionFiles.length / 2 ? "typescript" : "javascript";
}

/** `chosen` is the folder that the user named. */
function layoutsOf({ dir, workspace, files }: Project, chosen: string): PackageLayout[] {
  const isWanted = ({ folder }: Member): boolean => {
    const inner = posix.relative(chosen, folder);
    return !isAuxiliary(`${inner}/`) && !SHOWCASE.test(inner);
  };
  const byMember = [...groupBy(files, (path) => workspace.ownerOf(path))].filter(([member]) => isWanted(member));
  return byMember.map(([member, paths]) => {
    const inner = paths.map((path) => posix.relative(member.folder, path));
    return layoutOf(join(dir, member.folder), member, inner);
  });
}

/** The packages whose code these tests can reach. Tests that lie apart from any code may be for all of them. */
function usedBy(workspace: Workspace, run: PackageLayout[], all: PackageLayout[]): PackageLayout[] {
  const members = run.map(({ member }) => member);
  const used = closure(members, (member) => workspace.membersUsedBy(member).values());
  const isForAll =
    run.length === 0 || run.some(({ member, production }) => member === workspace.root || !production[0]);
  return all.filter(({ member }) => isForAll || used.has(member));
}

function withMost(count: (runner: NodeRunner) => number): NodeRunner | undefined {
  const counts = NODE_RUNNERS.map(count);
  const most = Math.max(...counts);
  return most > 0 ? NODE_RUNNERS[counts.indexOf(most)] : undefined;
}

/** By the package's test script, then by what its tests import, and then by what it or the root has installed. */
function runnerOf(project: Project, { member, testFiles }: PackageLayout): NodeRunner | undefined {
  const { dir, workspace } = project;
  const scripted = ({ json }: Member): NodeRunner | undefined => testCommandOf(json, NODE_RUNNERS)?.runner;
  const imported = (): NodeRunner | undefined => {
    const imports = testFiles.map((path) => importsIn(decodeText(readFileSync(join(dir, path)))));
    return withMost(({ module, testModule }) => imports.filter((all) => all.includes(testModule ?? module)).length);
  };
  return (
    scripted(member) ??
    imported() ??
    declaredRunner(project, member) ??
    scripted(workspace.root) ??
    declaredRunner(project, workspace.root)
  );
}

/** A runner that tests use with no import. */
function declaredRunner({ files }: Project, member: Member): NodeRunner | undefined {
  const declared = NODE_RUNNERS.filter(({ hasGlobals, module }) => hasGlobals && declaredIn(member.json)[module]);
  return declared.find((runner) => configures(runner, member, files)) ?? declared[0];
}

/** What the test script gives the runner. In a workspace each package has its own, which are read when it is loaded. */
function settingsOf(workspace: Workspace, runner: NodeRunner | undefined): object {
  const command = runner && !workspace.settings.packages ? testCommandOf(workspace.root.json, [runner]) : undefined;
  const { options = [], env = {} } = command ?? {};
  return { runnerOptions: unlessEmpty(options), env: Object.keys(env).length > 0 ? env : undefined };
}

function noRunner({ json }: Member): string {
  const script = json.scripts?.test;
  const seen = typeof script === "string" ? ` Their script is ${JSON.stringify(script)}.` : "";
  return `Set runner to ${alternatives(RUNNER_NAMES)}. The tests seem to use none of these.${seen}`;
}
