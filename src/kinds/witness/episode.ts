import { join } from "node:path";
import { z } from "zod";
import type { Tool } from "../../core/agent.js";
import type { Episode, EpisodeSetup } from "../../core/kind.js";
import type { Files, Submission } from "../../core/task.js";
import { failuresOf, type TestRun, type Variant } from "../../execution/project.js";
import { Output } from "../../sandbox/exec.js";
import { writeReadable } from "../../support/files.js";
import { prompt } from "../../support/package-files.js";
import { plural } from "../../support/text.js";
import { copyTree, listTree } from "../../support/tree.js";
import { KiB } from "../../support/units.js";
import { createWorkspace, shellTool, unlock } from "../workspace.js";
import { writeBrief } from "./brief.js";
import { whyNotStaged } from "./grade.js";
import { buildTwin, type Materials, materialsOf, referenceOf } from "./materials.js";
import { BRIEF_FILE, collectSubmission, pickTests } from "./submission.js";
import type { LoadedWitnessTask } from "./task.js";

const SHOWN = { failures: 5, outputBytes: 8 * KiB };

export async function begin(loaded: LoadedWitnessTask, { mode, budget, dir }: EpisodeSetup): Promise<Episode> {
  const { context, task } = loaded;
  const materials = await materialsOf(loaded);
  const { project, hidden, edits } = materials;
  const workspace = await createWorkspace(dir, {});
  const place = async (files: Files): Promise<void> => {
    for (const [path, bytes] of files) await writeReadable(join(workspace.dir, path), bytes);
  };
  const brief = writeBrief(loaded, materials, mode);
  const isCopied = ({ path }: { path: string }): boolean =>
    !hidden.has(path) && !edits.buggy.has(path) && path !== BRIEF_FILE;
  await copyTree(project.root, workspace.dir, listTree(project.root, isCopied));
  await place(new Map([...edits.buggy, [BRIEF_FILE, Buffer.from(brief)]]));
  const collect = async (): Promise<Submission> => {
    await unlock(workspace);
    return collectSubmission(task, materials, workspace.dir, true);
  };
  return {
    brief,
    workspace,
    tools: [shellTool(context, workspace), testTool(loaded, materials, budget.queries, collect)],
    collect,
    async placeReference() {
      if (task.proven) await place(referenceOf(project, task.testPath, hidden));
      return task.proven;
    },
  };
}

function testTool(
  loaded: LoadedWitnessTask,
  materials: Materials,
  mostRuns: number,
  collect: () => Promise<Submission>,
): Tool {
  const { testPath, limits } = loaded.task;
  let buggy: Variant | undefined;
  let runs = 0;
  return {
    name: "run_test",
    description: prompt("witness/tools/run_test", { testPath }),
    input: z.object({}),
    async call(_, signal) {
      const picked = pickTests(loaded.task, materials, await collect());
      if ("outcome" in picked) return `Nothing was run. ${picked.problem}`;
      runs++;
      if (runs > mostRuns) return "No runs are left. Leave your best test in place.";
      buggy ??= await buildTwin(loaded, materials, "buggy");
      const setup = { buggy, hidden: materials.hidden, submitted: picked.tests, testFile: testPath, limits, signal };
      return materials.project.stage(setup, async (staging) => {
        if (!staging.staged) return `Nothing was run.\n${whyNotStaged(staging).problem}`;
        const run = await staging.stage.run("buggy");
        return signal.aborted ? "The time is up." : describeRun(run);
      });
    },
  };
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
