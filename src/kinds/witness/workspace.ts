// What an agent works in, and what it sees of a run of its test.
import { join } from "node:path";
import type { Workspace } from "../../core/agent.js";
import type { Files, Submission } from "../../core/task.js";
import { failuresOf, type Project, type StageSetup, type TestRun } from "../../execution/project.js";
import { Output } from "../../sandbox/exec.js";
import { writeReadable } from "../../support/files.js";
import { plural } from "../../support/text.js";
import { copyTree, listTree } from "../../support/tree.js";
import { KiB } from "../../support/units.js";
import { createWorkspace, unlock } from "../workspace.js";
import { whyNotStaged } from "./grade.js";
import type { Given } from "./materials.js";
import { BRIEF_FILE, collectSubmission } from "./submission.js";

const SHOWN = { failures: 5, outputBytes: 8 * KiB };

export interface OpenWorkspace {
  workspace: Workspace;
  place(files: Files): Promise<void>;
  collect(): Promise<Submission>;
}

/** Writes the buggy project into `dir`. With a `testPath`, only the tests of its module are collected. */
export async function openWorkspace(
  dir: string,
  given: Given,
  buggy: Files,
  brief: string,
  testPath?: string,
): Promise<OpenWorkspace> {
  const { project, hidden } = given;
  const workspace = await createWorkspace(dir, {});
  const place = async (files: Files): Promise<void> => {
    for (const [path, bytes] of files) await writeReadable(join(workspace.dir, path), bytes);
  };
  const isCopied = ({ path }: { path: string }): boolean => !hidden.has(path) && path !== BRIEF_FILE;
  await copyTree(project.root, workspace.dir, listTree(project.root, isCopied), buggy);
  await place(new Map([[BRIEF_FILE, Buffer.from(brief)]]));
  const collect = async (): Promise<Submission> => {
    await unlock(workspace);
    return collectSubmission(testPath, given, workspace.dir, true);
  };
  return { workspace, place, collect };
}

/** The setup has no fixed twin, so that the sandbox holds no trace of a fix. */
export function runForAgent(project: Project, setup: Omit<StageSetup, "fixed">): Promise<string> {
  return project.stage(setup, async (staging) => {
    if (!staging.staged) return `Nothing was run.\n${whyNotStaged(staging).problem}`;
    const run = await staging.stage.run("buggy");
    return setup.signal?.aborted ? "The time is up." : describeRun(run);
  });
}

function describeRun(run: TestRun): string {
  const output = new Output(SHOWN.outputBytes);
  output.add(Buffer.from(run.output));
  const printed = run.output === "" ? [] : [`Output:\n${output.text}`];
  if (run.ended !== "finished") {
    const reason = run.ended === "timeout" ? "The test ran out of time." : run.reason;
    return [reason, ...printed].join("\n\n");
  }
  const failures = failuresOf(run);
  return [
    `${plural(run.tests.length, "test")} ran, and ${failures.length} failed.`,
    ...failures
      .slice(0, SHOWN.failures)
      .map(({ name, failure }) => `${name}\n${failure.type}: ${failure.message}\n${failure.stack}`.trimEnd()),
    ...printed,
  ].join("\n\n");
}
