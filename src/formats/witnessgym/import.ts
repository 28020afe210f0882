import { join } from "node:path";
import { z } from "zod";
import { activity } from "../../core/context.js";
import type { Files } from "../../core/task.js";
import { TestTime } from "../../kinds/witness/public.js";
import { witnessOf } from "../../languages/registry.js";
import { groupBy } from "../../support/collections.js";
import { BranchmarkError } from "../../support/errors.js";
import { readInside } from "../../support/files.js";
import { MAX_PATCH_BYTES } from "../../support/patch.js";
import { decodeText, plural } from "../../support/text.js";
import { addTasks, checkDestination, type Imported } from "../add-tasks.js";
import { Assignments, assignOne } from "../assignments.js";
import { converter, type Skipped } from "../contract.js";
import { foldersWith, readRequired, unlessRefused } from "../foreign-files.js";
import { nothing } from "../output.js";
import { CASE_FILE, type Case, MAX_JSON_BYTES, parseCase, parseContext } from "./case.js";
import { applyChanges, parseChanges } from "./changes.js";
import { Projects } from "./projects.js";
import { type Loaded, taskOf } from "./task.js";

export const witnessGymImport = converter({
  name: "witnessgym",
  description: "WitnessGym's cases, as witness tasks",
  paths: { from: "a case's folder, or a folder of them", out: "a suite, new or not" },
  unit: "task",
  flags: [
    {
      usage: "--target <[repo=]target>",
      description: "the clean project, instead of each buggy_repo/",
      value: "repeated",
    },
    { usage: "--test-time <duration>", description: "CPU time for one run of a test (default: 30s)" },
  ],
  options: z.strictObject({ target: Assignments, testTime: TestTime }),
  async convert(context, { from, out }, options) {
    const skipped: Skipped[] = [];
    const cases = new Map<string, Case & { dir: string }>();
    for (const dir of await foldersWith(CASE_FILE, from)) {
      await unlessRefused(context, skipped, dir, async () => {
        const read = parseCase(decodeText(await readRequired(dir, CASE_FILE, MAX_JSON_BYTES)), join(dir, CASE_FILE));
        const earlier = cases.get(read.id);
        if (earlier) throw new BranchmarkError(`${earlier.dir} has the same case_id.`);
        cases.set(read.id, { ...read, dir });
      });
    }
    if (cases.size === 0) throw nothing("No task could be imported.", skipped);
    const repos = Array.from(cases.values(), ({ repo }) => repo);
    const targets = assignOne("--target", options.target, repos);
    await checkDestination(out);

    const projects = new Projects(context);
    const loaded: Loaded[] = [];
    const tasks: Imported[] = [];
    const notes: string[] = [];
    await activity(context, "Importing cases", async (update) => {
      for (const [index, { dir, ...one }] of [...cases.values()].entries()) {
        update(`reading ${index + 1} of ${cases.size}`);
        await unlessRefused(context, skipped, one.id, async () => {
          loaded.push(await load(projects, dir, one, targets.get(one.repo)));
        });
      }
      let done = 0;
      for (const [target, own] of groupBy(loaded, (one) => one.target)) {
        for (const one of own) {
          done++;
          update(`checking ${done} of ${loaded.length}`);
          const made = await unlessRefused(context, skipped, one.id, () => taskOf(context, one, options.testTime));
          if (made) tasks.push({ target, task: made.task, secrets: made.secrets });
          if (made?.doubt) notes.push(`${one.id} is unproven: ${made.doubt}.`);
        }
        // Each project keeps a compiler and test runners resident. One that failed to build has none.
        await witnessOf(target)
          .project(context)
          .then(
            (project) => project.close(),
            () => undefined,
          );
      }
    });
    const unlike = tasks.filter(({ task }) => "unlikeTwins" in task).length;
    if (unlike > 0) {
      notes.push(
        `The fixed twin lacks the transformations in ${plural(unlike, "task")}, so a test that uses reflection or stack traces scores nothing there. A fix.patch in the case lifts that.`,
      );
    }
    const added = await addTasks(context, out, tasks, skipped);
    return { ...added, notes: [...notes, ...added.notes] };
  },
});

async function load(projects: Projects, dir: string, read: Case, target: string | undefined): Promise<Loaded> {
  const changes = parseChanges(await readRequired(dir, "bug.patch", MAX_PATCH_BYTES), join(dir, "bug.patch"));
  const context = await readInside(dir, read.contextFile, MAX_JSON_BYTES);
  const { methods, summary } = parseContext(context ? decodeText(context) : "{}", join(dir, read.contextFile));
  const injected = await (target ? projects.given(target, dir, changes) : projects.restored(read, dir, changes));
  const fixed = await fixedTwin(dir, injected.buggy);
  return { ...read, ...injected, methods, summary: read.summary ?? summary, fixed };
}

async function fixedTwin(dir: string, buggy: Files): Promise<Files | undefined> {
  const patch = await readInside(dir, "fix.patch", MAX_PATCH_BYTES);
  if (!patch) return undefined;
  const name = join(dir, "fix.patch");
  const refusal = (path: string): string => `${name} does not apply to ${path} as bug.patch leaves it.`;
  const mended = await applyChanges(parseChanges(patch, name), async (path) => buggy.get(path), { refusal });
  return new Map([...buggy, ...mended]);
}
