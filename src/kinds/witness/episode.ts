import { z } from "zod";
import type { Tool } from "../../core/agent.js";
import type { Episode, EpisodeSetup } from "../../core/kind.js";
import type { Submission } from "../../core/task.js";
import type { Variant } from "../../execution/project.js";
import { prompt } from "../../support/package-files.js";
import { shellTool } from "../workspace.js";
import { writeBrief } from "./brief.js";
import { buildTwin, type Materials, materialsOf, referenceOf } from "./materials.js";
import { pickTests } from "./submission.js";
import type { LoadedWitnessTask } from "./task.js";
import { openWorkspace, runForAgent } from "./workspace.js";

export async function begin(loaded: LoadedWitnessTask, { mode, budget, dir }: EpisodeSetup): Promise<Episode> {
  const { context, task } = loaded;
  const materials = await materialsOf(loaded);
  const { project, hidden, edits, ownTest, inModule } = materials;
  const brief = writeBrief(loaded, materials, mode);
  const { workspace, place, collect } = await openWorkspace(dir, materials, edits.buggy, brief, inModule);
  return {
    brief,
    workspace,
    tools: [shellTool(context, workspace), testTool(loaded, materials, budget.queries, collect)],
    collect,
    async placeReference() {
      if (task.proven) await place(referenceOf(project, ownTest, hidden));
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
      const { tests: submitted, testFile } = picked;
      const setup = { buggy, hidden: materials.hidden, submitted, testFile, limits, signal };
      return runForAgent(materials.project, { ...setup, concealsEdits: loaded.task.location === "symptom" });
    },
  };
}
