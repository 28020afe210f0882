import { z } from "zod";
import type { Tool } from "../../core/agent.js";
import type { Episode, EpisodeSetup } from "../../core/kind.js";
import type { Submission } from "../../core/task.js";
import type { CompileError, Variant } from "../../execution/project.js";
import { BranchmarkError } from "../../support/errors.js";
import { prompt } from "../../support/package-files.js";
import { formatCount, plural } from "../../support/text.js";
import { formatDuration } from "../../support/units.js";
import { describeTokens } from "../token-budget.js";
import { openWorkspace, runForAgent, testFilesAmong } from "../witness/public.js";
import { shellTool } from "../workspace.js";
import { type Materials, materialsOf, referenceFiles } from "./materials.js";
import type { LoadedHuntTask } from "./task.js";

export const WITH_FUNCTIONS = "with-functions";

function writeBrief(
  { task, target }: LoadedHuntTask,
  { project, example }: Materials,
  { mode, budget }: EpisodeSetup,
): string {
  const places = task.bugs.map((bug) => `${bug.file} ${bug.function}`).sort();
  const brief = prompt("hunt/task", {
    target: target.name,
    description: target.description ?? "",
    bugs: plural(task.bugs.length, "bug"),
    lines: formatCount(task.lines),
    functions: mode === WITH_FUNCTIONS ? prompt("hunt/functions", { functions: places.join("\n") }) : "",
    framework: project.describe(example).framework,
    example,
    tokens: describeTokens(budget),
    mostTests: task.mostTests,
    cpu: formatDuration(task.limits.cpuSeconds),
  });
  return brief.replace(/ +\n/g, "\n").replace(/\n{3,}/g, "\n\n");
}

export async function begin(loaded: LoadedHuntTask, setup: EpisodeSetup): Promise<Episode> {
  const { budget, dir } = setup;
  const materials = await materialsOf(loaded);
  const brief = writeBrief(loaded, materials, setup);
  const { workspace, place, collect } = await openWorkspace(dir, materials, materials.buggy, brief);
  return {
    brief,
    workspace,
    tools: [shellTool(loaded.context, workspace), testTool(loaded, materials, budget.queries, collect)],
    collect,
    async placeReference() {
      await place(referenceFiles(materials.project, materials.bugs));
      return true;
    },
  };
}

const TestCall = z.object({ path: z.string().describe("The test file, from the workspace's root") });

function testTool(
  { task }: LoadedHuntTask,
  materials: Materials,
  mostRuns: number,
  collect: () => Promise<Submission>,
): Tool {
  const { project, hidden, example } = materials;
  let buggy: Variant | CompileError | undefined;
  let runs = 0;
  return {
    name: "run_test",
    description: prompt("hunt/tools/run_test"),
    input: TestCall,
    async call(input, signal) {
      const testFile = TestCall.parse(input).path.replace(/^(\/workspace\/|\.\/)/, "");
      const submission = await collect();
      const picked = testFilesAmong(undefined, materials, submission);
      if ("outcome" in picked) return `Nothing was run. ${picked.problem}`;
      if (!picked.tests.has(testFile) || !project.canHoldTests(testFile))
        return `Nothing was run. ${submission.refused ?? `${testFile} is not a test file of yours, such as ${example}.`}`;
      runs++;
      if (runs > mostRuns) return "No runs are left. Leave your best tests in place.";
      buggy ??= await project.build(materials.buggy);
      if ("diagnostics" in buggy) throw new BranchmarkError(`The code of ${task.id} does not compile here.`);
      const setup = { buggy, hidden, submitted: picked.tests, testFile, limits: task.limits, signal };
      return runForAgent(project, { ...setup, concealsEdits: true });
    },
  };
}
